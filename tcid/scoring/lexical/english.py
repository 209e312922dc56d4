"""Tells English descriptions from the rest, which the model cannot judge."""

from collections.abc import Sequence

from .lexicon import Lexicon
from .readings import Reading

_MOST_FOREIGN_WORDS = 0.34
_MOST_FOREIGN_DESCRIPTIONS = 0.5


def are_english(readings: Sequence[Reading], lexicon: Lexicon) -> list[bool]:
    """Judge each description of a file. Where most are foreign, the few that look English count as foreign too."""
    verdicts = [_looks_english(reading, lexicon) for reading in readings]
    mostly_foreign = verdicts.count(False) > _MOST_FOREIGN_DESCRIPTIONS * len(verdicts)
    return [False] * len(verdicts) if mostly_foreign else verdicts


def _looks_english(reading: Reading, lexicon: Lexicon) -> bool:
    """Tell whether most plain words are ones that the corpus's descriptions, or the pair's own code, have."""
    if not (strange := reading.said - lexicon.prose - reading.code.terms):
        return True
    foreign = total = 0
    for word in reading.words:
        if not (word.parts or word.is_identifier_part or word.quoted or word.term.isdigit()):
            # Scripts without spaces put several words in one token.
            size = 1 if word.term.isascii() else max(2, len(word.term) // 2)
            total += size
            if word.term in strange:
                foreign += size
    return foreign <= _MOST_FOREIGN_WORDS * total
