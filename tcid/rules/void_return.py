"""`void-return`: a `@return` describes a value, on a function that returns none. Syntax proves it."""

import re
from collections.abc import Iterator

from ..core.lines import decode
from ..core.records import Pair
from .base import RuleContext, Violation

RULE = "void-return"
# A tag with one of these may only say that there is no value, which is redundant but true. U+FFFD is unreadable text.
_NO_VALUE = re.compile(
    r"(?<![a-z])(?:void|undefined|none?|not?|never|nothing|n/?a|nil|null|todo"
    r"|kein\w*|nichts|rien|aucun\w*|nada|ning[uú]n\w*|nenhum\w*|niente|nessun\w*|niets|geen|brak|нет|ничего)(?![a-z])"
    r"|n't\b|なし|ない|ません|[無无空没沒不없\ufffd]",
    re.IGNORECASE,
)
_WORD_OR_MARKUP = re.compile(r"</?\w[^<>]{0,100}>|\{@\w+|&\w+;|(?P<word>[^\W_]+)")


def check_file(context: RuleContext) -> Iterator[Violation]:
    """Yield a violation for each `@return` in `context` that describes a value although its declaration is `void`."""
    for index in context.indices:
        pair = context.pairs[index]
        if pair.kind == "return" and (violation := _check_return_tag(index, pair, context.source)):
            yield violation


def _check_return_tag(index: int, pair: Pair, source: bytes) -> Violation | None:
    void_span = next(
        (span for span in pair.regions.get("void", pair.regions["type"]) if source[span.start : span.end] == b"void"),
        None,
    )
    if void_span is None:
        return None
    documented_types = [decode(source[start:end]) for start, end in pair.regions.get("documented_type", ())]
    first_word = next((match for match in _WORD_OR_MARKUP.finditer(pair.text) if match["word"]), None)
    if first_word is None or any(map(_NO_VALUE.search, (pair.text, *documented_types))):
        return None
    noun = "method" if pair.description_type.language_name == "Java" else "function"
    message = f"The {pair.description_type.description_noun} describes a `@return` value; the {noun} is `void`."
    return Violation(index, RULE, 1.0, message, first_word.span(), void_span, None)
