"""Finds where a pair's code has a term."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..core.lines import decode
from ..core.records import Pair, Span
from ..languages.regions import get_code_spans, get_primary_spans
from ..text.terms import PART, TOKEN, split_token

_OPEN_LINK = re.compile(r"(?:\{@(?:link|linkplain|value) [^}]*|\[[\w.#]*)$")


class Occurrence(NamedTuple):
    """An identifier, literal or word of the code that contains a term."""

    span: Span
    identifier: str
    parts: list[str]
    """The parts of `identifier` from the term on."""


def get_search_spans(pair: Pair) -> list[Span]:
    """Return the code in which to look for evidence, most relevant first."""
    return [*get_primary_spans(pair), *get_code_spans(pair), *pair.regions.get("owner", ())]


def get_default_evidence(pair: Pair) -> Span:
    """Return the last assertion of a test, or the part of a declaration that the description refers to."""
    primary_spans = get_primary_spans(pair) or [pair.code]
    return max(primary_spans) if pair.kind == "test" else primary_spans[0]


def find_word(word: str, spans: Iterable[Span], source: bytes) -> Occurrence | None:
    """Return the first identifier in `spans` that has the stem of `word`, whole or as a part."""
    return find_term(terms[0], spans, source) if (terms := split_token(word)) else None


def find_term(term: str, spans: Iterable[Span], source: bytes) -> Occurrence | None:
    """Return the first identifier in `spans` that has the stem `term`, whole or as a part."""
    for span in spans:
        code = source[span.start : span.end].decode(errors="surrogateescape")  # reversible, so offsets hold
        for token in TOKEN.finditer(code):
            if term in (terms := split_token(token[0])):
                start = span.start + len(code[: token.start()].encode(errors="surrogateescape"))
                parts = PART.findall(token[0])[max(0, terms.index(term) - 1) :]
                return Occurrence(Span(start, start + len(token[0].encode())), token[0], parts)
    return None


def are_names_valid(pair: Pair, source: bytes, corrected_text: str) -> bool:
    """Tell whether each identifier that `corrected_text` adds is in the code. A broken link fails a Javadoc build."""
    old_tokens = set(TOKEN.findall(pair.text))
    for token in TOKEN.finditer(corrected_text):
        if token[0] in old_tokens:
            continue
        prefix = corrected_text[: token.start()]
        is_exception = pair.kind == "throws" and " " not in prefix and pair.description_type.id == "javadoc"
        is_reference = is_exception or (pair.kind != "test" and _OPEN_LINK.search(prefix))
        # A qualified name or a member would need the rest of its reference changed too.
        neighbors = {prefix[-1:], corrected_text[token.end() : token.end() + 1]}
        if is_reference and (neighbors & {".", "#", "("} or not token[0][0].isupper()):
            return False
        if is_reference or len(PART.findall(token[0])) > 1:
            spans = get_primary_spans(pair) if is_exception else get_search_spans(pair)
            if not any(token[0] in TOKEN.findall(decode(source[start:end])) for start, end in spans):
                return False
    return True
