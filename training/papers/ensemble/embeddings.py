"""Turns texts into vectors with a pretrained sentence encoder."""

from collections.abc import Sequence

import numpy as np
import torch

from ..config import PaperConfig
from ..encoders import load_encoder
from .stacking import Matrix

ENCODER = "sentence-transformers/all-mpnet-base-v2"
_MAX_TOKENS = 96
_BATCH_SIZE = 16


def embed_sentences(config: PaperConfig, name: str, texts: Sequence[str]) -> Matrix:
    """Return a unit vector for each of `texts`, cached under `name`."""
    return config.artifacts.load_or_compute("sentences", name, lambda: _encode_texts(texts))


def _encode_texts(texts: Sequence[str]) -> Matrix:
    tokenizer, encoder = load_encoder(ENCODER, "reproduce best")
    indices_by_length, vectors = np.argsort(list(map(len, texts))), np.zeros((len(texts), encoder.config.hidden_size))
    for batch in np.array_split(indices_by_length, max(1, len(texts) // _BATCH_SIZE)):
        inputs = tokenizer(
            [texts[index] for index in batch.tolist()],
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_tensors="pt",
        )
        with torch.inference_mode():
            states = encoder(**inputs).last_hidden_state * inputs["attention_mask"].unsqueeze(-1)
        vectors[batch] = torch.nn.functional.normalize(states.sum(dim=1)).numpy()
    return vectors
