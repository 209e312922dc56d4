"""The extractor registry: source bytes in, pairs out.

To add a description type, write a module that defines an `Extractor` and list it in `EXTRACTORS`.
"""

from collections.abc import Collection, Iterable, Sequence
from posixpath import splitext
from typing import NamedTuple

from ..core.records import Pair, Span
from .base import SourceFile
from .java import comments, javadoc, junit
from .javascript import jest, jsdoc
from .parsing import Grammar, validate_pair_count

EXTRACTORS = (jest.EXTRACTOR, javadoc.EXTRACTOR, junit.EXTRACTOR, jsdoc.EXTRACTOR, comments.EXTRACTOR)
DESCRIPTION_TYPES = {extractor.description_type.id: extractor.description_type for extractor in EXTRACTORS}
DEFAULT_TYPE_IDS = frozenset(DESCRIPTION_TYPES) - {comments.JAVA_COMMENT.id}
"""The types that can contradict their code. Whole comments overlap Javadoc, and are extracted only on request."""
_GRAMMARS = {suffix: grammars for extractor in EXTRACTORS for suffix, grammars in extractor.grammars.items()}
SUFFIXES = tuple(_GRAMMARS)


class Extraction(NamedTuple):
    """The result of running the extractors on one file."""

    pairs: list[Pair]
    """Grouped by description type in the order of `EXTRACTORS`, and in source order within a type."""
    unparsed_spans: list[Span]
    """The start of each description that yields no pair because the grammar rejects its code."""


def is_supported(path: str) -> bool:
    """Tell whether any extractor reads files with the suffix of `path`."""
    return splitext(path)[1] in _GRAMMARS


def get_type_ids(paths: Iterable[str]) -> frozenset[str]:
    """Return the description types that the files at `paths` can contain."""
    suffixes = {splitext(path)[1] for path in paths}
    return frozenset(extractor.description_type.id for extractor in EXTRACTORS if suffixes & extractor.grammars.keys())


def get_grammars(path: str) -> Sequence[Grammar]:
    """Return the grammars to try on the supported file at `path`."""
    return _GRAMMARS[splitext(path)[1]]


def run_extractors(
    path: str, source: bytes, type_ids: Collection[str] = DEFAULT_TYPE_IDS, test_functions: Collection[str] = ()
) -> Extraction:
    """Extract the description types `type_ids` from `source`, the content of the supported file at `path`.

    `test_functions` names the project's own test functions. Raises `SkippedFile` if a resource limit is exceeded.
    """
    file, suffix = SourceFile(source, get_grammars(path), test_functions), splitext(path)[1]
    pairs: list[Pair] = []
    unparsed_spans: set[Span] = set()
    for extractor in EXTRACTORS:
        if suffix in extractor.grammars and extractor.description_type.id in type_ids:
            pairs += extractor.extract_pairs(file)
            validate_pair_count(len(pairs))
            for region in file.masked_regions:
                matches = extractor.description_start.finditer(file.source, *region.span)
                unparsed_spans.update(Span(*match.span()) for match in matches)
    return Extraction(pairs, sorted(unparsed_spans))


def extract_pairs(path: str, source: bytes, type_ids: Collection[str] = DEFAULT_TYPE_IDS) -> list[Pair]:
    """Return the pairs of the types `type_ids` in `source`, the content of the supported file at `path`."""
    return run_extractors(path, source, type_ids).pairs
