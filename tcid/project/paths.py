"""Converts paths to the form that a code host uses: relative to the repository root."""

import os
from pathlib import Path

from .git import find_work_tree


def find_repository_root(path: str) -> Path | None:
    """Return the root of the repository that contains `path`, or None."""
    file = Path(os.path.abspath(path))  # noqa: PTH100 (it follows no link, and `Path.absolute` keeps `..`)
    # The current directory's repository takes priority, so that a submodule's files keep the submodule's prefix.
    # Without git, `actions/checkout` unpacks an archive into the workspace, and there is no work tree.
    workspace = os.environ.get("GITHUB_WORKSPACE")
    roots = find_work_tree(Path.cwd()), find_work_tree(file.parent), Path(workspace).resolve() if workspace else None
    return next((root for root in roots if root and file.is_relative_to(root)), None)


def get_repository_path(path: str) -> str:
    """Return `path` relative to its repository root, or unchanged if it is in no repository."""
    root = find_repository_root(path)
    return Path(os.path.relpath(path, root)).as_posix() if root else path
