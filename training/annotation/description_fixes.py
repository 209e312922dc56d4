"""The step `history`: queues commits that changed a description and not its code, as they may fix a wrong one."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from tcid.core.lines import decode
from tcid.core.records import Pair
from tcid.errors import TcidError
from tcid.languages.source_filter import is_own_source
from tcid.project import git
from tcid.text.antonyms import get_antonyms
from tcid.text.terms import NOT, PART, STOP_WORDS, extract_terms

from ..common.hashing import hash_text
from ..common.jsonl import Row
from ..common.languages import Language
from ..common.parallel import run_jobs
from ..common.run_config import RunConfig
from ..corpus.history import SOURCE_PATHSPECS, find_reworded_pairs
from ..corpus.repositories import Repository, list_repositories
from ..datasets.labels import PairLocation, load_labels
from .queue import build_row, write_queue

_DESCRIPTION_LINES = {
    "jest": rb"[ \t]*(?:[xf]?(?:it|test)[.(]|/\*\*|\*).*\n",
    "java": rb"[ \t]*(?:/\*\*|\*|///|@DisplayName|(?:@\w+ )?(?:public )?void ).*\n",
}
_FILE_HEADER = re.compile(rb"^\+\+\+ b/(.*?)\t?\n", re.MULTILINE)
_MAX_COMMITS = 12_000
_MAX_CHANGED_TERMS = 4
# A commit that rewords many descriptions is a style change.
_MAX_FILES_PER_COMMIT = 4
_MAX_PAIRS_PER_FILE = 3
_MAX_PAIRS_PER_REPOSITORY = 200


def find_fixes(config: RunConfig, language: Language) -> str:
    """Queue the unlabelled changes in `language` that may be fixes, each with both texts and their code."""
    rows = chain.from_iterable(run_jobs(config, "Reading histories", _list_fixes, list_repositories(config, language)))
    return write_queue(config.work_directory / f"{language}-fixes-to-label.jsonl", rows, load_labels(config))


def _list_fixes(config: RunConfig, repository: Repository) -> list[Row]:
    clone, rows = repository.require_clone(config.clones_directory), dict[tuple[str, str], Row]()
    try:
        files = sorted(_find_reworded_files(config, repository), key=lambda file: hash_text(file[0]))
    except TcidError as error:  # A clone may lack old files, which must not stop the other repositories.
        print(f"skipped {repository.name}: {error}", file=sys.stderr)
        return []
    for commit, parent, path in files:
        before, after = (blob or b"" for blob in git.read_blobs(clone, [f"{parent}:{path}", f"{commit}:{path}"]))
        for old, new in islice(_find_corrected_pairs(path, before, after), _MAX_PAIRS_PER_FILE):
            location = PairLocation(repository.name, parent, path, old.line, old.kind)
            fixed_version = {"commit": commit, "line": new.line, "text": new.text}
            rows.setdefault((old.text, new.text), build_row(location, old, before, "fix") | {"fixed": fixed_version})
        if len(rows) >= _MAX_PAIRS_PER_REPOSITORY:
            break
    return list(rows.values())


def _find_reworded_files(config: RunConfig, repository: Repository) -> Iterator[tuple[str, str, str]]:
    """Yield the commit, parent and path of each diff with a hunk that replaces a few words of a description."""
    line, clone = _DESCRIPTION_LINES[repository.language], repository.require_clone(config.clones_directory)
    hunk_pattern = re.compile(rb"^@@.*\n((?:-%b){1,3})((?:\+%b){1,3})" % (line, line), re.MULTILINE)
    log = git.log_patches(clone, repository.commit, SOURCE_PATHSPECS[repository.language], _MAX_COMMITS)
    for commit, parent, patch in log:
        parts = _FILE_HEADER.split(patch)
        paths = [
            os.fsdecode(path)
            for path, diff in zip(parts[1::2], parts[2::2], strict=True)
            if any(_find_replaced_terms(decode(old), decode(new)) for old, new in hunk_pattern.findall(diff))
        ]
        if len(paths) <= _MAX_FILES_PER_COMMIT:
            yield from ((commit, parent, path) for path in paths if is_own_source(path))


def _find_replaced_terms(old: str, new: str) -> tuple[frozenset[str], frozenset[str]] | None:
    """Return the removed and the added terms, if a few were replaced or a negation was flipped."""
    old_words, new_words = (Counter(PART.findall(text.replace("n't", " not"))) for text in (old, new))
    old_terms, new_terms = (
        extract_terms(" ".join(words)) - STOP_WORDS for words in (old_words - new_words, new_words - old_words)
    )
    removed, added = old_terms - new_terms, new_terms - old_terms
    is_small = max(len(removed), len(added)) <= _MAX_CHANGED_TERMS
    return (removed, added) if is_small and ((removed and added) or NOT in removed | added) else None


def _find_corrected_pairs(path: str, before: bytes, after: bytes) -> Iterator[tuple[Pair, Pair]]:
    """Yield each pair whose code is unchanged in `after`, and whose description gained a code term or was inverted."""
    for old, new in find_reworded_pairs(path, before, after):
        if replaced := _find_replaced_terms(old.text, new.text):
            removed, added = replaced
            code_terms = extract_terms(" ".join([decode(after[new.code.start : new.code.end]), *new.context[-1:]]))
            is_inverted = NOT in removed | added or any(get_antonyms(term) & added for term in removed)
            if is_inverted or (added & code_terms and removed - code_terms):
                yield old, new
