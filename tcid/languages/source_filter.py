"""Filters out vendored, generated, binary and oversized files, for the command line, the bot and training."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection

from ..core.records import Pair
from ..errors import SkippedFile
from . import DEFAULT_TYPE_IDS, Extraction, is_supported, run_extractors

MAX_FILE_BYTES = 2_000_000
VENDORED_DIRECTORIES = frozenset(
    {".git", ".yarn", "bower_components", "dist", "node_modules", "third-party", "third_party", "vendor"}
    | {"__generated__", "generated-sources", "generated-test-sources"}
)
_BUILD_OUTPUT_SUFFIXES = (".min.js", ".bundle.js", ".d.ts")
_HEADER = re.compile(rb"(?:\s|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_GENERATED = re.compile(
    rb"(?-i:@generated)\b|\bgenerated\b.{0,200}\bdo not (?:edit|modify)\b"
    rb"|\bthis (?:file|code|class) (?:is|was|has been) (?:auto-?|automatically )generated\b",
    re.IGNORECASE | re.DOTALL,
)
_HEADER_BYTES = 4000


def is_own_source(path: str) -> bool:
    """Tell whether `path`, relative to its project, has a supported suffix and is not vendored or build output."""
    # Below `src/main/java` and the like, `vendor` or `dist` is the name of a package.
    directories = re.split(r"(?:^|/)src/[^/]+/java/", path, maxsplit=1)[0].split("/")
    return (
        is_supported(path)
        and not path.endswith(_BUILD_OUTPUT_SUFFIXES)
        and VENDORED_DIRECTORIES.isdisjoint(directories)
    )


def validate_file_size(size: int) -> None:
    """Raise `SkippedFile` if `size`, in bytes, exceeds `MAX_FILE_BYTES`."""
    if size > MAX_FILE_BYTES:
        raise SkippedFile(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")


def is_generated(source: bytes) -> bool:
    """Tell whether the header comments of `source` mark it as generated."""
    header = _HEADER.match(source[:_HEADER_BYTES].removeprefix(BOM_UTF8))
    return bool(header and _GENERATED.search(header[0]))


def read_source(
    path: str, source: bytes, type_ids: Collection[str] = DEFAULT_TYPE_IDS, test_functions: Collection[str] = ()
) -> Extraction:
    """Run the extractors of `type_ids` on `source`, unless its header says that it is generated.

    `test_functions` names the project's own test functions. Raises `SkippedFile` if `source` is not readable code.
    """
    validate_file_size(len(source))
    if source.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise SkippedFile("the file is encoded as UTF-16; save it as UTF-8")
    if b"\0" in source[:8000]:  # git's own heuristic
        raise SkippedFile("the file is binary")
    if source.startswith(b"version https://git-lfs"):
        raise SkippedFile("the file is a Git LFS pointer")
    return Extraction([], []) if is_generated(source) else run_extractors(path, source, type_ids, test_functions)


def read_pairs(path: str, source: bytes, type_ids: Collection[str] = DEFAULT_TYPE_IDS) -> list[Pair]:
    """Return the pairs that `read_source` extracts. Raises `SkippedFile`."""
    return read_source(path, source, type_ids).pairs


def read_pairs_or_empty(
    path: str, source: bytes, type_ids: Collection[str] = DEFAULT_TYPE_IDS, test_functions: Collection[str] = ()
) -> list[Pair]:
    """Return the pairs that `read_source` extracts, or none for a file that it would skip."""
    try:
        return read_source(path, source, type_ids, test_functions).pairs
    except SkippedFile:
        return []
