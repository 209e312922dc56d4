"""Section 3.3.1 of the thesis: weak labels, made by giving each real pair a negative with another description."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from random import Random

from sklearn.neighbors import NearestNeighbors

from tcid.errors import TcidError

from ...common.languages import Language
from ...datasets.labels import PairLocation
from ..config import PaperConfig
from .dataset import Corpus, load_corpus, load_vectors
from .embeddings import Vectors
from .preprocessing import TextPair, tokenize_text
from .synthetic_errors import sample_synthetic_negatives

Negatives = Iterator[tuple[PairLocation, TextPair]]
"""The location of a pair that counts as consistent, and its code under a description that counts as inconsistent."""

GENERIC_WORDS = ("work", "success", "test", "filter", "failure", "explodes", "case", "scenario", "screen")
_MAX_GENERIC_SIMILARITY = 0.5
_MAX_ATTEMPTS = 10


def create_negatives(config: PaperConfig, language: Language) -> Corpus:
    """Return the negatives of the run's strategy. Pairs without one are omitted."""
    corpus, random = load_corpus(config, language), Random(config.seed)
    vectors = partial(load_vectors, config, language, "text")
    strategies = {
        "random": lambda: sample_random_negatives(corpus, random),
        "same-file": lambda: sample_same_file_negatives(corpus, random),
        "nearest": lambda: sample_nearest_negatives(corpus, vectors()),
        "generic": lambda: sample_generic_negatives(corpus, vectors(), random),
        "planted": lambda: sample_synthetic_negatives(config, language, corpus),
    }
    negatives = {
        location: negative
        for location, negative in strategies[config.experiment.weak]()
        if _descriptions_differ(corpus[location], negative)
    }
    if len(negatives) < _MAX_ATTEMPTS:
        raise TcidError(
            f"--weak {config.experiment.weak} gives only {len(negatives)} {language} negatives; add repositories"
        )
    return negatives


def sample_random_negatives(corpus: Corpus, random: Random) -> Negatives:
    """Give each pair of `corpus` the description of a random pair with different code."""
    pairs = list(corpus.values())
    for location, pair in corpus.items():
        candidates = (random.choice(pairs) for _ in range(_MAX_ATTEMPTS))
        if other := next(
            (
                candidate
                for candidate in candidates
                if candidate.code != pair.code and _descriptions_differ(candidate, pair)
            ),
            None,
        ):
            yield location, other._replace(code=pair.code)


def sample_same_file_negatives(corpus: Corpus, random: Random) -> Negatives:
    """Give each pair of `corpus` the description of a random pair in the same file."""
    files: dict[tuple[str, str], Corpus] = defaultdict(dict)
    for location, pair in corpus.items():
        files[location.repo, location.path][location] = pair
    return chain.from_iterable(sample_random_negatives(file, random) for file in files.values())


def sample_nearest_negatives(corpus: Corpus, vectors: Vectors) -> Negatives:
    """Give each pair of `corpus` the nearest description by cosine of `vectors`, among those with other tokens."""
    distinct = {_get_description_tokens(pair): pair for pair in corpus.values() if _get_description_tokens(pair)}
    if len(distinct) > 1:
        pairs: Sequence[TextPair] = list(distinct.values())
        search = NearestNeighbors(n_neighbors=1).fit(vectors.embed_texts([pair.text for pair in pairs]))
        nearest = dict(zip(distinct, search.kneighbors(return_distance=False)[:, 0], strict=True))
        for location, pair in corpus.items():
            if tokens := _get_description_tokens(pair):
                yield location, pairs[nearest[tokens]]._replace(code=pair.code)


def sample_generic_negatives(corpus: Corpus, vectors: Vectors, random: Random) -> Negatives:
    """Omit the descriptions in `corpus` that are near a generic word. Half of the negatives are such a word."""
    similarities = vectors.embed_texts([pair.text for pair in corpus.values()]) @ vectors.embed_texts(GENERIC_WORDS).T
    specific_pairs = {
        location: corpus[location]
        for location, row in zip(corpus, similarities, strict=True)
        if row.max() <= _MAX_GENERIC_SIMILARITY
    }
    for location, negative in sample_random_negatives(specific_pairs, random):
        yield location, random.choice((negative, TextPair("", random.choice(GENERIC_WORDS), negative.code)))


def _get_description_tokens(pair: TextPair) -> tuple[str, ...]:
    return tuple(tokenize_text(pair.text))


def _descriptions_differ(first: TextPair, second: TextPair) -> bool:
    """Tell whether the descriptions of `first` and `second` differ without their stop words."""
    return _get_description_tokens(first) != _get_description_tokens(second)
