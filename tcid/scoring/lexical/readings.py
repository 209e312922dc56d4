"""Reduces pairs to sets of terms, by the role that they play in the code."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise
from typing import Literal, NamedTuple

from ...core.lines import decode
from ...core.records import Kind, Pair, Span
from ...languages.regions import PRIMARY_REGIONS, get_code_spans
from ...text.terms import NOT, Word, extract_terms, extract_tokens, read_words, split_token
from .outline import Outline, outline_of

Language = Literal["jest", "java"]
Terms = frozenset[str]

LANGUAGES: tuple[Language, ...] = ("jest", "java")
KINDS: dict[Language, tuple[Kind, ...]] = {"jest": ("test",), "java": ("summary", "param", "return", "throws")}
KIND_NUMBERS = {kind: number for kinds in KINDS.values() for number, kind in enumerate(kinds)}
ZONES: dict[Language, tuple[str, ...]] = {
    "jest": ("affirmed", "denied", "subject", "expected", "strings", "comments", "hooks", "helpers"),
    "java": ("name", "type", "parameters", "returns", "throws", "comments", "owner", "doc"),
}

# Many pairs share their surroundings, so only this much of each hook, helper or comment is read.
# Counted in bytes, it would depend on line endings and indentation.
_SHARED_TOKENS = 400
_TITLE_CHARACTERS = 4000
SHARED_ZONES = ("hooks", "helpers", "owner")
_ALIGNED_TOKENS = 400
_RAW_TOKEN = re.compile(rb"([\w\x80-\xff]{1,200})")
_BACKWARD_CALLEE = re.compile(r"\((\w+)")  # In reversed text, the search can leap from bracket to bracket.
_IMPLIED = [
    (sign, extract_terms(words))
    for signs, words in (
        (("[]", "({})", "''", '""', "Length(0)"), "empty nothing none blank"),
        (("[",), "array list"),
        (("({", ": {", "= {"), "object"),
        (("'", '"', "`"), "string text"),
        (("(!", "not.toBe(true", "not.toEqual(true", "not.toBeTruthy", "not.be.ok", "not.be.true"), "false"),
        (("(!", "not.toBe(false", "not.toEqual(false", "not.toBeFalsy", "be.ok", ".ok("), "true"),
        (("toBeFalsy", "not.toBeTruthy", "not.toBeDefined", "not.exist"), "null undefined nothing"),
        (("(-", " -1", ", -"), "negative"),
        ((".rejects", ".catch(", "catch (", "toThrow"), "throw reject fail error exception"),
        (("(/", " /^"), "regex regexp pattern"),
    )
    for sign in signs
]


def language_of(kind: Kind) -> Language:
    """Return the language whose model scores this kind of pair."""
    return "jest" if kind == "test" else "java"


@dataclass(frozen=True, slots=True)
class Code:
    """The terms of a pair's code, leaving out its comments."""

    terms: Terms
    compounds: dict[str, tuple[str, ...]]
    """The parts of each compound, under its whole term."""
    neighbours: frozenset[tuple[str, str]]
    """Terms that follow each other inside a compound."""
    tokens: tuple[str, ...]
    """Its first identifiers and numbers, in order."""
    called: Terms
    implied: Terms
    """Words for what its punctuation shows, such as "empty" for `[]`."""
    outline: Outline


class Assertions(NamedTuple):
    """How many of the code's assertions affirm and how many deny."""

    affirmations: int
    denials: int
    last_denies: bool


class Origin(NamedTuple):
    """How a description's code differs from the code that it stood over before a change."""

    left: Terms
    """The description's terms that the code, or its focus, has lost."""
    came: Terms
    flipped: bool
    """Whether an assertion was turned round."""
    pasted: bool
    """Whether the earlier pair is still there, which makes this one its copy."""
    likeness: float


