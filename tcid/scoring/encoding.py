"""Converts a unit to network input: tokenization and sequence layout. Training and checking both use it.

A token is `shape << 14 | vocabulary index`. Identifiers are split and lowercased, so that `height` in a description
and `getHeight` in code share an index; the shape keeps what the split removed. A change here needs a new model.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

SHAPE_SHIFT = 14
INDEX_MASK = (1 << SHAPE_SHIFT) - 1
LOWERCASE, CAPITALIZED, CONTINUATION, MEMBER = (shape << SHAPE_SHIFT for shape in range(4))
TYPE_IDS = ("jest", "javadoc", "junit", "jsdoc")
KINDS = ("test", "summary", "param", "return", "throws")
SPECIAL_TOKENS = [f"[{name}]" for name in ("pad", "unk", "mask", "code", "setup", "cut", "end", *TYPE_IDS, *KINDS)]
PAD, UNKNOWN, MASK, CODE, SETUP, CUT, END = range(7)
FIRST_TYPE, FIRST_KIND = 7, 7 + len(TYPE_IDS)
CONTEXT_SEGMENT, DESCRIPTION_SEGMENT, CODE_SEGMENT = range(3)

MAX_TOKENS = 256
MAX_CONTEXT_TOKENS = 24
MAX_SETUP_TOKENS = 32
MAX_DESCRIPTION_TOKENS = 48
MAX_DESCRIPTION_CHARACTERS = 600
MAX_DOC_TOKENS = 140
"""Descriptions and their markers in one sequence. A longer doc comment is split over several sequences."""
MAX_CODE_TOKENS = {"jest": 176, "junit": 176, "javadoc": 128, "jsdoc": 128}
_MAX_LEXEME_CHARACTERS = 80
_MAX_WORD_PIECES = 5
_LEXEME_CACHE_SIZE = 50_000

_CODE_LEXEME = re.compile(
    r"\.?[A-Za-z_$][\w$]*|\d+(?:\.\d+)?|\(\)|=>|->|[=!]==?|[<>+\-]=|&&|\|\||\+\+|--|\.\.\.|[)}\]][\s)}\];,]*|[^\s;,]"
)
_MARKUP = re.compile(r"\{@\w+|</?(?:code|tt|p|b|i|em|strong|pre|ul|ol|li|br) ?/?>|[{}]")
_TEXT_LEXEME = re.compile(
    _MARKUP.pattern + r"|[A-Za-z]+(?=n['\u2019]t\b)|n['\u2019]t\b|(?:(?<=\w)\.)?[A-Za-z_$][\w$]*|\d+(?:\.\d+)?|\(\)|\S"
)
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MATCHER_PREFIX = re.compile(r"^\.to(?:HaveBeen|Have|Be(?=[A-Z]))?(?=[A-Z])")
_DROPPED_KEYWORDS = {"const", "let", "var", "await", "public", "private", "protected", "final"}
_ALIASES = {"n't": "not", "n\u2019t": "not", "ca": "can", "wo": "will", "'": '"', "`": '"', "===": "==", "!==": "!="}


class Description(NamedTuple):
    """One description of a unit, as text."""

    kind: str
    line: int
    text: str


class Unit(NamedTuple):
    """A test or declaration with all its descriptions, as text. The network reads one unit at a time."""

    type_id: str
    context: str
    descriptions: list[Description]
    code: str
    setup: str = ""


class TokenizedUnit(NamedTuple):
    """A `Unit` as tokens, each part within its length limit."""

    type_id: str
    context: list[int]
    kinds: list[str]
    descriptions: list[list[int]]
    code: list[int]
    setup: list[int]


class InputSequence(NamedTuple):
    """One network input."""

    tokens: list[int]
    segments: list[int]
    markers: dict[int, int]
    """The position of each description's marker token, by the description's index in its unit."""


class _Word(NamedTuple):
    text: str
    shape: int
    start: int
    end: int


def _split_lexeme(lexeme: str) -> Iterator[_Word]:
    """Yield the lowercase words of `lexeme`, each with its shape and character range."""
    if alias := _ALIASES.get(lexeme):
        yield _Word(alias, LOWERCASE, 0, len(lexeme))
        return
    matches = list(WORD.finditer(lexeme))
    if not matches:
        yield _Word(lexeme[0] if lexeme[0] in ")}]" else lexeme, LOWERCASE, 0, len(lexeme))
    for position, match in enumerate(matches):
        first_shape = MEMBER if lexeme[0] == "." else CAPITALIZED if match[0][0].isupper() else LOWERCASE
        yield _Word(match[0].lower(), CONTINUATION if position else first_shape, *match.span())


def _split_text_lexeme(lexeme: str) -> Iterator[_Word]:
    if not _MARKUP.fullmatch(lexeme):
        yield from _split_lexeme(lexeme[:_MAX_LEXEME_CHARACTERS])


def _split_code_lexeme(lexeme: str) -> Iterator[_Word]:
    if lexeme not in _DROPPED_KEYWORDS:
        yield from _split_lexeme(_MATCHER_PREFIX.sub(".", lexeme[:_MAX_LEXEME_CHARACTERS]))


class Tokenizer:
    """A WordPiece tokenizer over the words of identifiers."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.indices = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
        self._encode_text_lexeme = lru_cache(_LEXEME_CACHE_SIZE)(partial(self._encode_lexeme, _split_text_lexeme))
        self._encode_code_lexeme = lru_cache(_LEXEME_CACHE_SIZE)(partial(self._encode_lexeme, _split_code_lexeme))

    def encode_text(self, text: str) -> list[int]:
        """Return the tokens of the prose `text`."""
        return list(chain.from_iterable(map(self._encode_text_lexeme, _TEXT_LEXEME.findall(text))))

    def encode_code(self, code: str) -> list[int]:
        """Return the tokens of `code`."""
        return list(chain.from_iterable(map(self._encode_code_lexeme, _CODE_LEXEME.findall(code))))

    def encode_description(self, text: str) -> list[int]:
        """Return the tokens of the part of the description `text` that the network reads."""
        return self.encode_text(text[:MAX_DESCRIPTION_CHARACTERS])[:MAX_DESCRIPTION_TOKENS]

    def locate_description_tokens(self, text: str) -> list[tuple[int, int]]:
        """Return, for each token of `encode_description(text)`, the character range of its word in `text`."""
        return [
            (lexeme.start() + word.start, lexeme.start() + word.end)
            for lexeme in _TEXT_LEXEME.finditer(text[:MAX_DESCRIPTION_CHARACTERS])
            for word in _split_text_lexeme(lexeme[0])
            for _ in self._split_word(word.text)
        ][:MAX_DESCRIPTION_TOKENS]

    def encode_unit(self, unit: Unit) -> TokenizedUnit:
        """Tokenize each part of `unit`."""
        return TokenizedUnit(
            unit.type_id,
            self.encode_text(unit.context)[-MAX_CONTEXT_TOKENS:],
            [description.kind for description in unit.descriptions],
            [self.encode_description(description.text) for description in unit.descriptions],
            truncate_middle(self.encode_code(unit.code), MAX_CODE_TOKENS[unit.type_id]),
            truncate_middle(self.encode_code(unit.setup), MAX_SETUP_TOKENS),
        )

    def _encode_lexeme(self, split: Callable[[str], Iterator[_Word]], lexeme: str) -> tuple[int, ...]:
        return tuple(
            index | (CONTINUATION if position else word.shape)
            for word in split(lexeme)
            for position, index in enumerate(self._split_word(word.text))
        )

    def _split_word(self, word: str) -> list[int]:
        """Return the vocabulary indices of the greedy longest-match pieces of `word`."""
        indices: list[int] = []
        prefix = ""
        while word and len(indices) < _MAX_WORD_PIECES:
            length = next((n for n in range(len(word), 0, -1) if prefix + word[:n] in self.indices), 0)
            if not length:
                return [UNKNOWN]
            indices.append(self.indices[prefix + word[:length]])
            word, prefix = word[length:], "##"
        return indices


