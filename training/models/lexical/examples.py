"""Packs the network's examples into plain arrays, so that it can be trained where the corpus is not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from random import Random

import numpy as np
from numpy.typing import NDArray

from tcid.errors import TcidError
from tcid.scoring.lexical.case import Case
from tcid.scoring.lexical.encoding import Encoded, encode, read_slots
from tcid.scoring.lexical.readings import Language
from tcid.scoring.lexical.vocabulary import Vocabulary
from tcid.text.terms import NOT

from ...common.run_config import RunConfig
from ...corpus.repositories import Repository, list_repositories
from ...datasets.labels import Label, PairLocation, Rewrite
from .cases import Mistake, placed_cases, rewritten
from .corruptions import Corrupter, Corruption
from .inputs import load_supported_labels, map_repositories
from .lexicons import load_lexicon

Example = tuple[Case, Mistake | None]
Slips = Mapping[str, Mapping[str, int]]

_TRIES = 3
"""How often a mistake is drawn for each pair. About half cannot be made."""
_MOST_ALIKE = 2


@dataclass(frozen=True, slots=True)
class Examples:
    """Encoded pairs with their answers."""

    encoded: Encoded
    wrong: NDArray[np.bool_]
    """By slot of a description: whether the mistake may be there. A right description has none."""
    rivals: NDArray[np.bool_]
    """By slot of an outline: whether it holds the right term. Where that is unknown, none does."""

    @classmethod
    def pack(cls, examples: Sequence[Example], vocabulary: Vocabulary) -> Examples:
        """Encode cases, each with its mistake or None."""
        wrong = np.fromiter(chain.from_iterable(_wrong_slots(*example) for example in examples), bool)
        rivals = np.fromiter(chain.from_iterable(_rival_slots(*example) for example in examples), bool)
        return cls(encode((case for case, _ in examples), vocabulary), wrong, rivals)

    @classmethod
    def join(cls, parts: Sequence[Examples]) -> Examples:
        """Return the examples of all parts, in order."""
        wrong, rivals = np.concatenate([p.wrong for p in parts]), np.concatenate([p.rivals for p in parts])
        return cls(Encoded.join([part.encoded for part in parts]), wrong, rivals)


def plant(config: RunConfig, language: Language, negative_titles: Mapping[PairLocation, str] | None = None) -> str:
    """Keep each repository's weak examples: its unlabelled pairs as right, and corrupted ones as wrong.

    `negative_titles` gives the wrong description for each location, in place of the corruptions.
    """
    repositories, labels = list_repositories(config, language), load_supported_labels(config)
    job = partial(_plant, labels=labels, slips=_slips(labels), twins=negative_titles)
    real, planted = np.sum(list(map_repositories(config, "Planting mistakes", job, repositories)), axis=0)
    if not planted:
        raise TcidError(f"no mistake could be planted in the {language} corpus; it needs more repositories")
    return f"{real:,} real pairs, {planted:,} planted mistakes"


def _slips(labels: Mapping[PairLocation, Label]) -> dict[str, dict[str, int]]:
    """Count, for each term, the repositories in which another was written in its place, if there are several."""
    seen = set()
    for place, label in labels.items():
        if (mistake := Mistake.of(label)) and len(mistake.wrong) == len(mistake.right) == 1:
            seen.add((place.repo, *mistake.right, *mistake.wrong))
    slips: dict[str, dict[str, int]] = defaultdict(dict)
    for (right, wrong), count in Counter(swap[1:] for swap in seen).items():
        if count > 1:
            slips[right][wrong] = count
    return slips


def _plant(
    config: RunConfig,
    repository: Repository,
    labels: Mapping[PairLocation, Label],
    slips: Slips,
    twins: Mapping[PairLocation, str] | None,
) -> tuple[int, int]:
    if config.artifacts.has_result("weak", repository.slug):
        examples, places = config.artifacts.load("weak", repository.slug)
        return len(places), len(examples.encoded) - len(places)
    lexicon = load_lexicon(config, repository.language, repository.fold)
    cases = _varied(found for found in placed_cases(config, repository, lexicon, labels) if found[0] not in labels)
    if twins is None:
        made = list(_corruptions(config, repository, cases, slips))
    else:
        cases = {place: case for place, case in cases.items() if place in twins}
        made = [(place, Corruption.of(case.reading, twins[place])) for place, case in cases.items()]
    planted: list[Example] = [(cases[place].with_reading(c.reading), Mistake(c.wrong, c.right)) for place, c in made]
    examples = Examples.pack([*((case, None) for case in cases.values()), *planted], lexicon.vocabulary)
    config.artifacts.save("weak", repository.slug, (examples, list(cases)))
    return len(cases), len(planted)


def _corruptions(
    config: RunConfig, repository: Repository, cases: Mapping[PairLocation, Case], slips: Slips
) -> Iterator[tuple[PairLocation, Corruption]]:
    corrupter = Corrupter(cases.values(), slips, Random(f"{config.seed} {repository.name}"))
    for place, case in cases.items():
        drawn = {c.reading.text: c for _ in range(_TRIES) if (c := corrupter.corrupt(case))}
        yield from ((place, corruption) for corruption in drawn.values())


def _varied(cases: Iterable[tuple[PairLocation, Case]]) -> dict[PairLocation, Case]:
    """Leave out repeats of one description over one signature, which some projects have by the thousand."""
    seen, kept = Counter[object](), {}
    for place, case in cases:
        key = case.reading.said, case.reading.focus
        seen[key] += 1
        if seen[key] <= _MOST_ALIKE:
            kept[place] = case
    return kept


def load_weak(config: RunConfig, language: Language) -> tuple[Examples, NDArray[np.intp], NDArray[np.intp]]:
    """Return all weak examples, the positions of the real pairs that still have no label, and of all to use."""
    labels, parts, real, planted = load_supported_labels(config), [], [], []
    for repository in list_repositories(config, language):
        examples, places = config.artifacts.load("weak", repository.slug)
        parts.append(examples)
        real += [place not in labels for place in places] + [False] * (len(examples.encoded) - len(places))
        planted += [False] * len(places) + [True] * (len(examples.encoded) - len(places))
    return Examples.join(parts), np.flatnonzero(real), np.flatnonzero(np.logical_or(real, planted))


def pack_known(
    config: RunConfig,
    repository: Repository,
    labels: Mapping[PairLocation, Label],
    rewrites: Mapping[PairLocation, Rewrite],
) -> tuple[Examples, Examples]:
    """Return a repository's labelled pairs, and its written variants."""
    lexicon = load_lexicon(config, repository.language, repository.fold)
    real: list[Example] = []
    written: list[Example] = []
    for place, case in placed_cases(config, repository, lexicon, labels):
        if (label := labels.get(place)) and label.value != "X":
            real.append((case, Mistake.of(label)))
        elif rewrite := rewrites.get(place):
            written += rewritten(case, rewrite)
    return Examples.pack(real, lexicon.vocabulary), Examples.pack(written, lexicon.vocabulary)


def _wrong_slots(case: Case, mistake: Mistake | None) -> list[bool]:
    words = read_slots(case)
    if mistake is None:
        return [False] * (len(words) + 1)
    named = [NOT in mistake.right, *(word.term in mistake.wrong for word in words)]
    return named if any(named) else [True] * len(named)


def _rival_slots(case: Case, mistake: Mistake | None) -> list[bool]:
    right = mistake.right if mistake else frozenset()
    named = list(map(right.__contains__, case.reading.code.outline.terms))
    return [bool(right) and not any(named), *named]
