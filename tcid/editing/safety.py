"""Classifies a correction as safe or unsafe, from the pair and its source alone.

A safe correction repairs a name that the code determines, such as `width` on `getHeight`. Any other is unsafe:
it may be false, or may make the description agree with a bug.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from ..core.lines import decode
from ..core.offsets import locate_range
from ..core.records import Pair, Span
from ..text.inflection import Correction
from .outcomes import is_outcome_change
from .words import (
    TokenChange,
    collect_stems,
    diff_tokens,
    read_identifiers,
    select_tokens,
    split_identifier,
    stem_text,
)

_MAX_CHANGED_TOKENS = 3
_LINE_LIMITS = (80, 100, 120)
"""A file whose lines all fit one of these may have a linter that fails the build on a longer line."""
_NAMING_REGIONS = {"summary": ("name", "type"), "return": ("name", "type"), "param": ("subject", "name")}
"""For each kind of Javadoc description, the regions of the declaration that name what it describes."""
_CALLED_NAME = re.compile(r"(?<![\w$])([\w$]++)\s*+\(")


class Classification(NamedTuple):
    """The class of a finding and of its correction."""

    is_outcome: bool
    """Whether the description and the code disagree about an outcome, so that the code may be the bug."""
    is_safe: bool
    """Whether the code determines the correction. Never true together with `is_outcome`."""


def classify_correction(
    pair: Pair, source: bytes, flagged_range: tuple[int, int], correction: Correction | None
) -> Classification:
    """Classify `correction` of `pair`. Without one, the characters in `flagged_range` decide `is_outcome`."""
    if correction is None:
        flagged = select_tokens(pair.text, *flagged_range, is_identifier=pair.is_identifier)
        return Classification(is_outcome_change(pair, source, flagged), is_safe=False)
    change = diff_tokens(pair.text, correction)
    if pair.kind == "param" and not change.prefix:
        is_determined = _is_parameter_rename(pair, source, change)
    elif is_outcome_change(pair, source, change):
        return Classification(is_outcome=True, is_safe=False)
    else:
        is_determined = _is_name_replacement(pair, source, change)
    return Classification(False, is_determined and not _exceeds_line_limit(pair, source, correction))


def _is_parameter_rename(pair: Pair, source: bytes, change: TokenChange) -> bool:
    """Tell whether `change` gives a `@param` the name of the only undocumented parameter, which it describes."""
    if pair.description_type.id != "javadoc":
        return False  # A JavaScript parameter list does not determine what callers may pass.
    region = "undocumented_types" if pair.text.startswith("<") else "undocumented"
    undocumented_names = [decode(source[start:end]) for start, end in pair.regions[region]]
    if pair.regions["subject"] or len(change.removed) != 1 or len(change.added) != 1:
        return False
    if change.added != undocumented_names:
        return False
    if pair.text.isascii() and len(pair.text.split()) == 2:
        return False  # `@param response body` may be a phrase without a name.
    # Text that repeats the old name and not the new one may describe a parameter that was replaced.
    text_stems, old_stems, new_stems = map(collect_stems, (change.suffix, change.removed, change.added))
    return bool(text_stems & new_stems) or text_stems.isdisjoint(old_stems)


def _is_name_replacement(pair: Pair, source: bytes, change: TokenChange) -> bool:
    """Tell whether `change` replaces a name that the code lacks with one that names the described code."""
    if not all(0 < len(tokens) <= _MAX_CHANGED_TOKENS for tokens in (change.removed, change.added)):
        return False
    old_stems, new_stems = collect_stems(change.removed), collect_stems(change.added)
    removed_stems, added_stems = old_stems - new_stems, new_stems - old_stems
    if not (removed_stems and added_stems):
        return False
    # A word that stays elsewhere in the text shows a partial correction, or a sentence that relates both names.
    unchanged_tokens = [*change.prefix[pair.kind == "param" :], *change.suffix]
    if not collect_stems(unchanged_tokens).isdisjoint(removed_stems | added_stems):
        return False
    # Where the old name is in the code too, the code may be the half that was pasted.
    identifiers = read_identifiers(source, [pair.code, *pair.regions.get("table", ())], pair.regions["comments"])
    if removed_stems & (collect_stems(identifiers) | stem_text(" ".join(pair.context))):
        return False
    compound_names = {token for token in change.added if len(split_identifier(token)) > 1}
    if not compound_names and any(len(split_identifier(token)) > 1 for token in change.removed):
        return False  # An identifier must be replaced by an identifier, not by one part of it.
    return compound_names <= identifiers and added_stems <= _find_determined_stems(pair, source)


def _find_determined_stems(pair: Pair, source: bytes) -> set[str]:
    """Return the stems of the names that the code of `pair` gives to what it declares or tests."""
    if pair.kind != "test":
        spans = [span for region in _NAMING_REGIONS.get(pair.kind, ()) for span in pair.regions[region]]
        return collect_stems(read_identifiers(source, spans, pair.regions["strings"]))
    if source.count(source[slice(*pair.code)]) > 1:
        return set()  # The body is a copy of another test's, so the title states what it was meant to test.
    literals = [*pair.regions["strings"], *pair.regions["comments"]]
    assertions = [*pair.regions["affirmed"], *pair.regions["denied"]]
    subject_names = read_identifiers(source, pair.regions["subject"], literals)
    called_names = subject_names & _find_called_names(source, pair.regions["subject"])
    # A name that only an assertion reads may be the assertion's mistake, unless the assertion calls it.
    setup_stems = collect_stems(read_identifiers(source, [pair.code], [*literals, *assertions]))
    return collect_stems(called_names) | (collect_stems(subject_names) & setup_stems)


def _find_called_names(source: bytes, spans: tuple[Span, ...]) -> set[str]:
    return {name for start, end in spans for name in _CALLED_NAME.findall(decode(source[start:end]))}


def _exceeds_line_limit(pair: Pair, source: bytes, correction: Correction) -> bool:
    """Tell whether `correction` makes its line longer than a limit that every line of `source` respects."""
    start, end, replacement = correction
    offset = locate_range(pair, source, start, end).start
    line_end = source.find(b"\n", offset)
    line = decode(source[source.rfind(b"\n", 0, offset) + 1 : line_end if line_end >= 0 else None])
    new_width = len(line.rstrip()) - (end - start) + len(replacement)
    return any(_measure_max_width(source) <= limit < new_width for limit in _LINE_LIMITS)


@lru_cache(maxsize=1)
def _measure_max_width(source: bytes) -> int:
    """Return the length of the longest line of `source`, except for lines that formatters cannot break."""
    lines = decode(source).removeprefix("\ufeff").split("\n")
    breakable_lines = (line for line in lines if not line.startswith("import ") and "://" not in line)
    return max((len(line.rstrip()) for line in breakable_lines), default=0)
