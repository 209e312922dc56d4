"""Log one JSON object per line, or plain text on a terminal. Logs contain no source code or token."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_LOGGER_NAME = "tcid_bot"
_delivery_id: ContextVar[str | None] = ContextVar("delivery_id", default=None)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # A library's message may continue with a traceback, and an exception's text may quote source code.
        message, is_bot_record = record.getMessage(), record.name.startswith(_LOGGER_NAME)
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": record.process,
            "delivery": _delivery_id.get(),
            "message": message if is_bot_record else message.partition("\n")[0],
            "error": record.exc_info[0].__name__ if record.exc_info and record.exc_info[0] else None,
        }
        set_fields = {name: value for name, value in fields.items() if value is not None}
        return " ".join(map(str, set_fields.values())) if sys.stderr.isatty() else json.dumps(set_fields)


@contextmanager
def bind_delivery_id(delivery_id: str) -> Iterator[None]:
    """Add `delivery_id` to every record that is logged in the `with` block."""
    with _delivery_id.set(delivery_id):
        yield


def configure_logging() -> None:
    """Send logs to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    # The root logger stays at WARNING: at lower levels PyGithub logs whole responses, including source code.
    logging.basicConfig(handlers=[handler])
    logging.getLogger(_LOGGER_NAME).setLevel(logging.INFO)
