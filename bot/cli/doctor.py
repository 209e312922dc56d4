"""`tcid-bot doctor`: check the bot's dependencies, and print how to fix each failure."""

import os
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

import requests
from redis import RedisError

from tcid.config.settings import Config
from tcid.errors import TcidError
from tcid.linter.checker import Checker
from tcid.scoring.loader import load_scorer

from ..errors import RedisUnreachableError
from ..github.errors import ApiError, describe_error
from ..github.registration import Registration, fetch_registration, fetch_webhook_config
from ..jobs.queues import connect_redis
from ..settings import BotSettings, StorageSettings, read_settings, read_storage_settings
from ..supervisor.embedded_redis import find_redis_server
from ..web.app import compute_signature
from .manifest import load_manifest_template, redact_url

_PING_TIMEOUT_SECONDS = 10  # GitHub's webhook timeout.
_PERMISSION_LEVELS = (None, "read", "write", "admin")
_SAMPLE_SOURCES = {
    "sample.test.js": b"it('returns true for an empty list', () => { expect(isEmpty([])).toBe(false); });",
    "Sample.java": b"class Sample { /** Returns the maximum size. */ int getMinimumSize() { return minimumSize; } }",
}


def run_diagnostics(environment: Mapping[str, str]) -> int:
    """Print a line for each check of the settings in `environment`, and return 0 if all passed, else 1."""
    prerequisites = _Prerequisites(environment)
    checks: dict[str, Callable[[], str]] = {
        "settings": prerequisites.check_settings,
        "key": prerequisites.check_key,
        "permissions": lambda: _check_permissions(prerequisites.get_registration()),
        "events": lambda: _check_events(prerequisites.get_registration()),
        "webhook": lambda: _check_webhook(prerequisites.get_verified_settings()),
        "redis": lambda: _check_redis(prerequisites.get_storage_settings()),
        "model": lambda: _check_model(prerequisites.get_model_directory()),
    }
    results = [_run_check(name, check) for name, check in checks.items()]
    return 0 if all(results) else 1


class _CheckSkipped(Exception):
    """A check depends on the failed check that the argument names."""


def _run_check(name: str, check: Callable[[], str]) -> bool:
    try:
        status, text = "ok", check()
    except _CheckSkipped as failed_check:
        status, text = "skip", f"fix the {failed_check} first"
    except TcidError as error:
        status, text = "FAIL", str(error)
    except (ApiError, requests.RequestException) as error:
        status = "FAIL"
        text = f"{describe_error(error)}. Check TCID_GITHUB_API_URL, HTTPS_PROXY and REQUESTS_CA_BUNDLE, or try later."
    except OSError as error:
        status, text = "FAIL", f"{error.strerror}. Check the paths in the settings, and run doctor as the bot's user."
    print(f"{status:<5}{name:<12} {' '.join(text.split())}", flush=True)
    return status == "ok"


