"""Runs git commands, and parses their output."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import TcidError

_NO_RESULT = 1
"""The exit status of a query that has no result. A fatal error exits with 128."""


class GitError(TcidError):
    """A git command that exited with a non-zero status."""

    def __init__(self, message: str, exit_status: int | None = None) -> None:
        super().__init__(message)
        self.exit_status = exit_status


def run_command(directory: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git with `arguments` in `directory`, and return its standard output. Raises `GitError`."""
    # A repository's own configuration could otherwise name a program for git to start.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(directory), *arguments]
    try:
        process = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    if process.returncode:
        message = process.stderr.decode(errors="replace").strip() or f"exit status {process.returncode}"
        raise GitError(f"git {arguments[0]} failed in {directory}: {message}", process.returncode)
    return process.stdout


def _split_names(output: bytes) -> list[str]:
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def is_work_tree(directory: Path) -> bool:
    """Return whether `directory` is the root of a work tree."""
    return (directory / ".git").exists()


def find_work_tree(directory: Path) -> Path | None:
    """Return the root of the work tree that contains `directory`, or None."""
    return next(filter(is_work_tree, (directory, *directory.parents)), None)


def list_work_tree(root: Path, subdirectory: str, *, include_tracked: bool = True) -> list[str]:
    """Return the paths in `subdirectory` that git does not ignore, relative to `root`."""
    filters = ["--cached", "--others"] if include_tracked else ["--others"]
    return _split_names(
        run_command(root, "ls-files", "-z", *filters, "--exclude-standard", "--", f":(literal){subdirectory}")
    )


def is_ignored(root: Path, path: str) -> bool:
    """Return whether an ignore pattern of the work tree `root` matches `path` itself."""
    try:
        run_command(root, "check-ignore", "--quiet", "--", f"./{path}")
    except TcidError:
        return False
    return True


def is_omitted_by_sparse_checkout(path: Path) -> bool:
    """Return whether the absolute `path` is tracked, but a sparse checkout leaves it out of its work tree."""
    if os.path.lexists(path) or not (root := find_work_tree(path.parent)) or not _has_sparse_patterns(root):
        return False
    pathspec = f":(literal){path.relative_to(root).as_posix()}"
    return run_command(root, "ls-files", "-t", "--", pathspec).startswith(b"S ")


def _has_sparse_patterns(root: Path) -> bool:
    """Does not run git, so that a named file of a full checkout can be checked where git is missing or fails."""
    if (git_directory := root / ".git").is_file():  # A linked work tree, or a submodule.
        git_directory = root / os.fsdecode(git_directory.read_bytes().removeprefix(b"gitdir:").strip())
    return (git_directory / "info" / "sparse-checkout").exists()


def list_sparse_paths(root: Path) -> set[str]:
    """Return the tracked paths that git does not compare with the work tree `root`, as in a sparse checkout."""
    # The tag is `S` for skip-worktree, and lower case for assume-unchanged.
    return {
        line[2:]
        for line in _split_names(run_command(root, "ls-files", "-z", "-v"))
        if line[0] == "S" or line[0].islower()
    }


def find_merge_base(root: Path, ref: str) -> str:
    """Return the merge base of `ref` and HEAD. A fatal error keeps git's own message."""
    if _run_query(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}") is None:
        raise TcidError(f"--base: {ref!r} is not a commit in {root}; fetch it, or check its spelling")
    if (output := _run_query(root, "merge-base", "--end-of-options", ref, "HEAD")) is None:
        hint = "if this is a shallow clone, run `git fetch --unshallow`"
        raise TcidError(f"--base: {ref!r} and HEAD have no commit in common; {hint}")
    return output.decode().strip()


def _run_query(root: Path, *arguments: str) -> bytes | None:
    """Return the output of git with `arguments`, or None if the query has no result."""
    try:
        return run_command(root, *arguments)
    except GitError as error:
        if error.exit_status == _NO_RESULT:
            return None
        raise


def list_changed_paths(root: Path, commit: str, max_bytes: int) -> dict[str, str | None]:
    """Map each path that the work tree adds or changes to its path at `commit`, or to None if it is new.

    A file larger than `max_bytes` is left out of rename detection, which would load both of its versions.
    """
    changes = list(_list_changes(root, "--no-renames", commit, "--"))
    if {"A", "D"} <= {status for status, _, _ in changes}:
        oversized = [new for status, _, new in changes if status == "A" and _get_size(root / new) > max_bytes]
        pathspecs = [f":(exclude,literal){path}" for path in oversized]
        changes = [("A", path, path) for path in oversized]
        changes += _list_changes(root, "--find-renames", commit, "--", ".", *pathspecs)
    old_paths: dict[str, str | None] = dict.fromkeys(list_work_tree(root, ".", include_tracked=False))
    for status, old, new in changes:
        if status != "D" or old in old_paths:  # A file that git no longer tracks may still exist.
            old_paths[new] = None if status == "A" else old
    return old_paths


