"""Boils a pair's code down to a short run of terms, each with the role that it plays there."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ...core.records import Pair, Span
from ...text.terms import extract_terms, split_token

ROLES = (
    *("other", "context", "strings", "table", "name", "type", "parameters", "declared", "returns", "throws", "guards"),
    *("affirmed", "affirmed subject", "affirmed expected", "denied", "denied subject", "denied expected"),
)
SIGNS = ("!", "!=", "==", "<", "<=", ">", ">=", "&&", "||", "++", "--", "[", "[]", "{}", "''", *"+-*/", "+=", "-=")
MAX_TERMS = 72
_CONTEXT_TERMS = 10
_TELLING_TERMS = 48
_TITLE_CHARACTERS = 2000

_TOKEN = re.compile(
    rb"(?=[-\w!=+&|\[{'\"<>*/])"  # This only saves trying each branch at each space.
    rb"(?:\w+|[!=]=|\+\+|--|&&|\|\||\[\]|\{\}|''|\"\"|(?<= )(?:[<>]=?|[-+*/]=?)(?= )|[!\[]|-(?=\d))"
)
_NOISE = extract_terms("to be been have the const let var await async function public final this override")
_LITERALS = {b"true", b"false", b"null", b"undefined"}
_ROLE = {role: number for number, role in enumerate(ROLES)}
_COMMENT = 255
_FIRST_TELLING = _ROLE["name"]
_Token = tuple[tuple[str, ...], int]
"""Its terms and its role."""


class Outline(NamedTuple):
    """The terms of some code in order, the innermost block's title or class's name first."""

    terms: tuple[str, ...]
    roles: bytes
    """For each term, twice its place in `ROLES`, plus 1 where it goes on with an identifier."""


def outline_of(pair: Pair, source: bytes) -> Outline:
    """Return the outline. Assertions, signatures and exits get room first; other code shows each name once."""
    opening = _outline_title("".join(pair.context[-1:])[:_TITLE_CHARACTERS])
    terms, roles = list(opening.terms), bytearray(opening.roles)
    room, tokens, found = MAX_TERMS - len(terms), _tokens(pair, source), []
    telling = other = 0
    for token in tokens:
        found.append(token)
        if token[1] >= _FIRST_TELLING:
            telling += len(token[0])
        else:
            other += len(token[0])
        if telling >= _TELLING_TERMS and other >= room - _TELLING_TERMS:
            break  # The rest cannot change how the room is shared.
    other = min(room - min(_TELLING_TERMS, telling), other)
    _append(chain(found, tokens), room - other, other, terms, roles)
    return Outline(tuple(terms), bytes(roles))


@lru_cache(maxsize=64)
def _outline_title(title: str) -> Outline:
    terms, roles = list[str](), bytearray()
    tokens = _TOKEN.findall(title.encode(errors="replace"))
    _append([(_terms(token), _ROLE["context"]) for token in tokens], 0, _CONTEXT_TERMS, terms, roles)
    return Outline(tuple(terms), bytes(roles))


def _tokens(pair: Pair, source: bytes) -> Iterator[_Token]:
    paint, offset, seen = _paint(pair), pair.code.start, set()
    for match in _TOKEN.finditer(source, *pair.code):
        token, role = match[0], paint[match.start() - offset]
        if role != _COMMENT and (role >= _FIRST_TELLING or token not in seen):
            if token not in seen and token[:1].isalpha() and token not in _LITERALS:
                seen.add(token)
            yield _terms(token), role
    for start, end in pair.regions.get("table", ()):
        yield from ((_terms(token), _ROLE["table"]) for token in dict.fromkeys(_TOKEN.findall(source, start, end)))


def _append(tokens: Iterable[_Token], telling: int, other: int, terms: list[str], roles: bytearray) -> None:
    """Add tokens in order, while there is room for so many more telling terms and so many others."""
    room, full = [other, telling], len(terms) + other + telling
    for parts, role in tokens:
        if 0 < (size := len(parts)) <= room[role >= _FIRST_TELLING]:
            room[role >= _FIRST_TELLING] -= size
            terms += parts
            roles.append(2 * role)
            if size > 1:
                roles += bytes([2 * role + 1]) * (size - 1)
            if len(terms) == full:
                break


@lru_cache(maxsize=30_000)
def _terms(token: bytes) -> tuple[str, ...]:
    text = token.decode()
    if not (text[0].isalnum() or text[0] == "_"):
        return ("''",) if text == '""' else (text,)
    terms = split_token(text)
    return tuple(term for term in terms[1:] or terms if term not in _NOISE)


def _paint(pair: Pair) -> bytearray:
    """Return the role of each byte of the code."""
    offset, paint = pair.code.start, bytearray(pair.code.end - pair.code.start)

    def fill(span: Span, role: int) -> None:
        start, end = span
        if offset <= start and end - offset <= len(paint):
            paint[start - offset : end - offset] = role.to_bytes() * (end - start)

    for zone, role in _ROLE.items():
        for span in pair.regions.get(zone, ()):
            fill(span, role)
    if pair.kind == "test":
        for step, zone in enumerate(("subject", "expected"), start=1):
            for span in pair.regions[zone]:
                denied = paint[span.start - offset] >= _ROLE["denied"]
                fill(span, _ROLE["denied" if denied else "affirmed"] + step)
    for span in pair.regions["comments"]:
        fill(span, _COMMENT)
    return paint
