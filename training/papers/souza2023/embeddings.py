"""The fastText embeddings: one for a corpus's descriptions, and one for its code."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import floret
import numpy as np
from numpy.typing import NDArray

from tcid.errors import TcidError

from .preprocessing import tokenize_text

DIMENSIONS = 100
_LINE_END = "</s>"
_BUCKET_COUNT = 50_000
"""For character n-grams. fastText's two million take 800 MB, and suit a far larger vocabulary."""


def train_vectors(texts: Iterable[str], path: Path, thread_count: int) -> None:
    """Train skip-gram vectors on `texts`, and write the model to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    corpus_path = path.with_suffix(".txt")
    corpus_path.write_text(
        "".join(" ".join(tokenize_text(text)) + "\n" for text in dict.fromkeys(texts)), "utf-8", "replace"
    )
    try:
        model = floret.train_unsupervised(
            str(corpus_path), dim=DIMENSIONS, bucket=_BUCKET_COUNT, thread=thread_count, verbose=0
        )
    except ValueError as error:
        raise TcidError(
            f"cannot train fastText on {corpus_path}; the corpus needs more repositories: {error}"
        ) from None
    model.save_model(str(path))
    corpus_path.unlink()


class Vectors:
    """A trained embedding. Its vectors are standardised, since those of a small corpus are nearly parallel."""

    def __init__(self, path: Path) -> None:
        self._model = floret.load_model(str(path))
        vocabulary_vectors = self._get_raw_vectors(
            [word for word in self._model.words if word != _LINE_END] or [_LINE_END]
        )
        self._mean, self._deviation = vocabulary_vectors.mean(axis=0), vocabulary_vectors.std(axis=0) + 1e-6

    def embed_tokens(self, tokens: Sequence[str]) -> NDArray[np.float32]:
        """Return a row for each of `tokens`. An unknown one gets its vector from its n-grams."""
        return np.asarray((self._get_raw_vectors(tokens) - self._mean) / self._deviation, np.float32)

    def embed_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each of `texts`: the mean direction of its tokens, or zeros if it has none."""
        return _normalize_rows(
            np.array([_normalize_rows(self.embed_tokens(tokenize_text(text))).sum(axis=0) for text in texts])
        )

    def _get_raw_vectors(self, tokens: Sequence[str]) -> NDArray[np.float32]:
        rows = [self._model.get_word_vector(token.encode(errors="replace").decode()) for token in tokens]
        return np.array(rows, np.float32).reshape(-1, DIMENSIONS)


def _normalize_rows(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))
