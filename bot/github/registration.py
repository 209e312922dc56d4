"""Create the App's registration from a manifest, and fetch it."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from github import Auth, Github, UnknownObjectException

from ..settings import AppSettings
from .connection import build_client_options


@dataclass(frozen=True, slots=True)
class NewApp:
    """A newly registered App. GitHub returns its private key and webhook secret only once."""

    settings: AppSettings
    webhook_secret: str = field(repr=False)
    install_url: str


@dataclass(frozen=True, slots=True)
class Registration:
    """The permissions and events that an App requests. An installation lacks new ones until its owner accepts them."""

    slug: str
    permissions: dict[str, str]
    events: frozenset[str]


@dataclass(frozen=True, slots=True)
class WebhookConfig:
    """An App's webhook URL, and whether GitHub signs the deliveries."""

    url: str = field(repr=False)
    has_secret: bool


def exchange_manifest_code(api_url: str, code: str) -> NewApp:
    """Exchange the manifest flow's `code` for the App's credentials. A code is valid once, for an hour."""
    app = _send_request(api_url, "POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    settings = AppSettings(app["id"], app["pem"], api_url)
    return NewApp(settings, app["webhook_secret"] or "", f"{app['html_url']}/installations/new")


def fetch_registration(settings: AppSettings) -> Registration:
    """Return the App's registration. The request succeeds only if the private key in `settings` is valid."""
    app = _fetch_as_app(settings, "/app")
    return Registration(app["slug"], app["permissions"], frozenset(app["events"]))


def fetch_webhook_config(settings: AppSettings) -> WebhookConfig | None:
    """Return the webhook configuration of the App in `settings`, or None if it has no webhook."""
    try:
        config = _fetch_as_app(settings, "/app/hook/config")
    except UnknownObjectException:
        return None
    return WebhookConfig(config["url"], bool(config.get("secret"))) if config.get("url") else None


def _fetch_as_app(settings: AppSettings, path: str) -> Any:
    return _send_request(settings.api_url, "GET", path, Auth.AppAuth(settings.id, settings.private_key))


def _send_request(api_url: str, method: str, path: str, auth: Auth.Auth | None = None) -> Any:
    with Github(auth=auth, **build_client_options(api_url)) as github:
        return github.requester.requestJsonAndCheck(method, path)[1]
