"""Cuts a pair down to what the judge is shown."""

import re
from collections.abc import Iterable

from ..core.lines import decode
from ..core.records import CodeContext, Pair, Question, Span

MAX_TEXT_CHARACTERS = 1000
_CODE_CHARACTERS = 2400
_SIDE_CHARACTERS = 400
_OMISSION = "\n[...]\n"


def build_question(pair: Pair, source: bytes) -> Question:
    """Return the question about a pair. It is the same however the file is indented or its lines end."""
    zones = pair.regions
    table, code = (
        _lines(source, zones.get("table", ()), _SIDE_CHARACTERS),
        _lines(source, [pair.code], _CODE_CHARACTERS),
    )
    shown = CodeContext(
        language=pair.description_type.language_name,
        inside=_clip(" > ".join(pair.context), _SIDE_CHARACTERS),
        setup=_lines(source, (*zones.get("hooks", ())[-2:], *zones.get("helpers", ())[:2]), _SIDE_CHARACTERS),
        code=f"{table}\n{code}".strip(),
    )
    return Question(pair.kind, pair.text, shown)


def _lines(source: bytes, spans: Iterable[Span], most: int) -> str:
    lines = (
        line.strip()
        for span in spans
        for part in _ends(source, span, most)
        for line in re.split(r"[\r\n]", decode(part))
    )
    return _clip("\n".join(filter(None, lines)), most)


def _ends(source: bytes, span: Span, most: int) -> list[bytes]:
    """Return a span's bytes or, as many tests may share a long hook, only more of each end than can be shown."""
    (start, end), reach = span, 10 * most
    return (
        [source[start:end]] if end - start <= 2 * reach else [source[start : start + reach], source[end - reach : end]]
    )


def _clip(text: str, most: int) -> str:
    """Keep the start, where a signature is, and the end, where the assertions are."""
    max_bytes = most * 5 // 4
    # Tokens are proportional to bytes, so text that is mostly not ASCII gets fewer characters.
    while True:
        clipped = text if len(text) <= most else text[: most // 2] + _OMISSION + text[-most // 2 :]
        if len(clipped.encode(errors="replace")) <= max_bytes:
            return clipped
        most = most * 3 // 4
