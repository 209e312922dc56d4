"""Fits the weights of `vague-title` and `non-informative-comment` to their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from tcid.core.lines import decode
from tcid.core.records import Pair
from tcid.errors import TcidError
from tcid.languages.java.comments import JAVA_COMMENT
from tcid.languages.source_filter import read_pairs
from tcid.rules import non_informative_comment, vague_title
from tcid.scoring.linear.comment_features import extract_comment_features
from tcid.scoring.linear.model import LinearModel
from tcid.scoring.linear.pair_terms import extract_pair_terms
from tcid.scoring.linear.title_features import extract_title_features
from tcid.text.terms import extract_tokens, split_token

from ..common.languages import Language
from ..common.parallel import run_jobs
from ..common.run_config import RunConfig
from ..corpus.repositories import Repository, list_repositories
from ..datasets.labels import Label, PairLocation, read_labels
from ..evaluation.metrics import Mask
from ..evaluation.tables import format_proportion

_RULES = {"jest": vague_title.RULE, "java": non_informative_comment.RULE}
_TARGET_PRECISION = 0.93
"""The cross-validated target, chosen so that precision on other repositories is still 85%."""
_REGULARIZATION = 1 / 0.3
_MIN_FEATURE_COUNT = 3
_MAX_CONTEXT_TERMS = 4


class _Example(NamedTuple):
    fold: int
    features: list[str]
    is_positive: bool
    is_synthetic: bool = False


def fit_rule_weights(config: RunConfig, language: Language, output: Path) -> str:
    """Write the weights of the style rule of `language` to `output`, with a cross-validated threshold."""
    labels = {
        location: label
        for location, label in read_labels(config.require_data_directory() / "taste").items()
        if location.language == language
    }
    names = {location.repo for location in labels}
    repositories = [repository for repository in list_repositories(config, language) if repository.name in names]
    examples = list(
        chain.from_iterable(run_jobs(config, "Reading", partial(_read_examples, labels=labels), repositories))
    )
    if len({example.fold for example in examples if example.is_positive}) < 2:
        raise TcidError(
            f"{config.require_data_directory() / 'taste'} has too few V labels: they must come from several owners"
        )
    folds, features, targets, is_synthetic = zip(*examples, strict=True)
    vectorizer = CountVectorizer(analyzer=list, min_df=_MIN_FEATURE_COUNT)
    matrix, is_positive, is_real = vectorizer.fit_transform(features), np.array(targets), ~np.array(is_synthetic)
    model = LogisticRegression(alpha=_REGULARIZATION, max_iter=1000)
    predictions = cross_val_predict(
        model, matrix, is_positive, groups=folds, cv=LeaveOneGroupOut(), method="predict_proba"
    )
    scores = predictions[:, 1]
    is_reported = is_real & (scores >= (threshold := _choose_threshold(scores[is_real], is_positive[is_real])))
    model.fit(matrix, is_positive)
    feature_weights = zip(vectorizer.get_feature_names_out(), model.coef_[0].round(3).tolist(), strict=True)
    linear_model = LinearModel(threshold, round(model.intercept_[0], 3), dict(feature_weights))
    output.mkdir(parents=True, exist_ok=True)
    (output / f"{_RULES[language]}.json").write_bytes(linear_model.serialize())
    true_positive_count = int((is_reported & is_positive).sum())
    precision, recall = (
        format_proportion(true_positive_count, int(mask.sum())) for mask in (is_reported, is_positive & is_real)
    )
    return f"{is_real.sum():,} labels; cross-validated at {threshold}: precision {precision}, recall {recall}"


def _choose_threshold(scores: NDArray[np.float64], is_positive: Mask) -> float:
    thresholds = (percent / 100 for percent in range(50, 100))
    return next(
        (
            threshold
            for threshold in thresholds
            if is_positive[scores >= threshold].sum() >= _TARGET_PRECISION * (scores >= threshold).sum()
        ),
        1.0,
    )


def _read_examples(config: RunConfig, repository: Repository, labels: Mapping[PairLocation, Label]) -> list[_Example]:
    locations = sorted(location for location in labels if location.repo == repository.name)
    files = {
        version: list(file_locations)
        for version, file_locations in groupby(locations, key=lambda location: (location.commit, location.path))
    }
    blobs = repository.read_blobs(config.clones_directory, files)
    title_templates = (config.require_data_directory() / "taste" / "generic-titles.txt").read_text("utf-8").splitlines()
    examples: list[_Example] = []
    for ((_, path), file_locations), source in zip(files.items(), (blob or b"" for blob in blobs), strict=True):
        if file_locations[0].kind == "comment":
            features_by_line = {
                pair.line: extract_comment_features(pair, source)
                for pair in read_pairs(path, source, [JAVA_COMMENT.id])
            }
        else:
            pairs = read_pairs(path, source, ["jest"])
            title_features = extract_title_features(extract_pair_terms(source, pairs), range(len(pairs)))
            features_by_line = {pair.line: features for pair, features in zip(pairs, title_features, strict=True)}
            synthetic_features = _create_generic_title(
                source, pairs, title_templates, Random(f"{config.seed} {repository.name} {path}")
            )
            examples += (
                _Example(repository.fold, sorted(features), True, is_synthetic=True) for features in synthetic_features
            )
        for location in file_locations:
            if location.line not in features_by_line:
                raise TcidError(f"{location.repo} has no pair at {location.path}:{location.line} in {location.commit}")
            examples.append(
                _Example(repository.fold, sorted(features_by_line[location.line]), labels[location].value == "V")
            )
    return examples


def _create_generic_title(
    source: bytes, pairs: Sequence[Pair], templates: Sequence[str], random: Random
) -> list[set[str]]:
    """Return the features of one of `pairs` under a title from `templates`, as the corpus has few generic titles.

    Returns none for a test under a longer `describe` title, which may explain it.
    """
    if not pairs:
        return []
    pair = random.choice(pairs)
    (terms,) = extract_pair_terms(source, [pair])
    if len(terms.context) > _MAX_CONTEXT_TERMS:
        return []
    tokens = extract_tokens(decode(source[pair.code.start : pair.code.end]))
    names = [token for token in tokens if not terms.called.isdisjoint(split_token(token)[:1])]
    name = random.choice([name for name in names if not name.startswith(("expect", "to"))] or ["main"])
    title = random.choice(templates).format(name=name, n=random.randint(1, 12), ticket=random.randint(10, 9999))
    return extract_title_features(extract_pair_terms(source, [replace(pair, text=title)]), [0])
