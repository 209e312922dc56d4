"""Measures the thesis's networks beside the shipped model, on descriptions that maintainers later corrected."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from tcid.config.settings import Config
from tcid.errors import TcidError
from tcid.project.progress import track_progress
from tcid.scoring.base import ParsedFile, Scorer
from tcid.scoring.loader import load_scorer

from ...common.hashing import hash_text
from ...common.languages import Language
from ...corpus.repositories import Repository
from ...corpus.sources import read_sources
from ...datasets.dev_fixes import Fix, get_fix_repository, read_fixes
from ...evaluation.metrics import Mask
from ..config import THESIS_TYPE_IDS, PaperConfig
from .preprocessing import TextPair

FIX_HEADINGS = ("Model", "Caught", "Still flagged once fixed", "Other pairs flagged", "AUC", "Caught at equal alarms")
_MAX_OTHER_PAIRS_PER_FIX = 20


class _ScoredPair(NamedTuple):
    pair: TextPair
    score: float
    flagged: bool


class FixSample(NamedTuple):
    """Wrong descriptions, then their corrections, then other pairs of their files, with the shipped model's scores."""

    pairs: list[TextPair]
    fix_count: int
    scores: NDArray[np.floating]
    flags: Mask

    def format_row(self, name: str, scores: NDArray[np.floating], flags: Mask) -> list[str]:
        """Return the row of the model `name`. Its last cell is recall at the shipped false positive rate."""
        split_indices = [self.fix_count, 2 * self.fix_count]
        wrong, _, other_pairs = np.split(scores, split_indices)
        max_false_positives = int(self.flags[split_indices[1] :].sum())
        auc = roc_auc_score([True] * len(wrong) + [False] * len(other_pairs), np.concatenate([wrong, other_pairs]))
        threshold = [*np.sort(other_pairs)[::-1], -np.inf][max_false_positives]
        return [name, *map(_format_rate, np.split(flags, split_indices)), f"{auc:.2f}", _format_rate(wrong > threshold)]


def list_usable_fixes(config: PaperConfig, language: Language) -> list[Fix]:
    """Return the `dev` fixes to measure on. Without `--present`, each needs its repository's clone."""
    fixes = [fix for fix in read_fixes(config) if get_fix_repository(fix).language == language]
    usable = [fix for fix in fixes if get_fix_repository(fix).find_clone(config.clones_directory)]
    if len(usable) < len(fixes) and not config.only_cloned:
        raise TcidError(
            f"{config.clones_directory} lacks repositories of dev-fixes.jsonl; run `tcid-train clone --judge`"
        )
    return usable


def build_fix_sample(config: PaperConfig, language: Language) -> FixSample | None:
    """Score the file of each fix in `language` before and after it. Returns None if there are no other pairs."""
    fixes, scorer = list_usable_fixes(config, language), load_scorer(None)
    wrong, fixed, other_pairs = [], [], list[_ScoredPair]()
    for fix in track_progress(fixes, "Reading fixes", len(fixes)):
        before, after = (dict(_score_file(config, scorer, fix, fix[commit])) for commit in ("parent", "commit"))
        try:
            wrong.append(before.pop((fix["line"], fix["kind"])))
            fixed.append(after[fix["fixed_line"], fix["kind"]])
        except KeyError:
            raise TcidError(
                f"dev-fixes.jsonl names a description that is not in {fix['repo']}, {fix['path']}"
            ) from None
        other_pairs += sorted(before.values(), key=lambda scored_pair: hash_text(scored_pair.pair.text))[
            :_MAX_OTHER_PAIRS_PER_FIX
        ]
    wrong_pairs = {scored_pair.pair for scored_pair in wrong}
    if not (
        other_pairs := list(
            {
                scored_pair.pair: scored_pair for scored_pair in other_pairs if scored_pair.pair not in wrong_pairs
            }.values()
        )
    ):
        return None
    pairs, scores, flags = zip(*wrong, *fixed, *other_pairs, strict=True)
    return FixSample(list(pairs), len(fixes), np.array(scores), np.array(flags))


def _score_file(
    config: PaperConfig, scorer: Scorer, fix: Fix, commit: str
) -> Iterator[tuple[tuple[int, str], _ScoredPair]]:
    unpinned = Repository(fix["repo"], get_fix_repository(fix).language, "")
    for _, source, pairs in read_sources(config, unpinned, [(commit, fix["path"])], THESIS_TYPE_IDS):
        predictions = scorer.predict_pairs(ParsedFile(source, pairs), range(len(pairs)), exhaustive=True)
        for index, pair in enumerate(pairs):
            score = predictions[index].probability if index in predictions else 0.0
            is_reported = score >= scorer.get_threshold(pair.description_type.id, Config().sensitivity)
            yield (pair.line, pair.kind), _ScoredPair(TextPair.from_pair(pair, source), score, is_reported)


def _format_rate(hits: Sequence[bool] | Mask) -> str:
    return f"{sum(hits):,}/{len(hits):,} = {sum(hits) / len(hits):.1%}"
