"""Maps a function over a pool of processes."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_MAX_WINDOWS_PROCESSES = 61
_BUFFERED_CHUNKS_PER_PROCESS = 64
"""High enough that one slow item does not idle the other processes, and low enough to bound memory."""

_worker_function: Callable[[Any], Any]
"""Set only in a worker process."""


def reduce_garbage_collection() -> None:
    """Make cyclic garbage collection rare in this process. A check creates almost no reference cycles."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Skips the collections at interpreter shutdown.


def map_in_parallel[Item, Result](
    function: Callable[[Item], Result],
    items: Sequence[Item],
    process_count: int,
    *,
    start_method: str | None = None,
    chunk_size: int = 1,
    preload: Callable[[Sequence[Item]], None] | None = None,
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order, from up to `process_count` processes.

    Each worker receives `function` once, so any state that it holds persists between items.
    If the workers are forked, `preload(items)` runs first in this process, so that they share what it loads.
    """
    if process_count <= 1:
        yield from map(function, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    if sys.platform == "win32":
        process_count = min(process_count, _MAX_WINDOWS_PROCESSES)
    context = get_context(start_method or _select_start_method())
    if preload and context.get_start_method() == "fork":
        preload(items)
    pool = ProcessPoolExecutor(process_count, context, _initialize_worker, (function,))
    buffer_size = _BUFFERED_CHUNKS_PER_PROCESS * process_count
    try:
        with _block_sigint():  # `map` starts the workers, as it submits the first `buffer_size` chunks.
            results = pool.map(_call_worker_function, items, chunksize=chunk_size, buffersize=buffer_size)
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _select_start_method() -> str | None:
    """Return `fork` where it is safe, else None for the default method, with which each worker loads its own model.

    A fork can deadlock if another thread holds a lock, and macOS's system libraries do not support it.
    """
    return "fork" if sys.platform == "linux" and threading.active_count() == 1 else None


def _initialize_worker(function: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C signals the whole process group; the parent handles it.
    gc.freeze()  # The collector would write to each inherited object, and so copy its page.
    reduce_garbage_collection()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _call_worker_function(item: Any) -> Any:
    return _worker_function(item)


def _exit_with_parent() -> None:
    """End this worker when its parent ends. After SIGTERM or SIGKILL, the parent does not shut its pool down."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _block_sigint() -> Iterator[None]:
    """Defer SIGINT. A worker inherits the signal mask, so it cannot be interrupted before its initializer runs."""
    if sys.platform == "win32":
        yield
    else:
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)
