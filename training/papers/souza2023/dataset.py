"""The `embed` step, which cleans the mined corpus and trains its vectors, and the labelled pairs beside it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from random import Random

import numpy as np

from tcid.core.formatting import format_count
from tcid.errors import TcidError

from ...common.languages import Language
from ...common.parallel import run_jobs
from ...corpus.extraction import get_units_path, read_units
from ...corpus.repositories import FileVersion, Repository, list_repositories
from ...corpus.sources import read_sources
from ...datasets.labels import Label, PairLocation, load_labels
from ...datasets.mining import mine_corpus
from ...evaluation.metrics import Mask
from ..config import THESIS_TYPE_IDS, PaperConfig
from ..cross_validation import THESIS
from ..datasets import read_thesis
from .embeddings import Vectors, train_vectors
from .preprocessing import TextPair, is_english

Corpus = dict[PairLocation, TextPair]

HELD_OUT_FOLD = 0
"""The fold whose repositories give labelled pairs and no weak ones. The thesis kept a quarter apart too."""
_LABELS_PER_CLASS = 150
"""As in the thesis's Java sample."""


def embed_corpus(config: PaperConfig, language: Language) -> str:
    """Store the English pairs of the weak corpus, their two embeddings, and the held-out labelled pairs."""
    if not config.artifacts.has_result("embed", language):
        repositories = [
            repository for repository in list_repositories(config, language) if repository.fold != HELD_OUT_FOLD
        ]
        # The lexical model's `mine` stores no text.
        paths = (get_units_path(config, repository) for repository in repositories)
        if config.experiment.network == "ours" or not all(path.is_file() for path in paths):
            mine_corpus(config, language)
        # The limit is twice an equal share, since small repositories have fewer pairs.
        job = partial(_list_english_pairs, limit=2 * config.experiment.pairs // max(1, len(repositories)) + 1)
        interleaved = filter(None, chain.from_iterable(zip_longest(*run_jobs(config, "Cleaning", job, repositories))))
        if not (corpus := dict(islice(interleaved, config.experiment.pairs))):
            raise TcidError(f"the {language} corpus has no English pair outside its held-out fold; add repositories")
        train_vectors(
            (pair.text for pair in corpus.values()), _get_vectors_path(config, language, "text"), config.job_count
        )
        train_vectors(
            (pair.code for pair in corpus.values()), _get_vectors_path(config, language, "code"), config.job_count
        )
        held_out = [
            repository for repository in list_repositories(config, language) if repository.fold == HELD_OUT_FOLD
        ]
        labelled = run_jobs(
            config, "Reading labels", partial(_list_labelled_pairs, labels=load_labels(config)), held_out
        )
        config.artifacts.save("embed", f"{language} labelled", dict(chain.from_iterable(labelled)))
        config.artifacts.save("embed", language, corpus)
    return describe_corpus(config, language)


def describe_corpus(config: PaperConfig, language: Language) -> str:
    """Return a phrase with the size of the weak corpus of `language`."""
    corpus = load_corpus(config, language)
    return (
        f"{format_count(len(corpus), 'English pair')} from {len({location.repo for location in corpus})} repositories"
    )


def load_corpus(config: PaperConfig, language: Language) -> Corpus:
    """Return the pairs of `language` from which weak labels are generated."""
    corpus: Corpus = config.artifacts.load("embed", language)
    return corpus


def load_vectors(config: PaperConfig, language: Language, side: str) -> Vectors:
    """Return the embedding of `side`, which is `text` or `code`."""
    if not (path := _get_vectors_path(config, language, side)).is_file():
        raise TcidError(f"{path} is missing; run `tcid-train embed` first")
    return Vectors(path)


def load_labelled(config: PaperConfig, language: Language) -> tuple[list[TextPair], Mask]:
    """Return pairs and which are inconsistent: the thesis's where the run has them, else a balanced sample of ours."""
    if language == "jest" and config.experiment.papers:
        published = read_thesis(config.experiment.papers)
        pairs = [TextPair.from_texts(pair.context, pair.title, pair.body) for pair in published]
        return pairs, np.array([pair.inconsistent for pair in published])
    labelled: dict[TextPair, bool] = config.artifacts.load("embed", f"{language} labelled")
    classes = [[pair for pair, is_wrong in labelled.items() if is_wrong == expected] for expected in (True, False)]
    if (class_size := min(_LABELS_PER_CLASS, *map(len, classes))) < THESIS.folds:
        raise TcidError(
            f"the held-out {language} repositories have {len(classes[0])} pairs labelled W and {len(classes[1])} "
            f"labelled C; cross-validation needs {THESIS.folds} of each, so add repositories or labels"
        )
    random = Random(config.seed)
    return [pair for members in classes for pair in random.sample(members, class_size)], np.arange(
        2 * class_size
    ) < class_size


def _get_vectors_path(config: PaperConfig, language: Language, side: str) -> Path:
    return config.work_directory / "embed" / f"{language}-{side}.bin"


def _read_text_pairs(
    config: PaperConfig, repository: Repository, versions: Sequence[FileVersion]
) -> Iterator[tuple[PairLocation, TextPair]]:
    for (commit, path), source, pairs in read_sources(config, repository, versions, THESIS_TYPE_IDS):
        for pair in pairs:
            yield PairLocation(repository.name, commit, path, pair.line, pair.kind), TextPair.from_pair(pair, source)


def _list_english_pairs(config: PaperConfig, repository: Repository, limit: int) -> list[tuple[PairLocation, TextPair]]:
    units = read_units(get_units_path(config, repository))
    versions = list(dict.fromkeys((unit.commit, unit.path) for unit in units if unit.commit == repository.commit))
    text_pairs = _read_text_pairs(config, repository, versions)
    return list(
        islice(((location, pair) for location, pair in text_pairs if pair.title and is_english(pair.text)), limit)
    )


def _list_labelled_pairs(
    config: PaperConfig, repository: Repository, labels: Mapping[PairLocation, Label]
) -> list[tuple[TextPair, bool]]:
    """Read only the pinned commit: the two sides of a fix would put the same code in different folds."""
    is_wrong_by_location = {
        location: label.value == "W"
        for location, label in labels.items()
        if (location.repo, location.commit) == (repository.name, repository.commit) and label.value in ("W", "C")
    }
    text_pairs = _read_text_pairs(
        config, repository, sorted({(location.commit, location.path) for location in is_wrong_by_location})
    )
    return [(pair, is_wrong_by_location[location]) for location, pair in text_pairs if location in is_wrong_by_location]
