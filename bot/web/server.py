"""Run the webhook application under gunicorn."""

import logging
import socket
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from tcid.errors import TcidError

from ..jobs.queues import connect_redis
from ..settings import BotSettings
from .app import create_app

log = logging.getLogger(__name__)


class _GunicornApplication(BaseApplication):  # type: ignore[misc]  # gunicorn has no type annotations.
    def __init__(self, app: Flask, **options: Any) -> None:
        self._app = app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app


def run_server(settings: BotSettings, redis_url: str, host: str, port: int) -> None:
    """Serve webhooks on `host` and `port` until a signal stops the process."""
    app = create_app(settings.webhook_secrets, connect_redis(redis_url), settings.allowed_accounts)
    is_ipv6 = ":" in host
    url_host = f"[{host}]" if is_ipv6 else host
    # Bound here, because gunicorn retries a busy port for several seconds and gives no hint.
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
    except OSError as error:
        raise TcidError(
            f"cannot listen on {url_host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
    log.info("listening on http://%s:%d/webhook", url_host, listener.getsockname()[1])
    _GunicornApplication(
        app,
        bind=f"fd://{listener.detach()}",
        workers=1,
        threads=8,
        logconfig_dict={
            "root": {},
            "loggers": {
                "gunicorn.error": {"level": "WARNING", "propagate": True},
                "gunicorn.access": {"level": "WARNING"},
            },
        },
        control_socket_disable=True,
    ).run()
