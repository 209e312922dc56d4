"""TextCNN (Kim 2014): convolutions over word vectors, with max pooling. The vectors start at random."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...evaluation.metrics import Mask
from ..trainer import TrainerConfig, get_constant_rate
from .train import Probabilities, fit_classifier, predict_probabilities

_KERNEL_WIDTHS = (3, 4, 5)
_FILTER_COUNT = 100
_EMBEDDING_SIZE = 128
_EPOCH_COUNT = 10
_BATCH_SIZE = 50
_LEARNING_RATE = 1e-3


class _TextCNN(nn.Module):
    def __init__(self, word_count: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(word_count + 1, _EMBEDDING_SIZE, padding_idx=0)
        self.embeddings.weight.data[1:].uniform_(-0.25, 0.25)
        self.filters = nn.ModuleList(nn.Conv1d(_EMBEDDING_SIZE, _FILTER_COUNT, width) for width in _KERNEL_WIDTHS)
        self.logits = nn.Sequential(nn.Dropout(0.5), nn.Linear(len(_KERNEL_WIDTHS) * _FILTER_COUNT, 1))

    def forward(self, texts: Sequence[Tensor]) -> Tensor:
        """Return a logit for each of `texts`. They are concatenated, with padding that no filter spans."""
        padding = max(_KERNEL_WIDTHS) - 1
        vectors = self.embeddings(torch.cat([nn.functional.pad(text, (0, padding)) for text in texts])).T
        activations = torch.cat(
            [
                convolution(nn.functional.pad(vectors, (0, width - 1)))
                for convolution, width in zip(self.filters, _KERNEL_WIDTHS, strict=True)
            ]
        )
        segments = torch.split(activations, [len(text) + padding for text in texts], dim=1)
        logits: Tensor = self.logits(torch.stack([segment[:, :-padding].amax(dim=1) for segment in segments]).relu())
        return logits[:, 0]


def classify(
    texts: Sequence[str], labels: Mask, test_texts: Sequence[str], seed: int, device: torch.device
) -> Probabilities:
    """Train on `texts`, and return the probability that each of `test_texts` is non-informative."""
    token_ids = {
        word: token_id
        for token_id, word in enumerate(sorted({word for text in texts for word in text.split()}), start=1)
    }
    train_inputs, test_inputs = (
        [torch.tensor([token_ids.get(word, 0) for word in text.split()] or [0]) for text in partition]
        for partition in (texts, test_texts)
    )
    torch.manual_seed(seed)
    network = _TextCNN(len(token_ids))
    fit_classifier(
        network,
        train_inputs,
        labels,
        TrainerConfig("TextCNN", _LEARNING_RATE, _BATCH_SIZE, seed, device, get_constant_rate),
        _EPOCH_COUNT,
    )
    return predict_probabilities(network, test_inputs, _BATCH_SIZE)
