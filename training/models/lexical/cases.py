"""Yields a repository's mined pairs as the scorer sees them, and the written variants of some."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from tcid.scoring.lexical.case import Case, english_cases
from tcid.scoring.lexical.lexicon import Lexicon
from tcid.text.terms import read_words

from ...common.run_config import RunConfig
from ...corpus.repositories import Repository
from ...datasets.labels import Label, PairLocation, Rewrite
from .corruptions import Corruption
from .mine import load_files


class Mistake(NamedTuple):
    """The terms that are wrong in a description, and those that belong in their place. Both may be unknown."""

    wrong: frozenset[str] = frozenset()
    right: frozenset[str] = frozenset()

    @classmethod
    def of(cls, label: Label) -> Mistake | None:
        """Return what a label holds against its pair, if anything."""
        if label.value != "W":
            return None
        texts = (" ".join(label.removed), " ".join(label.added))
        return cls(*(frozenset(word.term for word in read_words(text, "test")) for text in texts))


def placed_cases(
    config: RunConfig, repository: Repository, lexicon: Lexicon, labels: Mapping[PairLocation, Label]
) -> Iterator[tuple[PairLocation, Case]]:
    """Yield each English pair of the pinned commit, and each labelled one of another."""
    for file in load_files(config, repository):
        for _, case in english_cases(file.readings, lexicon):
            place = PairLocation(repository.name, file.commit, file.path, case.reading.line, case.reading.kind)
            if case.reading.origin and place in labels and labels[place].sampling != "change":
                case = case.with_reading(replace(case.reading, origin=None))
            if file.commit == repository.commit or place in labels:
                yield place, case


def rewritten(case: Case, rewrite: Rewrite) -> Iterator[tuple[Case, Mistake | None]]:
    """Yield the wrong variant of a case, then the true one."""
    wrong = Corruption.of(case.reading, rewrite.wrong.apply(case.reading.text))
    yield case.with_reading(wrong.reading), Mistake(wrong.wrong, wrong.right)
    yield case.with_reading(case.reading.reworded(rewrite.true.apply(case.reading.text))), None
