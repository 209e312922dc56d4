"""Derive the web and API URLs of GitHub's hosted products."""

import re
from urllib.parse import urlsplit

# GitHub Enterprise Cloud with data residency serves SUBDOMAIN.ghe.com, with its API at api.SUBDOMAIN.ghe.com.
_HOSTED_DOMAIN = re.compile(r"(?:www\.|api\.)?(github\.com|[a-z0-9-]+\.ghe\.com)\.?")


def get_hosted_urls(url: str) -> tuple[str, str] | None:
    """Return the web and API URLs for any `url` on github.com or ghe.com, or None for another host."""
    match = _HOSTED_DOMAIN.fullmatch(urlsplit(url).hostname or "")
    return (f"https://{match[1]}", f"https://api.{match[1]}") if match else None
