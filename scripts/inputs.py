"""The files that the benchmarks read: those of real repositories at pinned commits."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from tcid.errors import TcidError
from tcid.languages.source_filter import is_own_source
from tcid.project import git
from tcid_training.corpus.repositories import Repository

Files = Mapping[str, bytes]

VUE = Repository("vuejs/core", "jest", "e2bede96134f757aad5c5b33ac9be055022dbfc8")
JODA = Repository("JodaOrg/joda-time", "java", "7088d772689b751d3e182833970290d05311bf35")
HELD_OUT_REPOSITORIES = (
    Repository("jaegertracing/jaeger-ui", "jest", "c321fb32bbca0bdce9e8c2d40afb35abbf54c12b"),
    Repository("react-hook-form/react-hook-form", "jest", "d29f3ee09cc24aa29da6127e7657106fb06c76f5"),
    Repository("apache/commons-compress", "java", "6862beae76a90e09e182f975a538ea9b2723e2b9"),
    Repository("dyn4j/dyn4j", "java", "bcf942adaa9bfd32a1abd043cbc9021ab158d0ad"),
)
"""From the `dev` split. Do not profile on them."""
SINGLE_FILE_PATHS = {VUE: "packages/reactivity/__tests__/ref.spec.ts", JODA: "src/main/java/org/joda/time/Days.java"}
_TEST_PATH_PATTERN = re.compile(r"(?:/__tests__/.*|\.(?:test|spec))\.[cm]?[jt]sx?$")


def ensure_clone(repository: Repository) -> Path:
    """Return the clone of `repository` in `$TCID_REPOS`, or else fetch its pinned commit into `.tools/`."""
    try:
        return repository.require_clone(Path(os.environ.get("TCID_REPOS", "build/repos")).resolve())
    except TcidError:
        clone = Path(__file__).parents[1] / ".tools/repos" / repository.slug
    clone.mkdir(parents=True, exist_ok=True)
    git.run_command(clone, "init", "--quiet", "--bare")
    if next(git.read_blobs(clone, [repository.commit])) is None:
        git.run_command(
            clone, "fetch", "--quiet", "--depth=1", f"https://github.com/{repository.name}", repository.commit
        )
    return clone


def read_source_files(repository: Repository) -> Files:
    """Return the Java files of `repository`, or the files that match Jest's default test patterns."""
    clone, is_java = ensure_clone(repository), repository.language == "java"
    source_paths = filter(is_own_source, git.list_commit_paths(clone, repository.commit))
    paths = [
        path for path in source_paths if (path.endswith(".java") if is_java else _TEST_PATH_PATTERN.search(f"/{path}"))
    ]
    blobs = git.read_blobs(clone, [f"{repository.commit}:{path}" for path in paths])
    return {path: blob for path, blob in zip(paths, blobs, strict=True) if blob is not None}


def replicate_files(files: Files, copy_count: int) -> Files:
    """Return `copy_count` copies of `files`, each copy in its own directory."""
    return {f"copy{index}/{path}": source for index in range(copy_count) for path, source in files.items()}


def write_files(directory: Path, files: Files) -> Path:
    """Write `files` under `directory`, and return `directory`."""
    for path, source in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(source)
    return directory


def create_repository(directory: Path) -> Path:
    """Initialize a git repository in `directory` with one commit of its files, and return `directory`."""
    for path in directory.rglob("*"):
        os.utime(path, (1e9, 1e9))  # git rehashes every file whose mtime is not older than the index.
    git.run_command(directory, "init", "--quiet")
    git.run_command(directory, "add", "--force", ".")
    settings = ("user.name=tcid", "user.email=tcid@example.com", "commit.gpgsign=false", "maintenance.auto=false")
    git.run_command(
        directory, *(part for setting in settings for part in ("-c", setting)), "commit", "--quiet", "-nm", "Start"
    )
    return directory
