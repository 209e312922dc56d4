"""The interface of a rule: its input, its output and its signature."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..core.records import Pair, Span
from ..scoring.base import Prediction
from ..text.inflection import Correction

CAVEAT = "Either one may be the mistake."


@dataclass(frozen=True, slots=True)
class RuleContext:
    """One file as a rule sees it."""

    source: bytes
    pairs: Sequence[Pair]
    indices: Collection[int]
    """The pairs to check. A rule may read the other `pairs`, but does not report them."""
    predictions: Mapping[int, Prediction]
    """The model's predictions by pair index. Pairs that it did not score, such as non-English ones, are absent."""
    enabled_rules: Collection[str]


@dataclass(frozen=True, slots=True)
class Violation:
    """A rule's report about one pair, which the checker converts to a finding."""

    pair_index: int
    rule: str
    score: float
    message: str
    flagged_range: tuple[int, int]
    """A character range of the description's text."""
    evidence: Span
    """The code that contradicts the flagged words."""
    correction: Correction | None
    is_correction_confident: bool = False
    by_judge: bool = False


type RuleFunction = Callable[[RuleContext], Iterable[Violation]]
"""The signature of `check_file` in a rule module."""
