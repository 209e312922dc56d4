"""The `tcid-bot` command: arguments, logging and exit codes."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from tcid.errors import TcidError

from ..errors import EXIT_MISCONFIGURED, EXIT_TRANSIENT_ERROR, RedisUnreachableError
from ..logging_config import configure_logging

EXTRA_MODULES = (
    "cryptography",
    "dotenv",
    "flask",
    "github",
    "gunicorn",
    "prometheus_client",
    "redis",
    "requests",
    "rq",
    "yaml",
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, and return the exit code."""
    options = _build_parser().parse_args(argv)
    configure_logging()
    try:
        return _run_command(options)
    except TcidError as error:
        print(f"tcid-bot: {error}", file=sys.stderr)
        return EXIT_TRANSIENT_ERROR if isinstance(error, RedisUnreachableError) else EXIT_MISCONFIGURED


def _run_command(options: argparse.Namespace) -> int:
    if missing_modules := [name for name in EXTRA_MODULES if find_spec(name) is None]:
        raise TcidError(
            f"the [bot] extra is not installed (missing: {', '.join(missing_modules)}). "
            'In a checkout of tcid, run: uv tool install --python 3.14 ".[bot]"'
        )
    # Imported lazily, so that --help works without the extra and the webhook server never loads the model's runtime.
    from ..settings import read_settings, read_storage_settings
    from ..supervisor.service import build_worker_commands, supervise_processes

    if options.command == "setup":
        from .setup import register_app

        data_directory = read_storage_settings(os.environ).data_directory
        register_app(data_directory, options.webhook_url, options.github_url, options.org, options.name, options.port)
        return 0
    if options.command == "doctor":
        from .doctor import run_diagnostics

        return run_diagnostics(os.environ)
    if options.command in ("feedback", "backup", "restore"):
        from ..supervisor.embedded_redis import open_redis
        from .backup import restore_backup, write_backup
        from .feedback import report_feedback

        handler = {"feedback": report_feedback, "backup": write_backup, "restore": restore_backup}[options.command]
        with open_redis(read_storage_settings(os.environ), create=options.command == "restore") as redis:
            handler(redis, options.path)
        return 0
    settings = read_settings(os.environ)
    if options.command == "serve":
        web_command = ["web", "--host", options.host, "--port", str(options.port)]
        return supervise_processes(settings.storage, [*build_worker_commands(options.workers), web_command])
    if (redis_url := settings.storage.redis_url) is None:
        raise TcidError(
            f"`{options.command}` needs TCID_REDIS_URL, the Redis that the webhook server and the workers share. "
            "To run everything on one machine, use `tcid-bot serve`."
        )
    if options.command == "web":
        from ..web.server import run_server

        run_server(settings, redis_url, options.host, options.port)
    elif options.only:
        from ..runner.worker import run_worker

        run_worker(settings, redis_url, options.only, options.supervisor)
    else:
        return supervise_processes(settings.storage, build_worker_commands(1))
    return 0


def _parse_port(text: str) -> int:
    if not 0 <= (port := _parse_integer(text)) <= 65535:
        raise argparse.ArgumentTypeError(f"must be from 0 to 65535, not {port}")
    return port


def _parse_worker_count(text: str) -> int:
    if (worker_count := _parse_integer(text)) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {worker_count}")
    return worker_count


def _parse_integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be an integer, not {text!r}") from None


def _build_parser() -> argparse.ArgumentParser:
    address = argparse.ArgumentParser(add_help=False)
    address.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    address.add_argument("--port", type=_parse_port, default=8000, help="0 selects a free port (default: %(default)s)")
    parser = argparse.ArgumentParser(
        prog="tcid-bot",
        description="A GitHub App that finds test titles and doc comments that contradict their code.",
        epilog="Needs TCID_APP_ID, TCID_PRIVATE_KEY_FILE and TCID_WEBHOOK_SECRET in the environment. "
        "Optional: TCID_GITHUB_API_URL, TCID_REDIS_URL, TCID_DATA_DIR, TCID_MODEL, and for a judge TCID_JUDGE_URL, "
        "TCID_JUDGE_MODEL and TCID_JUDGE_API_KEY.",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser("serve", parents=[address], help="run the webhook server and its workers")
    serve.add_argument(
        "--workers", type=_parse_worker_count, default=1, help="number of review workers (default: %(default)s)"
    )
    commands.add_parser("web", parents=[address], help="run only the webhook server")
    worker = commands.add_parser("worker", help="run only a review worker and a scan worker")
    worker.add_argument("--only", choices=("reviews", "scans"), help="run only the worker for this queue")
    worker.add_argument("--supervisor", type=int, help=argparse.SUPPRESS)
    feedback = commands.add_parser("feedback", help="print the outcomes of the findings, by rule and score")
    feedback.add_argument(
        "--export", dest="path", type=Path, metavar="FILE", help="also write the feedback as labels for tcid-train"
    )
    for name, help_text in (("backup", "write the store to a file"), ("restore", "restore the store from a backup")):
        commands.add_parser(name, help=help_text).add_argument("path", type=Path, metavar="FILE")
    setup = commands.add_parser("setup", help="register the App on GitHub with one click, and save its credentials")
    setup.add_argument("webhook_url", metavar="URL", help="the bot's public URL, such as https://tcid.example.com")
    setup.add_argument("--org", help="the organisation that owns the App (default: you)")
    setup.add_argument("--name", help="the App's name, which must be unique on GitHub; you can change it there")
    setup.add_argument(
        "--github-url",
        default="https://github.com",
        help="https://SUBDOMAIN.ghe.com, or https://HOST for Enterprise Server",
    )
    setup.add_argument("--port", type=_parse_port, default=0, help="port of the local page (default: a free port)")
    commands.add_parser("doctor", help="check the key, permissions, webhook URL, Redis and model")
    return parser