def _list_changes(root: Path, *arguments: str) -> Iterator[tuple[str, str, str]]:
    """Yield the status letter, the old path and the new path of each entry of `git diff` with `arguments`."""
    fields = iter(_split_names(run_command(root, "diff", "--name-status", "-z", "--no-ext-diff", *arguments)))
    for status in fields:
        old_path = next(fields)
        yield status[0], old_path, next(fields) if status[0] in "RC" else old_path


def _get_size(path: Path) -> int:
    return path.lstat().st_size if path.exists(follow_symlinks=False) else 0


def list_commit_paths(repository: Path, commit: str) -> list[str]:
    """Return the paths of the regular files in `commit`."""
    entries = _split_names(run_command(repository, "ls-tree", "-r", "-z", "--end-of-options", commit))
    return [entry.partition("\t")[2] for entry in entries if entry.startswith("100")]


def log_patches(repository: Path, head: str, globs: Sequence[str], max_count: int) -> Iterator[tuple[str, str, bytes]]:
    """Yield the hash, parent and zero-context diff of the last `max_count` commits of `head` that modify `globs`."""
    format_options = [
        "-p",
        "-U0",
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
        "--dst-prefix=b/",
        "--format=%x00%H %P",
    ]
    parts = re.split(
        rb"(?m)^\0(\w+) (\w+)$",
        run_command(repository, "log", *format_options, *_build_log_filters(head, globs, max_count)),
    )
    for commit, parent, patch in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        yield commit.decode(), parent.decode(), patch


def log_edits(repository: Path, head: str, globs: Sequence[str], max_count: int) -> Iterator[tuple[str, str]]:
    """Yield the commit and path of each modification of `globs`, in the last `max_count` such commits of `head`."""
    format_options = ["--name-only", "-z", "--format=%x01%H"]
    for entry in run_command(repository, "log", *format_options, *_build_log_filters(head, globs, max_count)).split(
        b"\1"
    )[1:]:
        commit, _, paths = entry.partition(b"\0")
        yield from ((commit.decode(), path) for path in _split_names(paths.removeprefix(b"\n")))


def _build_log_filters(head: str, globs: Sequence[str], max_count: int) -> list[str]:
    filters = ["--no-merges", "--no-renames", "--diff-filter=M", f"--max-count={max_count}"]
    return [*filters, "--end-of-options", head, "--", *globs]


def read_small_blobs(repository: Path, names: Sequence[str], max_bytes: int) -> dict[str, bytes]:
    """Return the content of each `COMMIT:PATH` in `names` that exists and has at most `max_bytes`."""
    requests = [os.fsencode(name) for name in names]
    stdin = b"".join(request + b"\0" for request in requests)
    output, offset, small_names = (
        run_command(repository, "cat-file", "--batch-check=%(objectsize)", "-z", stdin=stdin),
        0,
        [],
    )
    for name, request in zip(names, requests, strict=True):
        if output.startswith(missing := request + b" missing\n", offset):
            offset += len(missing)
        else:
            line_end = output.index(b"\n", offset)
            if int(output[offset:line_end]) <= max_bytes:
                small_names.append(name)
            offset = line_end + 1
    blobs = zip(small_names, read_blobs(repository, small_names), strict=True)
    return {name: content for name, content in blobs if content is not None}


def read_blobs(repository: Path, names: Sequence[str]) -> Iterator[bytes | None]:
    """Yield the content of each `COMMIT:PATH` in `names`, or None if `repository` lacks it."""
    requests = [os.fsencode(name) for name in names]
    stdin = b"".join(request + b"\0" for request in requests)
    output, offset = run_command(repository, "cat-file", "--batch", "-z", stdin=stdin), 0
    for request in requests:
        if output.startswith(missing := request + b" missing\n", offset):
            offset += len(missing)
            yield None
        else:
            start = output.index(b"\n", offset) + 1
            offset = start + int(output[offset:start].split()[-1]) + 1
            yield output[start : offset - 1]
