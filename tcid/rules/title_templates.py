"""Words a title from what a test asserts, where one plain assertion says it all."""

import re
from typing import NamedTuple

from ..core.lines import decode
from ..core.records import Pair
from ..languages.javascript.jest_full_names import PLACEHOLDER
from ..scoring.linear.title_features import GENERIC_TERMS
from ..text.terms import extract_terms

_MOST_CODE_BYTES = 4000
_MOST_CONTEXT_CHARACTERS = 2000  # Every test of a block reads its title again.
_MOST_CHARACTERS = 70
_STRING = r"""(?:'[^'"\\`$%]*'|"[^'"\\`$%]*")"""
_LITERAL = rf"(?:-?\d[\d._]*|true|false|null|undefined|NaN|{_STRING}|\[\]|\{{\}})"
_CALL = rf"(?:await )?(?:[\w$]+\.)?(?P<name>\w{{3,}})\((?P<arguments>{_LITERAL}(?:, ?{_LITERAL})*)\)"
_IS = r"\.to(?:Be|Equal|StrictEqual)"
_NOT = r"(?P<denied>\.not)?"
_THROWS = rf"{_NOT}\.toThrow(?(denied)(?:Error)?\(\))"  # To deny one kind of error allows the others.
_ANY_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
_SPACE = re.compile(rf"({_ANY_STRING})|(?:\s|//[^\n]*+|/\*(?s:.*?)\*/)++")
_PADDING = re.compile(rf"({_ANY_STRING})|(?<=\() |,? (?=\))| (?=\.[a-z])")
_LAST_RESULT = re.compile(rf"\bconst (?P<variable>\w+) = (?P<call>{_CALL});? $")


class _Form(NamedTuple):
    """A kind of assertion, and the words for it."""

    pattern: str
    verb: str
    third_person: str
    rest: str


_FORMS = (
    _Form(rf"expect\({_CALL}\){_IS}\((?P<value>{_LITERAL})\)", "return", "returns", "{value} for {arguments}"),
    _Form(rf"expect\({_CALL}\)\.toBeNull\(", "return", "returns", "null for {arguments}"),
    _Form(rf"expect\({_CALL}\)\.toBeUndefined\(", "return", "returns", "undefined for {arguments}"),
    _Form(rf"expect\(\(\) => (?:\{{ )?{_CALL}(?:;? \}})?\){_THROWS}", "throw", "throws", "for {arguments}"),
    _Form(rf"expect\((?:\w+\.)*(?P<prop>(?:on|handle)[A-Z]\w+)\){_NOT}\.toHaveBeenCalled\(", "call", "calls", "{prop}"),
    _Form(
        rf"expect\((?:\w+\.)?\w+ByText\((?P<text>{_STRING})\)\){_NOT}\.toBeInTheDocument\(", "show", "shows", "{text}"
    ),
    _Form(rf"expect\(\w+\.status(?:Code)?\){_IS}\((?P<code>\d{{3}})\)", "respond", "responds", "with status {code}"),
)


def generate_title(pair: Pair, source: bytes) -> str | None:
    """Return a title in the manner of the old one, if one can be made that loses none of its telling words."""
    is_plain = len(pair.segments) == 1 and not pair.regions["table"] and not PLACEHOLDER.search(pair.text)
    is_short = sum(map(len, pair.context)) <= _MOST_CONTEXT_CHARACTERS
    assertion = _only_assertion(pair, source) if is_plain and is_short else ""
    titles = (_word(pair, form, found.groupdict()) for form in _FORMS if (found := re.match(form.pattern, assertion)))
    if not (title := next(titles, None)):
        return None
    lost = extract_terms(pair.text) - extract_terms(" ".join([*pair.context, title])) - GENERIC_TERMS
    if (
        not all(map(str.isdecimal, lost))
        or len(title) > _MOST_CHARACTERS
        or not (title.isascii() and title.isprintable())
    ):
        return None
    opening = pair.segments[0].span.start
    return title.replace('"', "'") if source[opening - 1 : opening] == b'"' else title.replace("'", '"')


def _only_assertion(pair: Pair, source: bytes) -> str:
    """Return a test's one assertion on one line, without comments, and with a call in place of its result's name."""
    assertions = [*pair.regions["affirmed"], *pair.regions["denied"]]
    if len(assertions) != 1 or pair.code.end - pair.code.start > _MOST_CODE_BYTES:
        return ""
    before, assertion = (
        _PADDING.sub(r"\1", _SPACE.sub(lambda match: match[1] or " ", decode(source[start:end])))
        for start, end in ((pair.code.start, assertions[0].start), assertions[0])
    )
    result = _LAST_RESULT.search(before)
    return assertion.replace(f"expect({result['variable']})", f"expect({result['call']})") if result else assertion


def _word(pair: Pair, form: _Form, parts: dict[str, str]) -> str:
    if pair.text.lower().startswith("should"):
        predicate = f"should not {form.verb}" if parts.get("denied") else f"should {form.verb}"
    else:
        predicate = f"does not {form.verb}" if parts.get("denied") else form.third_person
    title = f"{predicate} {form.rest.format_map(parts)}"
    if (name := parts.get("name")) and not any(re.search(rf"\b{name}\b", block) for block in pair.context):
        return f"{name} {title}"
    return title[0].upper() + title[1:] if pair.text[0].isupper() else title
