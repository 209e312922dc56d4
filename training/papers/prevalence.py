"""The thesis's study of how common it is for a commit to change a description alone (its chapter 2)."""

import sys
from collections.abc import Iterator
from itertools import groupby, islice

from tcid.core.formatting import format_count
from tcid.errors import TcidError
from tcid.languages.source_filter import is_own_source, read_pairs_or_empty
from tcid.project import git
from tcid.project.progress import track_progress

from ..common.hashing import hash_text
from ..common.jsonl import Row, write_rows
from ..common.languages import Language
from ..corpus.history import find_reworded_pairs
from ..corpus.repositories import Repository, list_user_or_corpus_repositories
from ..datasets.labels import PairLocation
from ..evaluation.tables import format_proportion
from .config import THESIS_TYPE_IDS, PaperConfig

_HEADER = {"format": "tcid-rewordings", "version": 1}
_PATHSPECS = {"jest": ("*test*.[jt]s", "*test*.[jt]sx", "*spec*.[jt]s", "*spec*.[jt]sx"), "java": ("*.java",)}
_COMMIT_SEARCH_FACTOR = 10
"""The commits to search for each requested one. A file that is named like a test may hold none."""


def measure_prevalence(config: PaperConfig, language: Language, projects: int, commits: int) -> str:
    """Count the description-only changes in the latest `commits` of the user's clones, or of corpus `projects`."""
    repositories = sorted(
        list_user_or_corpus_repositories(config, language),
        key=lambda repository: hash_text(f"{config.seed} {repository.name}"),
    )
    project_count = len(repositories) if any(repository.directory for repository in repositories) else projects
    histories = (_read_history(config, repository, commits) for repository in repositories)
    selected_histories = list(
        track_progress(islice(filter(None, histories), project_count), "Reading histories", project_count)
    )
    if not selected_histories:
        return "no project has enough commits that update a file with descriptions"
    commit_rows = [rows for history in selected_histories for rows in history]
    path = config.work_directory / f"{language}-rewordings.jsonl"
    write_rows(path, [_HEADER, *(row for rows in commit_rows for row in rows)])
    reworded_count = sum(any(row["old"]["text"] != row["new"]["text"] for row in rows) for rows in commit_rows)
    context_name = "describe title" if language == "jest" else "class name"
    text_rate = format_proportion(reworded_count, len(commit_rows))
    context_rate = format_proportion(sum(map(bool, commit_rows)), len(commit_rows))
    return (
        f"in {format_count(len(selected_histories), 'project')}, {text_rate} of commits change only the description"
        f" of some pair; {context_rate} if a {context_name} counts too. They are in {path}"
    )


def _read_history(config: PaperConfig, repository: Repository, commits: int) -> list[list[Row]]:
    """Return the changes of each of the latest `commits`, or none for a corpus repository that has fewer."""
    try:
        history = list(islice(_iterate_updates(config, repository, commits * _COMMIT_SEARCH_FACTOR), commits))
    except TcidError as error:
        print(f"skipped {repository.name}: {error}", file=sys.stderr)
        return []
    return history if repository.directory or len(history) == commits else []


def _iterate_updates(config: PaperConfig, repository: Repository, limit: int) -> Iterator[list[Row]]:
    """Yield the description-only changes, if any, of each commit that updates a file with pairs."""
    clone = repository.require_clone(config.clones_directory)
    edits = git.log_edits(clone, repository.commit, _PATHSPECS[repository.language], limit)
    for commit, group in groupby(edits, key=lambda edit: edit[0]):
        paths = [path for _, path in group if is_own_source(path)]
        blobs = git.read_blobs(clone, [f"{commit}{parent}:{path}" for path in paths for parent in ("^", "")])
        files = [(path, old or b"", new or b"") for path, old, new in zip(paths, blobs, blobs, strict=True)]
        if any(read_pairs_or_empty(path, before, THESIS_TYPE_IDS) for path, before, _ in files):
            yield [
                PairLocation(repository.name, commit, path, new.line, new.kind).to_row()
                | {name: {"context": pair.context, "text": pair.text} for name, pair in (("old", old), ("new", new))}
                for path, before, after in files
                for old, new in find_reworded_pairs(path, before, after, THESIS_TYPE_IDS)
                # A test that only moved into or out of a block has the same description.
                if old.text != new.text or len(old.context) == len(new.context)
            ]
