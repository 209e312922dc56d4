"""A hash for splits and sampling orders."""

import hashlib


def hash_text(text: str) -> int:
    """Return a hash of `text` that is the same on every machine."""
    return int(hashlib.sha1(text.encode(errors="surrogateescape"), usedforsecurity=False).hexdigest(), 16)
