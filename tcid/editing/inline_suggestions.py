"""Selects the edits that can be offered as GitHub inline suggestions."""

from ..core.lines import normalize_line_endings
from ..core.records import Finding
from .editor import EditResult

MAX_LINE_CHARACTERS = 2000
UNSAFE_IN_FENCE = frozenset("\r\0\ufeff")
"""The characters that a Markdown code fence does not preserve. GitHub does not document its handling of U+FEFF."""


def build_inline_suggestions(edit_result: EditResult) -> dict[Finding, str]:
    """Return the replacement line of each applied finding in `edit_result`, which covers one source, if it is safe."""
    if len(edit_result.changes) != 1:  # An inline suggestion cannot also rename snapshot keys.
        return {}
    ((source, _),) = edit_result.changes.values()
    if normalize_line_endings(source) != source:  # GitHub numbers such a file's lines differently.
        return {}
    try:
        source.decode()  # Applying a suggestion rewrites the whole file, which is safe only if all of it is UTF-8.
    except UnicodeDecodeError:
        return {}
    lines = {}
    for finding in edit_result.made:
        if finding.edit and len(finding.claim.text) <= MAX_LINE_CHARACTERS:
            start, end = finding.edit.span
            line_end = source.find(b"\n", end)
            prefix, suffix = (
                source[source.rfind(b"\n", 0, start) + 1 : start],
                source[end : line_end if line_end >= 0 else None],
            )
            line = prefix.decode() + finding.edit.replacement + suffix.decode().removesuffix("\r")
            if len(line) <= MAX_LINE_CHARACTERS and UNSAFE_IN_FENCE.isdisjoint(line):
                lines[finding] = line
    return lines
