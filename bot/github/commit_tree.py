"""Read a commit's files by path.

The contents API is unsuitable: it follows symbolic links, and its response format changes above 1 MB.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property, lru_cache

from github import GithubException, UnknownObjectException

from tcid.errors import SkippedFile
from tcid.languages.source_filter import validate_file_size

from ..errors import RepositoryTooLargeError
from .archives import MAX_BLOB_REQUESTS, read_archive_files
from .repository import RepositoryClient
from .types import TreeEntry

_DIRECTORY_MODE = "040000"
_NON_FILE_MODES = {_DIRECTORY_MODE: "directory", "120000": "symbolic link", "160000": "submodule"}
_BLOB_CACHE_SIZE = 32


class CommitTree:
    """The files of one commit. One request lists them all, unless GitHub truncates the listing."""

    def __init__(self, client: RepositoryClient, commit: str) -> None:
        self._client = client
        self.commit = commit
        self._list_directory = cache(lambda sha: client.fetch_tree(sha, recursive=False)[0])
        self._fetch_blob = lru_cache(_BLOB_CACHE_SIZE)(client.fetch_blob)
        self._preloaded_blobs: dict[str, bytes] = {}

    @cached_property
    def _listing(self) -> tuple[dict[str, TreeEntry], bool]:
        return self._client.fetch_tree(self.commit, recursive=True)

    @cached_property
    def files(self) -> dict[str, TreeEntry]:
        """The regular files by path. Incomplete if GitHub truncates the listing."""
        return {path: entry for path, entry in self._listing[0].items() if entry.mode not in _NON_FILE_MODES}

    def list_all_files(self) -> dict[str, TreeEntry]:
        """Return the regular files by path, or raise `RepositoryTooLargeError` if the listing is truncated."""
        if not self._listing[1]:
            raise RepositoryTooLargeError(
                f"commit {self.commit[:10]} has more files than GitHub lists; check it with `tcid check`"
            )
        return self.files

    def may_contain(self, path: str) -> bool:
        """Return whether `path` is a listed file or the listing is truncated. This sends no request per path."""
        return path in self.files or not self._listing[1]

    def find_entry(self, path: str) -> TreeEntry | None:
        """Return the entry at `path`, or None if there is none."""
        entries, is_complete = self._listing
        if is_complete or path in entries:
            return entries.get(path)
        # GitHub truncates the listing of a very large tree, so resolve the path one directory at a time.
        entry: TreeEntry | None = TreeEntry(_DIRECTORY_MODE, self.commit, 0)
        for name in path.split("/"):
            entry = self._list_directory(entry.sha).get(name) if entry and entry.mode == _DIRECTORY_MODE else None
        return entry

    def get_file_entry(self, path: str) -> TreeEntry:
        """Return the entry at `path`. Raise `SkippedFile` unless it is a regular file within the size limit."""
        entry = self.find_entry(path)
        if entry is None:
            raise SkippedFile("the file is not in the commit")
        if entry.mode in _NON_FILE_MODES:
            raise SkippedFile(f"the path is a {_NON_FILE_MODES[entry.mode]}")
        validate_file_size(entry.size)
        return entry

    def read_file(self, path: str) -> bytes:
        """Return the content of `path`. Raise `SkippedFile` as `get_file_entry` does, before any download."""
        sha = self.get_file_entry(path).sha
        return self._preloaded_blobs[sha] if sha in self._preloaded_blobs else self._fetch_blob(sha)

    def read_file_if_exists(self, path: str) -> bytes | None:
        """Return the content of `path`, or None if it does not exist."""
        if "/" in path and (parent := self.find_entry(path.rpartition("/")[0])) and parent.mode != _DIRECTORY_MODE:
            raise SkippedFile("the parent path is a symbolic link, or not a directory")
        return self.read_file(path) if self.find_entry(path) else None

    def preload_files(self, paths: Iterable[str]) -> None:
        """Load `paths` into memory from the archive, if there are more than `MAX_BLOB_REQUESTS`."""
        if len(unique_paths := set(paths)) <= MAX_BLOB_REQUESTS:
            return
        with suppress(RepositoryTooLargeError, UnknownObjectException):
            for path, content in read_archive_files(self._client, self.commit, unique_paths):
                # Git attributes can make an archived file differ from its blob, most often in its line endings.
                for variant in {content, content.replace(b"\r\n", b"\n")}:
                    if (entry := self.find_entry(path)) and entry.sha == compute_blob_sha(variant):
                        self._preloaded_blobs[entry.sha] = variant


def list_files_if_exists(client: RepositoryClient, commit: str) -> dict[str, TreeEntry]:
    """Return the regular files of `commit`, or none if a force-push has removed it."""
    try:
        return CommitTree(client, commit).files
    except GithubException as error:
        if error.status in (404, 422):
            return {}
        raise


def compute_blob_sha(content: bytes) -> str:
    """Return the git object id of a blob with `content`."""
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
