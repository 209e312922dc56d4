"""Numbers terms for the network."""

import zlib
from collections.abc import Sequence


class Vocabulary(dict[str, int]):
    """Gives each term a number: its embedding's row in the low 16 bits, and a hash above them.

    Rare terms share row 0, and the hash still lets the network see that two of them are the same.
    """

    def __init__(self, terms: Sequence[str]) -> None:
        super().__init__({term: self.__missing__(term) | row for row, term in enumerate(terms)})

    def __missing__(self, term: str) -> int:
        return (zlib.crc32(term.encode(errors="replace")) % 0x7FFF + 1) << 16
