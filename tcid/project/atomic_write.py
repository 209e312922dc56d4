"""Writes changes to disk: a file and its snapshot file together, or neither."""

import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..editing.editor import Change
from ..errors import UnsafeEdit

_TERMINATING_SIGNALS = [member for member in signal.Signals if member.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def save_changes(changes: Mapping[str, Change]) -> None:
    """Apply `changes`, keeping each file's links and metadata. Raise `UnsafeEdit`, with none applied, on failure."""
    if not changes:
        return
    try:
        with _defer_signals(), ExitStack() as cleanup, ExitStack() as rollback:
            staged = [
                (Path(path), change, _stage_content(Path(path), change.after, cleanup))
                for path, change in changes.items()
            ]
            for path, change, temporary_path in staged:
                _commit_change(path, change, temporary_path)
                rollback.callback(_revert_change, path, change)
            rollback.pop_all()
    except OSError as error:
        raise UnsafeEdit(f"the file cannot be written: {error.strerror}") from None


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Deliver terminating signals after the block. A signal mask would leave other threads free to receive them."""
    received: list[int] = []
    try:
        with ExitStack() as handlers:
            for number in _TERMINATING_SIGNALS:
                if signal.getsignal(number) is not None:  # A handler that Python did not install cannot be restored.
                    with suppress(ValueError):  # Only the main thread handles signals.
                        previous_handler = signal.signal(number, lambda number, _: received.append(number))
                        handlers.callback(signal.signal, number, previous_handler)
            yield
    finally:
        for received_number in received:
            signal.raise_signal(received_number)


def _stage_content(path: Path, content: bytes, cleanup: ExitStack) -> Path | None:
    """Write `content` to a temporary file beside `path`. Return None if replacing `path` would lose metadata."""
    status = path.stat()
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise UnsafeEdit("the file or its snapshot file is read-only")
    if status.st_nlink > 1 or sys.platform != "linux":  # Python can list extended attributes only on Linux.
        return None
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".tcid-")
    temporary_path = Path(name)
    cleanup.callback(temporary_path.unlink, missing_ok=True)
    with os.fdopen(descriptor, "wb") as file:
        file.write(content)
    with suppress(PermissionError):
        shutil.chown(temporary_path, status.st_uid, status.st_gid)
    shutil.copymode(path, temporary_path)
    return temporary_path if _read_metadata(temporary_path) == _read_metadata(path) else None


def _read_metadata(path: Path) -> tuple[int, int, int, dict[str, bytes]]:
    """Return the owner, group, mode and extended attributes of `path`. Those include its ACL."""
    status, attributes = path.stat(), {}
    if sys.platform == "linux":
        with suppress(OSError):  # The file system has no extended attributes.
            attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_uid, status.st_gid, status.st_mode, attributes


def _commit_change(path: Path, change: Change, temporary_path: Path | None) -> None:
    """Write `change.after` to `path`. The comparison comes last, so that a concurrent save wins."""
    if path.read_bytes() != change.before:
        raise UnsafeEdit("the file changed while it was being checked")
    if temporary_path:
        temporary_path.replace(path)
    else:
        _overwrite_file(path, change)


def _revert_change(path: Path, change: Change) -> None:
    if path.read_bytes() == change.after:
        _overwrite_file(path, Change(change.after, change.before))


def _overwrite_file(path: Path, change: Change) -> None:
    """Write `change.after` into the existing inode. It grows first, so that a full disk destroys no content."""
    try:
        with path.open("r+b") as file:
            file.seek(len(change.before))
            file.write(change.after[len(change.before) :])
    except OSError:
        os.truncate(path, len(change.before))
        raise
    with path.open("r+b") as file:
        file.write(change.after)
        file.truncate()
