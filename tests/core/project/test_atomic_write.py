"""Saving edits while signals, other writers and file metadata interfere."""

import errno
import os
import signal
from pathlib import Path

import pytest

from tcid.editing.editor import Change
from tcid.errors import UnsafeEdit
from tcid.project import atomic_write
from tests.support.git import write_files

CHANGES = {"test": Change(b"old title", b"new longer title"), "snapshots": Change(b"old key", b"key")}
OLD_FILES = {path: change.before for path, change in CHANGES.items()}
NEW_FILES = {path: change.after for path, change in CHANGES.items()}


@pytest.fixture(autouse=True)
def source_files(working_directory):
    write_files(working_directory, {path: content.decode() for path, content in OLD_FILES.items()})


def read_files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def call_after(monkeypatch, function_name, path_name, action):
    """Run `action` when the function `function_name` of the saving module has handled the file `path_name`."""
    original = getattr(atomic_write, function_name)

    def wrapper(path, *arguments):
        result = original(path, *arguments)
        if path.name == path_name:
            action()
        return result

    monkeypatch.setattr(atomic_write, function_name, wrapper)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_between_two_files_is_delivered_after_both(monkeypatch, signal_number):
    call_after(monkeypatch, "_commit_change", "test", lambda: signal.raise_signal(signal_number))
    previous_handler = signal.signal(signal_number, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            atomic_write.save_changes(CHANGES)
    finally:
        signal.signal(signal_number, previous_handler)
    assert read_files() == NEW_FILES


@pytest.mark.parametrize(
    ("function_name", "handled_path", "saved_path"),
    [
        ("_stage_content", "test", "test"),
        ("_stage_content", "snapshots", "test"),
        ("_commit_change", "test", "snapshots"),
    ],
)
def test_concurrent_save_wins(monkeypatch, function_name, handled_path, saved_path):
    call_after(monkeypatch, function_name, handled_path, lambda: Path(saved_path).write_bytes(b"saved"))
    with pytest.raises(UnsafeEdit, match="changed while"):
        atomic_write.save_changes(CHANGES)
    assert read_files() == OLD_FILES | {saved_path: b"saved"}


def test_failure_on_the_second_file_restores_the_first(monkeypatch):
    call_after(monkeypatch, "_commit_change", "test", Path("snapshots").unlink)
    with pytest.raises(UnsafeEdit, match="cannot be written"):
        atomic_write.save_changes(CHANGES)
    assert read_files() == {"test": b"old title"}


@pytest.mark.parametrize("path", CHANGES)
def test_hard_link_is_kept(path):
    os.link(path, "link")
    atomic_write.save_changes(CHANGES)
    assert Path("link").samefile(path)
    assert read_files() == NEW_FILES | {"link": NEW_FILES[path]}


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Python sets extended attributes only on Linux")
def test_extended_attribute_is_kept():
    try:
        os.setxattr("test", "user.origin", b"editor")
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        pytest.skip("the file system has no extended attributes")
    atomic_write.save_changes(CHANGES)
    assert os.getxattr("test", "user.origin") == b"editor"
    assert read_files() == NEW_FILES
