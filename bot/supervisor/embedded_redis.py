"""The redis-server that `serve` runs without TCID_REDIS_URL. It is persistent, and listens only on a Unix socket."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from redis import Redis, RedisError

from tcid.errors import TcidError

from ..errors import RedisUnreachableError
from ..jobs.queues import connect_redis
from ..settings import StorageSettings
from .child_process import ChildProcess

MAX_SOCKET_PATH_BYTES = 100  # The limit is 104 on macOS and 108 on Linux.


def find_redis_server() -> str:
    """Return the path of the redis-server executable, or raise `TcidError`."""
    if executable := shutil.which("redis-server"):
        return executable
    raise TcidError("redis-server is not on PATH. Install it, or set TCID_REDIS_URL.")


@contextmanager
def run_embedded_redis(data_directory: Path) -> Iterator[tuple[str, ChildProcess]]:
    """Run Redis on the data in `data_directory`. Yield its URL and its process once it responds."""
    executable, directory = find_redis_server(), _get_redis_directory(data_directory)
    with ExitStack() as stack:
        try:
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock_file = stack.enter_context((directory / "lock").open("w"))
            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TcidError(
                f"another tcid-bot, or the redis-server that it started, is using {directory}. "
                "Stop it, or set another TCID_DATA_DIR."
            ) from None
        except OSError as error:
            raise TcidError(f"cannot lock {directory}: {error.strerror}. Set another TCID_DATA_DIR.") from None
        socket_path = directory / "socket"
        if len(bytes(socket_path)) > MAX_SOCKET_PATH_BYTES:
            socket_path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tcid-"))) / "socket"
        options = {
            "--port": "0",
            "--unixsocket": str(socket_path),
            "--unixsocketperm": "700",
            "--dir": str(directory),
            # GitHub never retries a delivery automatically, so a job is on disk before the webhook response.
            "--appendonly": "yes",
            "--appendfsync": "always",
            "--save": "",
            "--loglevel": "warning",
        }
        command = [executable, *(argument for option in options.items() for argument in option)]
        # Redis inherits the lock, so the directory stays locked even if this process is killed.
        server = stack.enter_context(ChildProcess("redis-server", command, pass_fds=[lock_file.fileno()]))
        url = f"unix://{quote(bytes(socket_path))}"
        while not _is_reachable(url):
            if server.poll_exit_code(timeout_seconds=0.02) is not None:
                raise TcidError(f"redis-server could not start on the data in {directory}; see its log above")
        (directory / "address").write_text(url)
        yield url, server


@contextmanager
def open_redis(storage: StorageSettings, *, create: bool = False) -> Iterator[Redis]:
    """Yield a connection to the Redis of `storage`: the shared one, the one that `serve` runs, or a temporary process.

    Without `create`, raise `TcidError` if the data directory has no Redis data.
    """
    directory, url = _get_redis_directory(storage.data_directory), storage.redis_url
    if not (url or create or directory.is_dir()):
        hint = "Set TCID_DATA_DIR or TCID_REDIS_URL to the bot's value."
        raise TcidError(f"{directory.parent} contains no bot data. {hint}")
    if not url and (url_file := directory / "address").is_file() and _is_reachable(url_file.read_text()):
        url = url_file.read_text()
    with ExitStack() as stack:
        try:
            url = url or stack.enter_context(run_embedded_redis(storage.data_directory))[0]
            yield stack.enter_context(connect_redis(url))
        except RedisError as error:
            raise RedisUnreachableError(f"Redis stopped responding: {error}") from None


def _get_redis_directory(data_directory: Path) -> Path:
    return data_directory.expanduser().absolute() / "redis"


def _is_reachable(url: str) -> bool:
    try:
        connect_redis(url).close()
    except RedisUnreachableError:
        return False
    return True
