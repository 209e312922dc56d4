"""Cross-validates each system that the paper tried."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from random import Random

import numpy as np
from sklearn.ensemble import AdaBoostClassifier

from tcid.errors import TcidError

from ...common.device import select_device
from ...common.hashing import hash_text
from ...evaluation.metrics import Mask
from ..config import PaperConfig
from ..cross_validation import DECLUTTER, ExperimentResult, Indices, Predict
from ..datasets import DeclutterComment
from . import augmentation, fasttext, text_cnn
from .bert import Bert
from .context_features import Context, read_contexts
from .settings import DeclutterSettings
from .train import Probabilities

Estimate = Callable[[Indices, Indices, int], Probabilities]

FASTTEXT, TEXTCNN, BERT, AUGMENTED = "fastText", "TextCNN", "BERT", "BERT with augmentation"
VOTE, CONTEXT, COMBINED = "Vote of the three", "AdaBoost on context", "BERT and AdaBoost combined"
PUBLISHED_FOLDS = {FASTTEXT: 0.702, TEXTCNN: 0.693, BERT: 0.713}
"""The paper's F1 by five folds."""
PUBLISHED_TEST = {
    FASTTEXT: 0.777,
    TEXTCNN: 0.746,
    BERT: 0.823,
    AUGMENTED: 0.807,
    VOTE: 0.808,
    CONTEXT: 0.777,
    COMBINED: 0.847,
}
"""Its F1 on the challenge's test set, whose labels are not public."""

_MIN_CONFIDENCE = 0.8
_MIN_LEXICAL_OVERLAP = 0.7
_CACHE_VERSION = 1
"""Part of the key of cached predictions. Increment it with any change to a classifier."""


def evaluate_systems(
    config: PaperConfig, comments: Sequence[DeclutterComment], seeds: Sequence[int], settings: DeclutterSettings
) -> list[ExperimentResult]:
    """Return the result of each system on `comments`. Each fold's predictions are cached in the work directory."""
    experiment = _Experiment(config, comments, settings)
    return [
        DECLUTTER.evaluate_system(name, predict, experiment.labels, seeds)
        for name, predict in experiment.create_systems().items()
    ]


def normalize_text(text: str) -> str:
    """Return `text` in lower case and without special characters, as input for the text classifiers."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def combine_predictions(by_bert: Probabilities, by_context: Mask, contexts: Sequence[Context]) -> Mask:
    """Return BERT's prediction, or `by_context` if BERT is uncertain or the comment repeats or ignores its code."""
    is_uncertain = np.maximum(by_bert, 1 - by_bert) <= _MIN_CONFIDENCE
    is_context_decisive = np.array(
        [context.lexical >= _MIN_LEXICAL_OVERLAP or context.semantic < 0 for context in contexts]
    )
    return np.where(is_uncertain | is_context_decisive, by_context, by_bert > 0.5)


class _Experiment:
    """The classifiers for one set of comments. Their pre-trained models are loaded on first use."""

    def __init__(self, config: PaperConfig, comments: Sequence[DeclutterComment], settings: DeclutterSettings) -> None:
        self._config, self._settings, self._device = config, settings, select_device(config.device)
        self._texts = [normalize_text(comment.text) for comment in comments]
        self._contexts = read_contexts(comments, settings.vectors)
        self._synonyms = cache(augmentation.get_wordnet_synonyms)
        self.labels = np.array([comment.non_informative for comment in comments])

    def create_systems(self) -> dict[str, Predict]:
        """Return each system by name."""
        self._synonyms("comment")  # Fail on a missing WordNet before BERT is trained.
        classifiers = {
            FASTTEXT: self._cache_predictions("fasttext", lambda *fold: fasttext.classify(*self._get_fold_data(*fold))),
            TEXTCNN: self._cache_predictions(
                "textcnn", lambda *fold: text_cnn.classify(*self._get_fold_data(*fold), self._device)
            ),
            BERT: self._cache_predictions(
                "bert", lambda *fold: self._bert.classify(*self._get_fold_data(*fold)), self._settings.bert
            ),
        }
        augmented = self._cache_predictions("augmented", self._predict_augmented, self._settings.bert)
        by_context = _binarize_predictions(self._cache_predictions("adaboost", self._predict_adaboost, self._contexts))
        voters = {name: _binarize_predictions(estimate) for name, estimate in classifiers.items()}

        def predict_by_vote(train_indices: Indices, test_indices: Indices, seed: int) -> Mask:
            return np.asarray(
                np.mean([voter(train_indices, test_indices, seed) for voter in voters.values()], axis=0) > 0.5
            )

        def predict_combined(train_indices: Indices, test_indices: Indices, seed: int) -> Mask:
            fold = train_indices, test_indices, seed
            return combine_predictions(
                classifiers[BERT](*fold), by_context(*fold), [self._contexts[index] for index in test_indices]
            )

        return voters | {
            AUGMENTED: _binarize_predictions(augmented),
            VOTE: predict_by_vote,
            CONTEXT: by_context,
            COMBINED: predict_combined,
        }

    @cached_property
    def _bert(self) -> Bert:
        return Bert(self._settings.bert, self._device)

    def _get_fold_data(
        self, train_indices: Indices, test_indices: Indices, seed: int
    ) -> tuple[list[str], Mask, list[str], int]:
        return (
            [self._texts[index] for index in train_indices],
            self.labels[train_indices],
            [self._texts[index] for index in test_indices],
            seed,
        )

    def _predict_augmented(self, train_indices: Indices, test_indices: Indices, seed: int) -> Probabilities:
        texts, labels, test_texts, _ = self._get_fold_data(train_indices, test_indices, seed)
        # A text has the same copy in each fold of a seed, so that BERT's lower layers read it once.
        copies = [augmentation.augment_text(text, self._synonyms, Random(f"{seed} {text}")) for text in texts]
        return self._bert.classify(texts + copies, np.tile(labels, 2), test_texts, seed)

    def _predict_adaboost(self, train_indices: Indices, test_indices: Indices, seed: int) -> Probabilities:
        features = np.array(self._contexts)
        model = AdaBoostClassifier(random_state=seed).fit(features[train_indices], self.labels[train_indices])
        return np.asarray(model.predict_proba(features[test_indices])[:, 1])

    def _cache_predictions(self, name: str, estimate: Estimate, inputs: object = None) -> Estimate:
        """Return a classifier that saves each fold's predictions, under a hash of all that they depend on."""

        def predict_cached(train_indices: Indices, test_indices: Indices, seed: int) -> Probabilities:
            texts, labels, test_texts, _ = self._get_fold_data(train_indices, test_indices, seed)
            key = f"{name}-{seed}-{hash_text(repr((_CACHE_VERSION, inputs, texts, labels.tolist(), test_texts))):040x}"
            try:
                probabilities: Probabilities = self._config.artifacts.load("declutter", key)
            except TcidError:
                self._config.artifacts.save(
                    "declutter", key, probabilities := estimate(train_indices, test_indices, seed)
                )
            return probabilities

        return predict_cached


def _binarize_predictions(estimate: Estimate) -> Predict:
    return lambda train_indices, test_indices, seed: estimate(train_indices, test_indices, seed) > 0.5
