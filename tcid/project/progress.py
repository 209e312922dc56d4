"""Shows a progress bar on a terminal during long runs."""

import sys
import time
from collections.abc import Iterable, Iterator

DELAY_SECONDS = 1.0


def track_progress[Item](items: Iterable[Item], title: str, total: int) -> Iterator[Item]:
    """Yield `items`, of which there are `total`. After `DELAY_SECONDS`, show a bar if standard error is a terminal."""
    iterator, start_time = iter(items), time.monotonic()
    for count, item in enumerate(iterator, start=1):
        yield item
        if time.monotonic() - start_time >= DELAY_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import track

            yield from track(iterator, title, total, completed=count, console=Console(stderr=True), transient=True)
