"""Reads a user's choices and replacement text."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..errors import TcidError, UnsafeEdit


def require_terminal() -> None:
    """Raise `TcidError` unless standard input and output are terminals."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise TcidError("--interactive requires a terminal on standard input and output; in a script, use --fix")


def discard_typed_input() -> None:
    """Drop what was typed during the check, which would otherwise answer a prompt that the user has not seen."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def read_choice(choices: Mapping[str, tuple[str, str]]) -> str:
    """Prompt until the user enters a key of `choices`, whose values are a label and its help. End of input is `q`."""
    prompt = ", ".join(f"[{key}] {label}" for key, (label, _) in choices.items())
    while True:
        try:
            answer = input(f"{prompt}, [?] help: ").strip().lower()
        except EOFError:
            print()
            return "q"
        except UnicodeDecodeError:
            continue
        for key, (label, _) in choices.items():
            if answer in (key, label):
                return key
        print(*(f"{key} - {help_text}" for key, (_, help_text) in choices.items()), sep="\n")


def read_description(initial_text: str) -> str:
    """Return a description on one line, from the user's editor if one is set. An empty result means cancel."""
    if editor := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        return _run_editor(editor, initial_text)
    try:
        return input("New description (empty to cancel): ").strip()
    except EOFError:
        print()
        return ""
    except UnicodeDecodeError:
        raise UnsafeEdit("the input is not in the terminal's encoding") from None


def _run_editor(editor: str, initial_text: str) -> str:
    """Run the command line `editor` on a temporary file. Repository text is only ever that file's content."""
    with tempfile.TemporaryDirectory(prefix="tcid-") as directory:
        path = Path(directory, "description.txt")
        path.write_text(f"{initial_text}\n", "utf-8", errors="replace")
        quoted_path = f'"{path}"' if os.name == "nt" else shlex.quote(str(path))
        # As in git, the variable is a shell command, such as `code --wait`.
        if exit_code := subprocess.run(f"{editor} {quoted_path}", shell=True, check=False).returncode:
            raise UnsafeEdit(f"the editor in VISUAL or EDITOR exited with {exit_code}")
        text = path.read_text("utf-8-sig", errors="replace").removesuffix("\n") if path.exists() else ""
    return text if text == initial_text else " ".join(filter(None, map(str.strip, text.split("\n"))))
