"""The step `changes`: queues commits that edited or pasted code and removed a word that its description uses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from tcid.core.changes import find_changed_indices
from tcid.core.lines import decode
from tcid.core.records import Pair
from tcid.languages.source_filter import is_own_source, read_pairs_or_empty
from tcid.project import git
from tcid.text.terms import NOT, STOP_WORDS, extract_terms

from ..common.hashing import hash_text
from ..common.jsonl import Row
from ..common.languages import Language
from ..common.parallel import run_jobs
from ..common.run_config import RunConfig
from ..corpus.history import SOURCE_PATHSPECS
from ..corpus.repositories import Repository, list_repositories
from ..datasets.labels import PairLocation, load_labels
from .queue import build_row, write_queue

_MAX_COMMITS = 1500
_MAX_FILES = 150
_MAX_FILE_BYTES = 40_000
_MAX_PAIRS_PER_FILE = 2
_MAX_PAIRS_PER_REPOSITORY = 20
_MIN_SIMILARITY = 0.3
_ASSERTION = re.compile(r"\b(?:expect|assert\w*)\s*[.(]")
_NEGATIVE_ASSERTION = re.compile(r"\.not\b|toBeFalsy|assert(?:False|Not)")


class _CodeSummary(NamedTuple):
    terms: frozenset[str]
    assertion_count: int
    negative_assertion_count: int


def find_changes(config: RunConfig, language: Language) -> str:
    """Queue the unlabelled pairs of `language` that a code change may have made wrong, from commits sampled by hash."""
    repositories = list_repositories(config, language)
    rows = chain.from_iterable(run_jobs(config, "Reading changes", _sample_changes, repositories))
    return write_queue(config.work_directory / f"{language}-changes-to-label.jsonl", rows, load_labels(config))


def find_suspect_pairs(path: str, before: bytes, after: bytes) -> Iterator[Pair]:
    """Yield each pair of `after` whose description had similar code in `before` that supported it better.

    That code had a term of the description that the new code lacks, or an assertion of the opposite polarity.
    """
    old_pairs, new_pairs = read_pairs_or_empty(path, before), read_pairs_or_empty(path, after)
    by_description = defaultdict[tuple[str, str], list[Pair]](list)
    for pair in old_pairs:
        by_description[pair.kind, pair.text].append(pair)
    for pair in (new_pairs[index] for index in find_changed_indices(after, new_pairs, before, old_pairs)):
        if candidates := [_summarize_code(before, candidate) for candidate in by_description[pair.kind, pair.text]]:
            new_code = _summarize_code(after, pair)
            similarity, old_code = max(
                ((_compute_similarity(candidate, new_code), candidate) for candidate in candidates),
                key=lambda row: row[0],
            )
            removed_terms = (extract_terms(pair.text) - STOP_WORDS - {NOT}) & (old_code.terms - new_code.terms)
            has_polarity_change = (
                old_code.assertion_count == new_code.assertion_count
                and old_code.negative_assertion_count != new_code.negative_assertion_count
            )
            if similarity >= _MIN_SIMILARITY and (removed_terms or has_polarity_change):
                yield pair


def _summarize_code(source: bytes, pair: Pair) -> _CodeSummary:
    code = decode(source[pair.code.start : pair.code.end])
    return _CodeSummary(extract_terms(code), len(_ASSERTION.findall(code)), len(_NEGATIVE_ASSERTION.findall(code)))


def _compute_similarity(first: _CodeSummary, second: _CodeSummary) -> float:
    return len(first.terms & second.terms) / max(1, len(first.terms | second.terms))


def _sample_changes(config: RunConfig, repository: Repository) -> list[Row]:
    clone = repository.require_clone(config.clones_directory)
    edits = git.log_edits(clone, repository.commit, SOURCE_PATHSPECS[repository.language], _MAX_COMMITS)
    source_edits = [(commit, path) for commit, path in edits if commit != repository.commit and is_own_source(path)]
    sample = sorted(source_edits, key=lambda edit: hash_text(" ".join(edit)))[:_MAX_FILES]
    blobs = git.read_blobs(clone, [f"{commit}{parent}:{path}" for commit, path in sample for parent in ("^", "")])
    rows = (
        build_row(PairLocation(repository.name, commit, path, pair.line, pair.kind), pair, after, "change")
        for (commit, path), before, after in zip(sample, blobs, blobs, strict=True)
        if before and after and len(after) <= _MAX_FILE_BYTES
        for pair in islice(find_suspect_pairs(path, before, after), _MAX_PAIRS_PER_FILE)
    )
    return list(islice(rows, _MAX_PAIRS_PER_REPOSITORY))
