"""`tcid-bot setup`: register the App through GitHub's manifest flow, and save its credentials."""

import hmac
import logging
import os
import re
import secrets
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

from flask import Flask, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from requests import RequestException
from werkzeug.serving import make_server

from tcid.errors import ConfigError, TcidError
from tcid.judge.settings import is_web_address

from ..github.errors import ApiError, describe_error
from ..github.registration import NewApp, exchange_manifest_code
from ..github_urls import get_hosted_urls
from ..settings import ENV_FILE_NAME
from .manifest import build_manifest, redact_url

KEY_FILE_NAME = "app.pem"
FINAL_PAGE_TIMEOUT_SECONDS = 5


def register_app(
    data_directory: Path, webhook_url: str, github_url: str, org: str | None, name: str | None, port: int
) -> None:
    """Serve a local page on `port` until the App is registered and its credentials are in `data_directory`."""
    webhook_url, (site_url, api_url) = normalize_webhook_url(webhook_url), resolve_github_urls(github_url)
    directory = _prepare_directory(data_directory)
    # The first page requires the token too. It would otherwise disclose it to any client that can reach the port.
    state = secrets.token_urlsafe()
    result, final_page_sent = Future[NewApp](), threading.Event()
    flask_app = Flask(__name__, static_folder=None)
    flask_app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]  # Prevents DNS rebinding.

    @flask_app.before_request
    def check_state() -> ResponseReturnValue | None:
        if hmac.compare_digest(request.args.get("state", "").encode(), state.encode()):
            return None
        return _render_page("Invalid setup URL", "Open the complete URL that tcid-bot setup printed."), 403

    @flask_app.get("/")
    def show_form() -> str:
        owner_path = f"/organizations/{quote(org, safe='')}" if org else ""
        return _render_page(
            "Register the tcid App",
            f"GitHub asks you to confirm the name, which must be unique there. The key is then saved in {directory}.",
            manifest=build_manifest(webhook_url, url_for("complete_registration", _external=True), name),
            action=f"{site_url}{owner_path}/settings/apps/new?state={state}",
            owner=f"the organisation {org}" if org else "your own account",
            host=urlsplit(site_url).hostname,
            webhook_url=redact_url(webhook_url),
        )

    @flask_app.get("/registered")
    def complete_registration() -> ResponseReturnValue:
        try:
            app = exchange_manifest_code(api_url, request.args["code"])
        except (ApiError, RequestException) as error:
            hint = "Reload to try again. After an hour, delete the App on GitHub and start again."
            return _render_page("GitHub did not return the key", f"{describe_error(error)}. {hint}"), 502
        try:
            _save_credentials(directory, app)
        except OSError as error:
            message = f"cannot write to {directory}: {error.strerror}. Delete the App on GitHub and run setup again."
            response = Response(_render_page("The key could not be saved", f"tcid-bot {message}"), 500)
            result.set_exception(TcidError(message))
        else:
            text = (
                f"Its key and secret are in {directory}. Start tcid-bot serve, then choose the repositories to review."
            )
            response = Response(_render_page("The App is registered", text, install_url=app.install_url))
            result.set_result(app)
        response.call_on_close(final_page_sent.set)
        return response

    with _run_local_server(flask_app, port) as local_url:
        try:
            print(f"Open this page to register the App: {local_url}/?state={state}", flush=True)
            if sys.stdin.isatty() and sys.stdout.isatty():
                webbrowser.open(f"{local_url}/?state={state}")
            result.exception()
        except KeyboardInterrupt:
            raise TcidError("stopped before the App was registered") from None
        final_page_sent.wait(FINAL_PAGE_TIMEOUT_SECONDS)
    app = result.result()
    print(f"Registered App {app.settings.id}. Saved {directory / KEY_FILE_NAME} and {directory / ENV_FILE_NAME}.")
    print(f"Start `tcid-bot serve`, check it with `tcid-bot doctor`, then install the App: {app.install_url}")


def normalize_webhook_url(url: str) -> str:
    """Return the webhook URL for `url`, which is the bot's base URL or already its webhook URL."""
    if not is_web_address(url):
        raise ConfigError("the URL argument must be the bot's public URL, such as https://tcid.example.com")
    parts = urlsplit(url)
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/webhook") + "/webhook", fragment="").geturl()


def resolve_github_urls(url: str) -> tuple[str, str]:
    """Return the web and API URLs of the GitHub instance that hosts `url`."""
    if not is_web_address(url):
        raise ConfigError("--github-url must be a URL such as https://github.example.com")
    parts = urlsplit(redact_url(url))
    site_url = f"{parts.scheme}://{parts.netloc}"
    return get_hosted_urls(url) or (site_url, f"{site_url}/api/v3")


def _prepare_directory(data_directory: Path) -> Path:
    """Verify that the credentials can be saved in `data_directory`, since GitHub returns them only once."""
    directory = data_directory.expanduser().absolute()
    # systemd, Compose and python-dotenv parse these characters differently.
    if re.search(r"""["'\\$#]""", str(directory)) or not str(directory).isprintable():
        raise ConfigError(f"{ENV_FILE_NAME} cannot hold a path with quotes, \\, $ or #. Set another TCID_DATA_DIR.")
    paths = (directory / KEY_FILE_NAME, directory / ENV_FILE_NAME)
    if existing_paths := [str(path) for path in paths if os.path.lexists(path)]:
        raise ConfigError(
            f"setup would overwrite {' and '.join(existing_paths)}. To register another App, set another TCID_DATA_DIR."
        )
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        raise ConfigError(f"cannot write to {directory}: {error.strerror}. Set another TCID_DATA_DIR.") from None
    return directory


def _save_credentials(directory: Path, app: NewApp) -> None:
    variables = {
        "TCID_APP_ID": app.settings.id,
        "TCID_PRIVATE_KEY_FILE": directory / KEY_FILE_NAME,
        "TCID_WEBHOOK_SECRET": app.webhook_secret,
        "TCID_GITHUB_API_URL": app.settings.api_url,
    }
    env_text = "".join(f"{name}={value}\n" for name, value in variables.items())
    for name, text in ((KEY_FILE_NAME, app.settings.private_key), (ENV_FILE_NAME, env_text)):
        with open(directory / name, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(text)


def _render_page(heading: str, text: str, **context: object) -> str:
    return render_template("setup.html", heading=heading, text=text, **context)


@contextmanager
def _run_local_server(flask_app: Flask, port: int) -> Iterator[str]:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # Its request log would disclose the manifest code.
    # Bound here, because werkzeug exits the process if the port is busy.
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise TcidError(f"cannot listen on 127.0.0.1:{port}: {error.strerror}. Choose another --port.") from None
    with listener:
        server = make_server("127.0.0.1", port, flask_app, threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.shutdown()
