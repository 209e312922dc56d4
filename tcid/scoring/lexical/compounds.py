"""Recognizes a word of a description that the code writes in several parts, as `toplevel` and `top-level`."""

import re

from ...core.lines import decode
from ...core.records import Pair
from ...languages.regions import get_code_spans
from ...text.terms import PART, TOKEN, split_token

_WORD_RUN = re.compile(r"[A-Za-z]+(?:(?:[-_.]|(?<=[A-Za-z]{2}) )[A-Za-z]+)*")
"""Words with one separator between them. A space does not join a single letter: "a sync" is not "async"."""
_MAX_PART_COUNT = 4


def has_split_compound(pair: Pair, source: bytes, term: str, *, is_identifier: bool = False) -> bool:
    """Tell whether `term` is the stem of two or more adjacent words or identifier parts in the code of `pair`.

    If `is_identifier`, only whole tokens count: `ariaLabel` is `aria-label`, but `getUser` is not `getUserName`.
    """
    pattern = TOKEN if is_identifier else PART
    for span in get_code_spans(pair):
        for run in _WORD_RUN.findall(decode(source[span.start : span.end])):
            parts = [part.lower().replace("_", "") for part in pattern.findall(run)]
            for start, first_part in enumerate(parts):
                if len(first_part) < len(term) and term.startswith(first_part):
                    ends = range(start + 2, min(start + _MAX_PART_COUNT, len(parts)) + 1)
                    if any(split_token("".join(parts[start:end])) == (term,) for end in ends):
                        return True
    return False
