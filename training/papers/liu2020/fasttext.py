"""The fastText classifier (Joulin et al. 2017): a linear layer over the mean vector of words and word pairs."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import floret
import numpy as np

from ...evaluation.metrics import Mask
from .train import Probabilities

# The paper gives no settings. These are those of fastText's tutorial, with a hash table to suit a small set.
_SETTINGS = {"epoch": 25, "lr": 1.0, "wordNgrams": 2, "bucket": 50_000}


def classify(texts: Sequence[str], labels: Mask, test_texts: Sequence[str], seed: int) -> Probabilities:
    """Train on `texts`, and return the probability that each of `test_texts` is non-informative."""
    lines = [
        f"__label__{labels[index]:d} {texts[index]}\n"
        for index in np.random.default_rng(seed).permutation(len(texts)).tolist()
    ]
    with TemporaryDirectory() as directory:
        (path := Path(directory) / "texts.txt").write_text("".join(lines), "utf-8")
        model = floret.train_supervised(str(path), **_SETTINGS, seed=seed, thread=1, verbose=0)
    # Given one text and not a list, `predict` fails on NumPy 2.
    names, probabilities = model.predict(list(test_texts))
    return np.array(
        [
            probability if name == "__label__1" else 1 - probability
            for (name,), (probability,) in zip(names, probabilities, strict=True)
        ]
    )
