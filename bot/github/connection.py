"""An authenticated connection to the GitHub API."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from github import Github
from github.PaginatedList import PaginatedList
from github.Requester import Requester

from .types import RateLimit


def build_client_options(api_url: str) -> dict[str, Any]:
    """Return the keyword arguments of every PyGithub client for `api_url`."""
    return {
        "base_url": api_url,
        "user_agent": "tcid",
        "api_version": "2022-11-28",
        "per_page": 100,
        # PyGithub's retries repeat POST requests, which would duplicate reviews. Whole jobs are retried instead.
        "retry": None,
        # Its throttling does not span jobs. Scans, the only jobs that arrive in bulk, have their own quota.
        "seconds_between_requests": None,
        "seconds_between_writes": None,
        "lazy": True,
    }


def paginate_json(requester: Requester, url: str, **parameters: str) -> Iterable[Any]:
    """Return the items of every page of `url` as JSON. PyGithub's objects send a request for each absent field."""
    identity: Any = lambda _requester, _headers, item: item  # noqa: E731
    return PaginatedList(identity, requester, url, parameters)


class Connection(ABC):
    """The connection of one job. `before_write` is called before each write request."""

    app_id: int | None = None

    def __init__(self, github: Github, before_write: Callable[[], None] = lambda: None) -> None:
        self.github, self.before_write = github, before_write
        self.has_pending_write = False
        """Whether a write has had no definite response, and so may still take effect."""

    @property
    @abstractmethod
    def login(self) -> str:
        """The login that GitHub attributes this connection's writes to."""

    @abstractmethod
    def is_own_user(self, user: Mapping[str, Any]) -> bool:
        """Return whether content by `user` counts as written by tcid."""

    def get_rate_limit(self) -> RateLimit | None:
        """Return the rate limit as of the last response, or None if the server reports none."""
        remaining, limit = self.github.requester.rate_limiting
        return RateLimit(remaining, limit, self.github.requester.rate_limiting_resettime) if limit > 0 else None