@dataclass(frozen=True, slots=True)
class Reading:
    """All that the model knows of one pair."""

    kind: Kind
    line: int
    text: str
    words: tuple[Word, ...]
    said: Terms
    code: Code
    focus: Terms
    context: Terms
    nearest_context: Terms
    regions: dict[str, Terms]
    affirmed: Terms
    denied: Terms
    assertions: Assertions
    origin: Origin | None = None

    def reworded(self, text: str) -> Reading:
        """Return the reading of another description over the same code."""
        words = read_words(text, self.kind)
        return replace(self, text=text, words=words, said=frozenset(word.term for word in words))

    def polarity_state(self, term: str) -> int:
        """Sum up, from 0 to 15, how the assertions treat a term and whether any affirm or deny at all."""
        flags = (term in self.affirmed) + 2 * (term in self.denied)
        return flags + 4 * bool(self.assertions.affirmations) + 8 * bool(self.assertions.denials)


def read_file(source: bytes, pairs: Sequence[Pair]) -> list[Reading]:
    """Return the reading of each pair of one source."""
    reader = _Reader(source)
    return [reader.read(pair) for pair in pairs]


def read_edited(
    source: bytes, pairs: Mapping[int, Pair], before: Sequence[tuple[Pair, Reading]], edits: Iterable[Span]
) -> list[Reading]:
    """Return what `read_file` would, given the edited `pairs` by index and all the pairs as they were before."""
    reader, ends = _Reader(source), sorted(edit.end for edit in edits)

    def is_reached(pair: Pair) -> bool:
        spans = chain([pair.code], (piece.span for piece in pair.segments), *pair.regions.values())
        return any(bisect_left(ends, start) < bisect_right(ends, end) for start, end in spans)

    reread = {n: reader.read(pair) for n, pair in pairs.items() if is_reached(before[n][0])}
    kept = (replace(reading, origin=None) if reading.origin else reading for _, reading in before)
    return [reread.get(n, reading) for n, reading in enumerate(kept)]


@lru_cache(maxsize=20_000)
def _raw_terms(token: bytes) -> tuple[str, ...]:
    return tuple(extract_terms(decode(token)))


def _index_terms(source: bytes, span: Span) -> tuple[list[int], list[int], list[str]]:
    """Return where each token of a span starts, how many terms come before it, and all the terms in a row."""
    gaps_and_tokens = _RAW_TOKEN.split(source[span.start : span.end])
    starts = [*accumulate(map(len, gaps_and_tokens), initial=span.start)][1:-1:2]
    terms = list(map(_raw_terms, gaps_and_tokens[1::2]))
    return starts, [0, *accumulate(map(len, terms))], [*chain.from_iterable(terms)]


class _Surroundings(NamedTuple):
    """The parts of a reading that all descriptions of one declaration share."""

    code: Code
    context: Terms
    nearest_context: Terms
    regions: dict[str, Terms]
    affirmed: Terms
    denied: Terms
    assertions: Assertions


