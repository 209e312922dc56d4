"""Replaces a description with text that a user wrote, under the same checks as a suggestion."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate

from ..core.offsets import make_edit
from ..core.records import Edit, Finding, Pair, Span
from ..core.sequences import count_common_affixes
from ..errors import UnsafeEdit
from ..text.inflection import Correction
from .editor import EditResult, FileReader, plan_edits

_TOKEN = re.compile(r"\w+|\W")
_MAX_DIFF_TOKENS = 1000  # `SequenceMatcher` is quadratic or worse.


def rewrite_description(finding: Finding, pair: Pair, text: str, read_file: FileReader) -> EditResult:
    """Return the edits after which `pair`, the subject of `finding`, reads `text`. Raises `UnsafeEdit`."""
    if pair.is_identifier:
        raise UnsafeEdit("the description is a method's name, which other code may refer to")
    edits = [_build_edit(pair, finding.source, correction) for correction in _diff_text(pair.text, text)]
    # The editor takes one edit for each finding, so the bytes between two changes are part of that edit.
    span = Span(edits[0].span.start, edits[-1].span.end)
    parts, offset = [], span.start
    for edit in edits:
        parts += [finding.source[offset : edit.span.start], edit.replacement.encode()]
        offset = edit.span.end
    try:
        replacement = b"".join(parts).decode()
    except UnicodeDecodeError:
        raise UnsafeEdit("the text between two changes is not UTF-8; make one change at a time") from None
    proposal = replace(finding, suggestion=text, edit=Edit(span, replacement))
    edit_result = plan_edits(finding.path, finding.source, [proposal], read_file)
    if edit_result.refused:
        raise UnsafeEdit(edit_result.refused[0].reason)
    return edit_result


def _diff_text(old_text: str, new_text: str) -> list[Correction]:
    """Return the ranges of `old_text` that differ from `new_text`, each with its replacement."""
    old_tokens, new_tokens = _TOKEN.findall(old_text), _TOKEN.findall(new_text)
    prefix_length, suffix_length = count_common_affixes(old_tokens, new_tokens)
    start = len("".join(old_tokens[:prefix_length]))
    old_tokens, new_tokens = (
        tokens[prefix_length : len(tokens) - suffix_length] for tokens in (old_tokens, new_tokens)
    )
    offsets = list(accumulate(map(len, old_tokens), initial=start))
    if max(len(old_tokens), len(new_tokens)) > _MAX_DIFF_TOKENS:
        return [(start, offsets[-1], "".join(new_tokens))]
    opcodes = SequenceMatcher(None, old_tokens, new_tokens, autojunk=False).get_opcodes()
    return [
        (offsets[old_start], offsets[old_end], "".join(new_tokens[new_start:new_end]))
        for operation, old_start, old_end, new_start, new_end in opcodes
        if operation != "equal"
    ]


def _build_edit(pair: Pair, source: bytes, correction: Correction) -> Edit:
    start, end, replacement = correction
    if not (replacement.isascii() and replacement.isprintable()):
        raise UnsafeEdit("the new words must be printable ASCII")
    if start < len(pair.text) and (edit := make_edit(pair, source, start, end, replacement)):
        return edit
    # No literal segment starts at the end of a line or of the text, so an insertion there follows the last character.
    if 0 < start == end and (edit := make_edit(pair, source, start - 1, end, "")):
        return Edit(Span(edit.span.end, edit.span.end), replacement)
    raise UnsafeEdit("a change crosses a line break, an escape or markup; edit the file itself")
