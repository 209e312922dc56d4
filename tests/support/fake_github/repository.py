"""A bare git repository, with the queries and updates that GitHub's API needs."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..git import run_git
from .openapi import Json

Files = Mapping[str, bytes | PurePosixPath | None]
"""The change to each path: new content, a symbolic link's target, or None to delete it."""

READ_ONLY_COMMANDS = ("cat-file", "diff", "ls-tree", "merge-base")
STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


class Change(NamedTuple):
    """One file of a diff. `old_path` differs from `path` only after a rename."""

    status: str
    old_path: str
    path: str


class Repository:
    """A repository named `owner/name`, stored in `directory`."""

    def __init__(self, name: str, directory: Path, number: int) -> None:
        self.id = number
        self.name = name
        self.directory = directory
        self.archived = False
        self.private = self.deleted = False
        self.installation = 0
        self._cached_outputs: dict[object, bytes] = {}
        self.default_branch = "main"
        self.is_transferred = False
        self.deletes_merged_branches = False
        """GitHub's "Automatically delete head branches" setting."""
        self.rulesets: dict[str, str] = {}
        """By rule type (`creation`, `update` or `deletion`), the pattern of the branches that it restricts."""
        self.previous_tips: dict[str, str | None] = {}
        """By branch, its SHA before the last `commit` or `merge`."""
        directory.mkdir(parents=True)
        self.git("init", "--bare", "--quiet", "--template=")

    def git(self, *arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
        """Run git in this repository without the user's configuration, and return its standard output."""
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_LITERAL_PATHSPECS": "1"}
        command = ["git", f"--git-dir={self.directory}", *arguments]
        if (arguments, stdin) in self._cached_outputs:
            return self._cached_outputs[arguments, stdin]
        output = subprocess.run(
            command, input=stdin, env=environment | variables, capture_output=True, check=True
        ).stdout
        # The output for objects named by SHA is immutable, so it can be cached.
        object_names = [
            argument
            for argument in takewhile("--".__ne__, (*arguments[1:], *stdin.decode("latin-1").split()))
            if argument[0] != "-"
        ]
        is_by_sha = all(re.match(r"blob$|[0-9a-f]{40}", argument) for argument in object_names)
        if arguments[0] in READ_ONLY_COMMANDS and is_by_sha and not output.endswith(b" missing\n"):
            self._cached_outputs[arguments, stdin] = output
        return output

    def add_alternate(self, git_dir: Path) -> None:
        """Make the objects of the repository at `git_dir` readable, without copying or modifying them."""
        (self.directory / "objects/info/alternates").write_bytes(bytes(git_dir / "objects") + b"\n")
        if (git_dir / "shallow").exists():
            shutil.copyfile(git_dir / "shallow", self.directory / "shallow")

    def commit(self, branch: str, files: Files, parent: str | None = None, mode: str = "100644") -> str:
        """Commit `files` on `branch` and return the SHA. With `parent`, create or reset the branch there first."""

        def encode_data(content: bytes) -> bytes:
            return b"data %d\n%s\n" % (len(content), content)

        script = f"commit refs/heads/{branch}\ncommitter Ada <ada@example.com> 0 +0000\n".encode()
        script += encode_data(branch.encode())
        self.previous_tips[branch] = self.resolve(branch)
        if start := self.resolve(parent) if parent else self.previous_tips[branch]:
            script += f"from {start}\n".encode()
        for path, content in files.items():
            if content is None:
                script += f"D {path}\n".encode()
            elif isinstance(content, PurePosixPath):
                script += f"M 120000 inline {path}\n".encode() + encode_data(bytes(content))
            else:
                script += f"M {mode} inline {path}\n".encode() + encode_data(content)
        self.git("fast-import", "--quiet", "--force", stdin=script)
        return self.resolve(branch)

    def merge(self, branch: str, commit: str, *, squash: bool = False) -> None:
        """Merge `commit` into `branch`. Raises `CalledProcessError` on a conflict."""
        self.previous_tips[branch] = self.resolve(branch)
        with tempfile.TemporaryDirectory() as clone:
            run_git(clone, "clone", "--shared", "--branch", branch, self.directory, ".")
            run_git(clone, "merge", "--no-commit", "--squash" if squash else "--no-ff", commit)
            run_git(clone, "commit", "--message", "Merge")
            run_git(clone, "push")

    def list_branches(self) -> dict[str, str]:
        """Return the SHA of each branch, by name."""
        rows = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").decode()
        return dict(row.split() for row in rows.splitlines())

    def is_restricted(self, rule_type: str, branch: str) -> bool:
        """Return whether a ruleset forbids this kind of change to `branch`."""
        return fnmatchcase(branch, self.rulesets.get(rule_type, ""))

    def read(self, revision: str, path: str) -> bytes:
        return self.git("cat-file", "blob", f"{revision}:{path}")

    def describe_commit(self, sha: str) -> Json:
        output = self.git("show", "--no-patch", "--format=%H%n%T%n%P%n%an%n%ae%n%cn%n%ce%n%B", sha).decode()
        sha, tree, parents, *identities, message = output.split("\n", 7)
        author, committer = ({"name": name, "email": email} for name, email in (identities[:2], identities[2:]))
        description = {"sha": sha, "tree": {"sha": tree}, "author": author, "committer": committer}
        return description | {"parents": [{"sha": parent} for parent in parents.split()], "message": message.strip()}

    def resolve(self, revision: str) -> str | None:
        """Return the SHA of `revision`, or None if it does not exist."""
        # Reading a loose ref saves a subprocess on the most frequent call.
        with suppress(OSError):
            return (self.directory / "refs/heads" / revision.removeprefix("refs/heads/")).read_text().strip()
        fields = self.git("cat-file", "--batch-check=%(objectname)", stdin=f"{revision}\n".encode()).split()
        return fields[0].decode() if len(fields) == 1 else None

    def find_merge_base(self, base: str, head: str) -> str:
        return self.git("merge-base", base, head).decode().strip()

    def list_commits(self, base: str, head: str) -> list[str]:
        """Return the commits that `head` has and `base` lacks, oldest first."""
        return self.git("rev-list", "--reverse", head, f"^{base}").decode().split()

    def list_changes(self, old: str, new: str) -> list[Change]:
        output = self.git("diff", "--name-status", "-z", "-M", old, new)
        fields = iter(output.decode(errors="replace").split("\0")[:-1])
        changes = []
        for status_code in fields:
            status, old_path = STATUSES[status_code[0]], next(fields)
            changes.append(Change(status, old_path, next(fields) if status == "renamed" else old_path))
        return changes

    def describe_change(self, head: str, change: Change) -> Json:
        description = {"filename": change.path, "status": change.status, "sha": self.resolve(f"{head}:{change.path}")}
        return description | ({"previous_filename": change.old_path} if change.status == "renamed" else {})

    def get_hunks(self, old: str, new: str, change: Change) -> str:
        """Return the diff of `change` without its header. It is empty for a binary file or a pure rename."""
        diff = self.git("diff", "-M", old, new, "--", change.old_path, change.path).decode(errors="replace")
        _, start, rest = diff.partition("\n@@ ")
        return (start + rest).strip("\n")

    def list_tree(self, sha: str, recursive: bool) -> list[Json]:
        output = self.git("ls-tree", "-z", "--long", *(["-r", "-t"] if recursive else []), sha)
        entries = []
        for row in output.decode(errors="replace").split("\0")[:-1]:
            details, path = row.split("\t", 1)
            mode, kind, object_sha, size = details.split()
            entry: Json = {"path": path, "mode": mode, "type": kind, "sha": object_sha}
            entries.append(entry | {"size": int(size)} if size.isdigit() else entry)
        return entries
