"""Check that a diff holds only descriptions and snapshot keys. It shares no code with the editor that it checks."""

import re
from subprocess import CalledProcessError

from .repository import Repository

_STRING = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"""
_JAVA_COMMENT = re.compile(rb"(%b)|/\*.*?\*/|//[^\n]*" % _STRING, re.DOTALL)
_TEST_TITLE = re.compile(rb"(\b(?:it|test|describe)(?:\.\w+)*\(\s*)(?:%b)" % _STRING, re.DOTALL)
_SNAPSHOT_KEY = re.compile(rb"^exports\[(?:%b)\]" % _STRING, re.DOTALL | re.MULTILINE)


def find_code_changes(repository: Repository, base: str, head: str) -> list[str]:
    """Return the paths in which `head` changes more than descriptions since its merge base with `base`."""
    try:
        merge_base = repository.find_merge_base(base, head)
    except CalledProcessError:  # Unrelated histories: every file is new.
        return [entry["path"] for entry in repository.list_tree(head, recursive=False)]
    return [
        path
        for status, _, path in repository.list_changes(merge_base, head)
        if status != "modified"
        or _remove_descriptions(path, repository.read(merge_base, path))
        != _remove_descriptions(path, repository.read(head, path))
    ]


def _remove_descriptions(path: str, source: bytes) -> list[bytes]:
    if path.endswith(".java"):
        return _JAVA_COMMENT.sub(rb"\1", source).split()
    if path.endswith(".snap"):
        return sorted(map(bytes.strip, _SNAPSHOT_KEY.split(source)))  # Renamed entries may be reordered.
    return [_TEST_TITLE.sub(rb"\1", source)]
