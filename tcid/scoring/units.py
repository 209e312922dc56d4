"""Converts pairs to units, the text that the network reads. Training and checking both use it."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from ..core.records import Pair, Span
from .encoding import MAX_DESCRIPTION_CHARACTERS, TYPE_IDS, WORD, Description, Unit

_MAX_CODE_CHARACTERS = 3000
_MAX_SETUP_CHARACTERS = 400
_MAX_SPAN_BYTES = 100_000
"""Bounds the work for a span that many pairs share, such as a hook."""
_MAX_CONTEXT_TITLES = 3
_MAX_TITLE_CHARACTERS = 400
_TEST_PREFIX = re.compile(r"test")


def build_units(source: bytes, pairs: Sequence[Pair]) -> list[tuple[Unit, list[int]]]:
    """Return the unit of each test or declaration among `pairs`, with the index in `pairs` of each description."""
    return [(build_unit(source, pairs, indices), indices) for indices in group_pairs(pairs)]


def group_pairs(pairs: Sequence[Pair]) -> list[list[int]]:
    """Return the indices of the pairs in each unit: one test name, or all descriptions of one declaration."""
    supported = (index for index, pair in enumerate(pairs) if pair.description_type.id in TYPE_IDS)
    groups = groupby(supported, lambda index: index if pairs[index].kind == "test" else pairs[index].code)
    return [list(indices) for _, indices in groups]


def build_unit(source: bytes, pairs: Sequence[Pair], indices: Sequence[int]) -> Unit:
    """Return the unit for `indices`, which is one group of `group_pairs(pairs)`."""
    first = pairs[indices[0]]
    spans = first.description_type.get_model_spans(first)
    return Unit(
        first.description_type.id,
        " > ".join(title[-_MAX_TITLE_CHARACTERS:] for title in first.context[-_MAX_CONTEXT_TITLES:]),
        [describe_pair(pairs[index], pairs[index].text) for index in indices],
        _read_spans(source, spans.code, _MAX_CODE_CHARACTERS),
        _read_spans(source, spans.setup, _MAX_SETUP_CHARACTERS),
    )


def describe_pair(pair: Pair, text: str) -> Description:
    """Return `text`, the description of `pair` or a correction of it, as the network reads it."""
    if pair.is_identifier:
        text = " ".join(word[0] for word in find_name_words(text)).lower()
    return Description(pair.kind, pair.line, text[:MAX_DESCRIPTION_CHARACTERS])


def find_name_words(method_name: str) -> list[re.Match[str]]:
    """Return the words of a test's `method_name`, without a leading `test`."""
    prefix = _TEST_PREFIX.match(method_name)
    return list(WORD.finditer(method_name, prefix.end() if prefix else 0))


def _read_spans(source: bytes, spans: Iterable[Span], max_length: int) -> str:
    """Join the text of `spans`, each cut to `max_length` after indentation and line endings are normalized."""
    texts = []
    for start, end in spans:
        half = _MAX_SPAN_BYTES // 2
        data = source[start:end] if end - start <= 2 * half else source[start : start + half] + source[end - half : end]
        text = b"\n".join(filter(None, map(bytes.strip, data.splitlines()))).decode(errors="replace")
        if len(text) > max_length:
            text = f"{text[: max_length // 2]}\n...\n{text[-max_length // 2 :]}"
        texts.append(text)
    return "\n".join(texts)