class _Reader:
    """Reads the pairs of one source, and each span that they share only once."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._terms: dict[tuple[Span, ...], Terms] = {(): frozenset()}
        self._shared: dict[tuple[Span, ...], Terms] = {}
        self._openings: dict[Span, Terms] = {}
        self._comments: dict[Span, tuple[list[int], list[int], list[str]]] = {}
        self._surroundings: dict[Span, _Surroundings] = {}
        self._contexts: dict[tuple[str, ...], Terms] = {}

    def read(self, pair: Pair) -> Reading:
        if pair.code not in self._surroundings:
            self._surroundings[pair.code] = self._read_surroundings(pair)
        code, context, nearest, zones, affirmed, denied, assertions = self._surroundings[pair.code]
        if "doc" in pair.regions:
            zones = zones | {"doc": self._read_rest(pair)}
        words = read_words(pair.text, pair.kind)
        return Reading(
            kind=pair.kind,
            line=pair.line,
            text=pair.text,
            words=words,
            said=frozenset([word.term for word in words]),
            code=code,
            focus=frozenset().union(*[zones.get(z) or self._read(pair.regions[z]) for z in PRIMARY_REGIONS[pair.kind]]),
            context=context,
            nearest_context=nearest,
            regions=zones,
            affirmed=affirmed,
            denied=denied,
            assertions=assertions,
        )

    def _read_surroundings(self, pair: Pair) -> _Surroundings:
        zones = {
            zone: (self._read_shared if zone in SHARED_ZONES else self._read)(pair.regions[zone])
            for zone in ZONES[language_of(pair.kind)]
            if zone != "doc"
        }
        if pair.kind == "test":
            affirmed, denied = zones["affirmed"], zones["denied"]
            yes, no = pair.regions["affirmed"], pair.regions["denied"]
            assertions = Assertions(len(yes), len(no), no[-1:] > yes[-1:])
        else:  # A method's name is its one assertion: `isNotEmpty` denies.
            name, denies = zones["name"], NOT in zones["name"]
            affirmed, denied = (frozenset(), name) if denies else (name, frozenset())
            assertions = Assertions(int(not denies), int(denies), denies)
        contexts = self._read_context(pair.context), self._read_context(pair.context[-1:])
        return _Surroundings(self._read_code(pair), *contexts, zones, affirmed, denied, assertions)

    def _text(self, spans: Iterable[Span]) -> str:
        return decode(b" ".join([self._source[start:end] for start, end in spans]))

    def _read(self, spans: tuple[Span, ...]) -> Terms:
        if (terms := self._terms.get(spans)) is None:
            terms = self._terms[spans] = extract_terms(self._text(spans))
        return terms

    def _read_shared(self, spans: tuple[Span, ...]) -> Terms:
        if spans not in self._shared:
            self._shared[spans] = frozenset().union(*map(self._read_opening, spans))
        return self._shared[spans]

    def _read_opening(self, span: Span) -> Terms:
        if span not in self._openings:
            tokens = {token[0] for token in islice(_RAW_TOKEN.finditer(self._source, *span), _SHARED_TOKENS)}
            self._openings[span] = frozenset().union(*map(_raw_terms, tokens))
        return self._openings[span]

    def _read_rest(self, pair: Pair) -> Terms:
        """Return the terms of the rest of a description's comment."""
        comment, (start, end) = pair.regions["doc"][0], pair.extent
        if max(start - comment.start, comment.end - end) <= 2 * _SHARED_TOKENS:  # too short to need counting
            return extract_terms(decode(self._source[comment.start : start] + b" " + self._source[end : comment.end]))
        if comment not in self._comments:
            self._comments[comment] = _index_terms(self._source, comment)
        starts, counts, terms = self._comments[comment]
        left, right = bisect_left(starts, start), bisect_left(starts, end)
        first, last = max(0, left - _SHARED_TOKENS), min(right + _SHARED_TOKENS, len(starts))
        return frozenset(terms[counts[first] : counts[left]] + terms[counts[right] : counts[last]])

    def _read_context(self, titles: tuple[str, ...]) -> Terms:
        if titles not in self._contexts:
            self._contexts[titles] = extract_terms(" ".join(title[:_TITLE_CHARACTERS] for title in titles))
        return self._contexts[titles]

    def _read_code(self, pair: Pair) -> Code:
        text = self._text(get_code_spans(pair))
        tokens = extract_tokens(text)
        splits = list(map(split_token, dict.fromkeys(tokens)))
        compounds = {terms[0]: terms[1:] for terms in splits if len(terms) > 1}
        return Code(
            terms=frozenset().union(*splits),
            compounds=compounds,
            neighbours=frozenset(chain.from_iterable(map(pairwise, compounds.values()))),
            tokens=tuple(map(sys.intern, tokens[:_ALIGNED_TOKENS])),
            called=extract_terms(" ".join(_BACKWARD_CALLEE.findall(text[::-1]))[::-1]),
            implied=frozenset().union(*[terms for sign, terms in _IMPLIED if sign in text]),
            outline=outline_of(pair, self._source),
        )
