"""The App's manifest: the permissions and events that `app.yml` declares."""

from importlib.resources import files
from typing import Any
from urllib.parse import urljoin, urlsplit

import yaml


def load_manifest_template() -> dict[str, Any]:
    """Return the contents of `app.yml`."""
    return dict(yaml.safe_load(files("tcid_bot").joinpath("app.yml").read_bytes()))


def build_manifest(webhook_url: str, redirect_url: str, name: str | None = None) -> dict[str, Any]:
    """Return the manifest that registers the App `name`. GitHub then redirects the browser to `redirect_url`."""
    template = load_manifest_template()
    return template | {
        "name": name or template["name"],
        "url": urljoin(redact_url(webhook_url), "/"),  # GitHub requires a home page.
        "hook_attributes": {"url": webhook_url, "active": True},
        "redirect_url": redirect_url,
    }


def redact_url(url: str) -> str:
    """Return `url` without its user information, query and fragment, which can contain a password or a token."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
