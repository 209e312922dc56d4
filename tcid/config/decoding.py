"""Decodes the files that users edit by hand and merge with git: the settings and the baseline."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from ..errors import ConfigError

CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$", re.MULTILINE)


def decode_text(data: bytes, max_bytes: int) -> str:
    """Return `data` as text with LF line endings. Raises `ConfigError` if it is invalid or exceeds `max_bytes`.

    UTF-16 is accepted because Windows PowerShell's `>` writes it.
    """
    if len(data) > max_bytes:
        raise ConfigError(f"the file is larger than the limit of {max_bytes:,} bytes")
    try:
        text = data.decode("utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError("the file is not UTF-8; save it as UTF-8") from None
    if "\0" in text:
        raise ConfigError("the file is not UTF-8 throughout (PowerShell's >> appends UTF-16); save it as UTF-8")
    return re.sub(r"\r+\n?", "\n", text)


def reject_conflict_markers(text: str, hint: str) -> None:
    """Raise `ConfigError` with `hint` if `text` contains a merge conflict marker."""
    if marker := CONFLICT_MARKER.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise ConfigError(f"line {line} is a merge conflict marker; {hint}")
