"""`unknown-param`: a `@param` of Javadoc or JSDoc names something that is not a parameter. Syntax proves it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ..core.lines import decode
from ..core.records import Pair, Span
from ..languages.java.javadoc_tags import get_documented_name
from ..languages.javascript.jsdoc import JSDOC
from ..languages.javascript.jsdoc_tags import match_parameter_path
from .base import RuleContext, Violation

RULE = "unknown-param"
# These omit the name, or put the type first, but say nothing false: `@param the width`, `@param number of rows`.
_UNNAMED_TAG = re.compile(
    r"(?:an?|the|if|whether|optional|use|true|int|long|double|float|boolean|byte|char|short)\b|\w+ of\b"
    r"|(?:der|die|das|eine?|le|la|les|une?|el|los|las|una|il|um|uma) \w"
)
_OPTION_OBJECT_NAMES = frozenset({"args", "config", "options", "opts", "params", "props", "settings"})
"""Authors document the properties of such a JavaScript parameter as if they were parameters."""
_TYPE_PARAMETER = re.compile(r"<[A-Z][\w$]*>")
_IDENTIFIER = re.compile(r"[\w$]+")


def check_file(context: RuleContext) -> Iterator[Violation]:
    """Yield a violation for each `@param` in `context` that has an unknown name."""
    pairs, source = context.pairs, context.source
    name_ranges = {index: span for index, pair in enumerate(pairs) if (span := find_unknown_name(pair, source))}
    unknown_counts = Counter((pairs[index].regions["doc"], _is_type_parameter(pairs[index])) for index in name_ranges)
    for index in context.indices:
        if name_range := name_ranges.get(index):
            pair = pairs[index]
            is_only_unknown = unknown_counts[pair.regions["doc"], _is_type_parameter(pair)] == 1
            yield _build_violation(index, pair, source, name_range, is_only_unknown)


def _is_type_parameter(pair: Pair) -> bool:
    return pair.text.startswith("<")


def _build_violation(
    index: int, pair: Pair, source: bytes, name_range: tuple[int, int], is_only_unknown: bool
) -> Violation:
    name, is_type = pair.text[slice(*name_range)], _is_type_parameter(pair)
    noun, undocumented = "type parameter" if is_type else "parameter", pair.regions["undocumented" + "_types" * is_type]
    prefix = f"The {pair.description_type.description_noun} has `@param {f'<{name}>' if is_type else name}`"
    if is_only_unknown and len(undocumented) == 1:
        actual_name = decode(source[slice(*undocumented[0])])
        message = f"{prefix}; the {noun} is called `{actual_name}`."
        return Violation(
            index,
            RULE,
            1.0,
            message,
            name_range,
            undocumented[0],
            (*name_range, actual_name),
            is_correction_confident=True,
        )
    evidence = (undocumented or pair.regions["name"] or (pair.code,))[0]
    return Violation(index, RULE, 1.0, f"{prefix}; there is no such {noun}.", name_range, evidence, None)


def find_unknown_name(pair: Pair, source: bytes) -> tuple[int, int] | None:
    """Return the character range of the name in `pair`, if it is a `@param` of a name that its declaration lacks."""
    if pair.kind != "param" or pair.regions["subject"]:
        return None
    if pair.description_type.id == JSDOC.id:
        name_range = _find_jsdoc_name(pair, source)
    elif _TYPE_PARAMETER.fullmatch(get_documented_name(pair.text)):
        return match.span() if (match := _IDENTIFIER.search(pair.text)) else None
    else:
        name_range = 0, len(get_documented_name(pair.text))
    if name_range is None:
        return None
    name = pair.text[slice(*name_range)]
    # A capital starts a type or a sentence. So does a non-ASCII word, unless the parameters have such names too.
    is_name = name[:1].islower() and (name.isascii() or not _read_text(source, pair.regions["undocumented"]).isascii())
    return name_range if is_name and "\ufffd" not in name and not _UNNAMED_TAG.match(pair.text) else None


def _find_jsdoc_name(pair: Pair, source: bytes) -> tuple[int, int] | None:
    """Return the character range of the name in the JSDoc `pair`, unless the tag may describe an actual input."""
    path = match_parameter_path(pair.text)
    if pair.regions["open_signature"] or not path or "." in path[1]:
        return None
    # Authors also document an option, a callback's parameter or a curried function's under its own name.
    if re.search(rb"(?<![\w$])%b(?![\w$])" % re.escape(path[1].encode()), source[pair.code.start : pair.code.end]):
        return None
    undocumented_names = _read_text(source, pair.regions["undocumented"]).split()
    if not _OPTION_OBJECT_NAMES.isdisjoint(undocumented_names):
        return None
    # In `@param string name` or `@param [optional] name`, the name is the second word.
    second_word = _IDENTIFIER.search(pair.text, path.end())
    # In `@param object to copy`, the name is omitted.
    return None if second_word and second_word[0] in (*undocumented_names, "to") else path.span(1)


def _read_text(source: bytes, spans: Iterable[Span]) -> str:
    return " ".join(decode(source[start:end]) for start, end in spans)
