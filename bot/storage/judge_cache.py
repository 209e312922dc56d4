"""Cache the judge's responses in Redis. They quote source code, so each is encrypted with a key from its request."""

import base64
import hashlib
from contextlib import suppress
from typing import Any

from cryptography.fernet import Fernet, InvalidToken

_TTL_SECONDS = 14 * 24 * 3600


class EncryptedCache:
    """A cache in the Redis hash `key`. Decrypting a response requires its request, which contains the source code."""

    def __init__(self, redis: Any, key: str) -> None:
        self._redis, self._key = redis, key

    def get(self, request: bytes, /) -> str | None:
        """Return the cached response to `request`, if there is one."""
        field, cipher = _derive_field_and_cipher(request)
        with suppress(InvalidToken):
            return cipher.decrypt(self._redis.hget(self._key, field) or b"").decode()
        return None

    def put(self, request: bytes, response: str, /) -> None:
        """Cache `response` for `request`, and reset the TTL of the hash."""
        field, cipher = _derive_field_and_cipher(request)
        ciphertext = cipher.encrypt(response.encode())
        self._redis.pipeline().hset(self._key, field, ciphertext).expire(self._key, _TTL_SECONDS).execute()


def _derive_field_and_cipher(request: bytes) -> tuple[str, Fernet]:
    digest = hashlib.sha512(request).digest()
    return digest[:16].hex(), Fernet(base64.urlsafe_b64encode(digest[32:]))