class _Prerequisites:
    """The two checks that the others depend on, and their results."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._settings: BotSettings | None = None
        self._registration: Registration | None = None

    def check_settings(self) -> str:
        self._settings = read_settings(self._environment)
        return f"App {self._settings.app.id} at {redact_url(self._settings.app.api_url)}"

    def check_key(self) -> str:
        try:
            self._registration = fetch_registration(self.get_settings().app)
        except ApiError as error:
            if error.status not in (401, 404):
                raise
            raise TcidError(
                f"{describe_error(error)}. Check TCID_APP_ID, TCID_GITHUB_API_URL and this machine's clock, "
                "or generate a private key on the App's settings page and name it in TCID_PRIVATE_KEY_FILE."
            ) from None
        except KeyError, TypeError, ValueError:
            raise TcidError(
                "the response to GET /app is not from the GitHub API. Set TCID_GITHUB_API_URL to https://HOST/api/v3."
            ) from None
        return f"GitHub accepts the private key for {self._registration.slug}"

    def get_settings(self) -> BotSettings:
        if self._settings is None:
            raise _CheckSkipped("settings")
        return self._settings

    def get_registration(self) -> Registration:
        if self._registration is None:
            raise _CheckSkipped("key" if self._settings else "settings")
        return self._registration

    def get_verified_settings(self) -> BotSettings:
        self.get_registration()
        return self.get_settings()

    def get_storage_settings(self) -> StorageSettings:
        return self._settings.storage if self._settings else read_storage_settings(self._environment)

    def get_model_directory(self) -> Path | None:
        if self._settings:
            return self._settings.model_directory
        return Path(value).expanduser() if (value := self._environment.get("TCID_MODEL")) else None


def _check_permissions(registration: Registration) -> str:
    required_permissions: dict[str, str] = load_manifest_template()["default_permissions"]
    if missing_permissions := {
        name: level
        for name, level in required_permissions.items()
        if registration.permissions.get(name) not in _PERMISSION_LEVELS[_PERMISSION_LEVELS.index(level) :]
    }:
        raise TcidError(
            f'the App lacks {_format_permissions(missing_permissions)}. Grant that under "Permissions & events" '
            "on its settings page, then accept the change in each installation."
        )
    return _format_permissions(required_permissions)


def _format_permissions(permissions: Mapping[str, str]) -> str:
    return ", ".join(f"{name}: {level}" for name, level in permissions.items())


def _check_events(registration: Registration) -> str:
    required_events: list[str] = load_manifest_template()["default_events"]
    if missing_events := [event for event in required_events if event not in registration.events]:
        raise TcidError(
            f"the App does not receive {', '.join(missing_events)}. "
            'Subscribe under "Permissions & events" on its settings page.'
        )
    return ", ".join(required_events)


def _check_webhook(settings: BotSettings) -> str:
    if (webhook := fetch_webhook_config(settings.app)) is None:
        raise TcidError("the App has no webhook. On its settings page, make it active, at https://YOUR-HOST/webhook.")
    if not webhook.has_secret:
        raise TcidError("GitHub does not sign the App's events. Enter TCID_WEBHOOK_SECRET on the App's settings page.")
    display_url = redact_url(webhook.url)
    try:
        response = _send_ping(webhook.url, settings.webhook_secrets[0])
    except requests.exceptions.SSLError:
        raise TcidError(
            f"the TLS handshake with {display_url} failed. "
            "Renew its certificate, or name a private CA in REQUESTS_CA_BUNDLE."
        ) from None
    except requests.RequestException as error:
        raise TcidError(
            f"{display_url} cannot be reached from here ({type(error).__name__}). Start `tcid-bot serve` and route "
            "that URL to it, or correct the URL on the App's settings page."
        ) from None
    if response.status_code == 401:
        raise TcidError(
            f"{display_url} rejected a signed ping with HTTP 401. Restart the bot with this TCID_WEBHOOK_SECRET, "
            "which must be the one on the App's settings page, and disable any authentication in a proxy."
        )
    if response.status_code != 200 or '"queued"' not in response.text:
        raise TcidError(
            f"{display_url} returned HTTP {response.status_code}, and not the bot's response. Start `tcid-bot serve` "
            "and route that URL to its /webhook with no redirect, or correct the URL on the App's settings page."
        )
    return f"{display_url} accepted a signed ping"


def _send_ping(url: str, secret: str) -> requests.Response:
    body = b'{"zen": "Sent by tcid-bot doctor."}'
    headers = {
        "Content-Type": "application/json",
        "X-GitHub-Event": "ping",
        "X-GitHub-Delivery": str(uuid.uuid4()),
        "X-Hub-Signature-256": compute_signature(secret, body),
    }
    # GitHub does not follow redirects either.
    return requests.post(url, body, headers=headers, timeout=_PING_TIMEOUT_SECONDS, allow_redirects=False)


def _check_redis(storage: StorageSettings) -> str:
    if storage.redis_url is None:
        return _check_embedded_redis(storage.data_directory.expanduser().absolute())
    # Redis's error messages are omitted, since they quote parts of the URL.
    try:
        with connect_redis(storage.redis_url) as redis:
            info = redis.info()  # Hosted services disable CONFIG, but not INFO.
    except RedisUnreachableError:
        raise TcidError(
            "cannot reach Redis. Start Redis, or correct the address and password in TCID_REDIS_URL."
        ) from None
    except RedisError:
        raise TcidError("Redis rejects INFO, which RQ needs too. Add +info to the user's ACL.") from None
    option_states = {
        "`appendonly yes`": info.get("aof_enabled") == 1,
        "`maxmemory-policy noeviction`": info.get("maxmemory_policy") == "noeviction",
    }
    if missing_options := [option for option, is_set in option_states.items() if not is_set]:
        raise TcidError(f"Redis can lose queued jobs. Set {' and '.join(missing_options)} in its configuration.")
    return "Redis responds, has an append-only file and evicts no keys"


def _check_embedded_redis(directory: Path) -> str:
    find_redis_server()
    existing_ancestor = next(path for path in (directory, *directory.parents) if os.path.lexists(path))
    if not (os.access(existing_ancestor, os.W_OK | os.X_OK) and existing_ancestor.is_dir()):
        raise TcidError(f"cannot write to {directory}. Set another TCID_DATA_DIR.")
    return f"redis-server is on PATH, for an embedded Redis in {directory}"


def _check_model(directory: Path | None) -> str:
    hint = "Set TCID_MODEL to a directory that tcid-train wrote, or unset it." if directory else "Reinstall tcid."
    if directory and not directory.is_dir():  # The loader's error would include the value, which may be a secret.
        raise TcidError(f"TCID_MODEL is not a directory. {hint}")
    scorer = load_scorer(directory)
    try:
        scorer.preload(scorer.type_ids)
        for path, source in _SAMPLE_SOURCES.items():
            Checker(Config(), scorer).score_pairs(path, source)
    except TcidError as error:
        raise TcidError(f"{error}. {hint}") from None
    return f"{scorer.identity[:12]} loads, and scores a Jest test and a Javadoc comment"
