"""Reads a test's assertions into one form, whichever library they use."""

import re
from typing import NamedTuple

from ...core.records import Pair, Span
from .code import read_code

_MEMBER = re.compile(r"\s*+[?!]?\.?\s*+([\w$]++)(?:<[^()]{0,200}>(?=\())?\s*+")
_DELIMITER = re.compile(r"[()\[\]{},]")
_LITERAL = re.compile(r"true|false|null|undefined")
_EQUALITY_MATCHER = re.compile(r"tobe|(?:to|is|assert)?(?:strict|deep|deepstrict)?(?:equals?(?:to)?|eql?)|is")
_VALUE_MATCHER = re.compile(r"(?:tobe|is|assert)?(true|false|truthy|falsy|null|undefined)")
_HAMCREST_MATCHER = re.compile(r"(?:is\(|equalTo\()++([\w.-]++)\)++")
_MAX_ASSERTION_COUNT = 50


class Assertion(NamedTuple):
    """One assertion, such as `expect(subject).not.matcher(argument)` or `assertEquals(argument, subject)`."""

    span: Span
    subject: str
    modifiers: tuple[str, ...]
    """The names between the subject and the matcher, such as `resolves`, in lower case."""
    matcher: str
    """The last name of the chain, in lower case."""
    argument: str

    @property
    def is_negated(self) -> bool:
        """Whether the chain has a `not`."""
        return "not" in self.modifiers

    @property
    def expected_literal(self) -> str | None:
        """The boolean, null or undefined that the subject must equal, or `truthy` or `falsy`."""
        if self.is_negated:
            return None
        if match := _VALUE_MATCHER.fullmatch(self.matcher):
            return match[1]
        return (
            self.argument if _EQUALITY_MATCHER.fullmatch(self.matcher) and _LITERAL.fullmatch(self.argument) else None
        )


def read_assertions(pair: Pair, source: bytes) -> list[Assertion]:
    """Return the assertions of the test `pair` in source order, or none if it has too many to have a single claim."""
    spans = sorted((*pair.regions["affirmed"], *pair.regions["denied"]))
    return [_read_assertion(pair, source, span) for span in spans] if len(spans) <= _MAX_ASSERTION_COUNT else []


def _read_assertion(pair: Pair, source: bytes, span: Span) -> Assertion:
    code, masked_code = read_code(pair, source, span), read_code(pair, source, span, ("comments", "strings"))
    names: list[str] = []
    calls: list[list[str]] = []
    offset, is_last_called = 0, False
    while member := _MEMBER.match(masked_code, offset):
        offset = member.end()
        names.append(member[1].lower())
        if is_last_called := masked_code.startswith("(", offset):
            arguments, offset = _split_arguments(code, masked_code, offset)
            calls.append(arguments)
    if not calls:  # An annotation's `expected = Type.class`.
        return Assertion(span, "", (), "expected", code)
    subject, argument, matcher = calls[0][0], "", names[-1]
    if len(calls) > 1 or not is_last_called:
        argument = calls[-1][0] if is_last_called else ""
    elif len(calls[0]) > 1:
        # Libraries differ in the order of the message, the subject and the expected value.
        operands = [operand for operand in calls[0] if not operand.startswith(('"', "'", "`"))] or calls[0]
        subject, argument = operands[0], operands[1] if len(operands) > 1 else ""
        if matcher == "assertthat" and (hamcrest := _HAMCREST_MATCHER.fullmatch(argument)):
            matcher, argument = "is", hamcrest[1]
        elif _LITERAL.fullmatch(subject):
            subject, argument = argument, subject
    return Assertion(span, subject, tuple(names[1:-1]), matcher, argument)


def _split_arguments(code: str, masked_code: str, start: int) -> tuple[list[str], int]:
    """Return the arguments of the list that opens at the offset `start`, and the offset after that list."""
    arguments, depth, argument_start = [], 0, start + 1
    for delimiter in _DELIMITER.finditer(masked_code, start):
        depth += (delimiter[0] in "([{") - (delimiter[0] in ")]}")
        if depth == 0 or (depth == 1 and delimiter[0] == ","):
            arguments.append(code[argument_start : delimiter.start()].strip())
            argument_start = delimiter.end()
        if depth == 0:
            return arguments, delimiter.end()
    return [*arguments, ""], len(code)
