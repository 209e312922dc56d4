"""Maps places in a description's text to the bytes that they were read from."""

from .records import Edit, Pair, Segment, Span


def locate_range(pair: Pair, source: bytes, start: int, end: int) -> Span:
    """Return the bytes of some characters of a description, as far as they lie in the piece where they start."""
    piece, offset = _piece_at(pair, start)
    if not piece.literal:
        return piece.span
    return Span(*(_byte_at(piece, source, position - offset) for position in (start, end)))


def make_edit(pair: Pair, source: bytes, start: int, end: int, replacement: str) -> Edit | None:
    """Return the edit that replaces some characters of a description, if they are written out on one line.

    The replacement must be ASCII, which every encoding that tcid reads spells the same way.
    """
    piece, offset = _piece_at(pair, start)
    if piece.literal and end <= offset + len(piece.text) and replacement.isascii():
        return Edit(locate_range(pair, source, start, end), replacement)
    return None


def _piece_at(pair: Pair, position: int) -> tuple[Segment, int]:
    """Return the piece that holds a character, and where that piece starts in the text."""
    offset = 0
    for piece in pair.segments:
        if position < offset + len(piece.text):
            return piece, offset
        offset += len(piece.text)
    raise IndexError(position)


def _byte_at(piece: Segment, source: bytes, position: int) -> int:
    """Return the offset of a character of a literal piece."""
    start, end = piece.span
    for character in piece.text[:position]:
        size = len(character.encode())
        if character == "\ufffd":  # It stands for up to three bytes of another encoding.
            size = max(n for n in (1, 2, 3) if len(source[start : min(end, start + n)].decode(errors="replace")) == 1)
        start = min(end, start + size)
    return start