def truncate_middle(tokens: list[int], limit: int) -> list[int]:
    """Cut `tokens` to `limit`, keeping the start, with the signature, and the end, with the assertions."""
    if len(tokens) <= limit:
        return tokens
    head_length = limit * 2 // 5
    return [*tokens[:head_length], CUT, *tokens[head_length + 1 - limit :]]


def group_descriptions(unit: TokenizedUnit) -> Iterator[list[int]]:
    """Yield the indices of the descriptions of `unit` that share one sequence."""
    group: list[int] = []
    token_count = 0
    for index, tokens in enumerate(unit.descriptions):
        size = 1 + min(len(tokens), MAX_DESCRIPTION_TOKENS)
        if token_count + size > MAX_DOC_TOKENS:
            yield group
            group, token_count = [], 0
        group.append(index)
        token_count += size
    yield group


def build_sequence(unit: TokenizedUnit, group: Sequence[int]) -> InputSequence:
    """Lay out the descriptions `group` of `unit`: [type] context ([kind] text)... [code] code [setup] setup [end]."""
    tokens = [FIRST_TYPE + TYPE_IDS.index(unit.type_id), *unit.context]
    segments, markers = [CONTEXT_SEGMENT] * len(tokens), {}
    for index in group:
        markers[index] = len(tokens)
        tokens += [FIRST_KIND + KINDS.index(unit.kinds[index]), *unit.descriptions[index][:MAX_DESCRIPTION_TOKENS]]
    segments += [DESCRIPTION_SEGMENT] * (len(tokens) - len(segments))
    code = truncate_middle(unit.code, MAX_CODE_TOKENS[unit.type_id])
    tokens += [CODE, *truncate_middle(code, MAX_TOKENS - len(tokens) - 2)]
    if unit.setup and MAX_TOKENS - len(tokens) >= MAX_SETUP_TOKENS + 2:
        tokens += [SETUP, *unit.setup]
    tokens.append(END)
    return InputSequence(tokens, segments + [CODE_SEGMENT] * (len(tokens) - len(segments)), markers)
