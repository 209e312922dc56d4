"""Tokenizes mined repositories, and caches the result, which does not depend on any label."""

import hashlib
import pickle
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from compression import zstd

from tcid.scoring import encoding
from tcid.scoring.encoding import Description, Tokenizer
from tcid.scoring.manifest import VOCABULARY_NAME

from ...common.artifacts import require_artifact, write_atomically
from ...common.run_config import RunConfig
from ...corpus.extraction import MinedUnit, get_units_path, read_units
from ...corpus.repositories import Repository
from . import VOCABULARY_DIRECTORY, dataset, replacement_tables
from .dataset import PackedUnit, pack_unit
from .replacement_tables import Substitution, assign_stem_ids, find_confusions


class TokenizedFile(NamedTuple):
    """One version of a file. Its lists are parallel, with one entry for each unit."""

    commit: str
    path: str
    units: list[PackedUnit]
    descriptions: list[list[Description]]
    is_sampled: list[bool]


class TokenizedRepository(NamedTuple):
    """The files of a repository, and the phrases that tell its sampled siblings apart."""

    files: list[TokenizedFile]
    confusions: set[Substitution]


@cache
def load_tokenizer(model_directory: Path = VOCABULARY_DIRECTORY) -> tuple[Tokenizer, list[int]]:
    """Return the tokenizer for the vocabulary in `model_directory`, and the stem id of each word."""
    vocabulary = (model_directory / VOCABULARY_NAME).read_text("utf-8").removesuffix("\n").split("\n")
    return Tokenizer(vocabulary), assign_stem_ids(vocabulary)


def tokenize_units(mined: Sequence[MinedUnit], tokenizer: Tokenizer, stems: Sequence[int]) -> TokenizedRepository:
    """Tokenize the `mined` units of one repository."""
    files, confusions = [], set[Substitution]()
    for (commit, path), group in groupby(mined, key=lambda each: (each.commit, each.path)):
        members = list(group)
        units, is_sampled = (
            [tokenizer.encode_unit(each.unit) for each in members],
            [each.is_sampled for each in members],
        )
        if any(is_sampled):
            confusions |= find_confusions(units, tokenizer.vocabulary, stems)
        descriptions = [each.unit.descriptions for each in members]
        files.append(TokenizedFile(commit, path, list(map(pack_unit, units)), descriptions, is_sampled))
    return TokenizedRepository(files, confusions)


def load_tokenized_repository(config: RunConfig, repository: Repository) -> TokenizedRepository:
    """Return the tokens of the mined `repository`, from the cache unless its units or the encoding changed."""
    units_path = require_artifact(get_units_path(config, repository), "mine")
    key = hashlib.sha256(_hash_encoding() + units_path.read_bytes()).digest()
    cache_path = config.work_directory / "tokens" / f"{repository.slug}.{repository.language}.bin"
    if cache_path.is_file() and (content := cache_path.read_bytes()).startswith(key):
        tokenized: TokenizedRepository = pickle.loads(zstd.decompress(content.removeprefix(key)))
    else:
        tokenized = tokenize_units(read_units(units_path), *load_tokenizer())
        write_atomically(cache_path, key + zstd.compress(pickle.dumps(tokenized)))
    return tokenized


@cache
def _hash_encoding() -> bytes:
    """Return a hash of the vocabulary and of the code that a cached result depends on."""
    paths = VOCABULARY_DIRECTORY / VOCABULARY_NAME, encoding.__file__, dataset.__file__, replacement_tables.__file__
    return hashlib.sha256(b"".join(Path(path).read_bytes() for path in (*paths, __file__))).digest()
