"""Requests that authenticate as the App, and connections to its installations."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from github import Auth, Github, GithubIntegration, UnknownObjectException
from github.PaginatedList import PaginatedList
from github.Repository import Repository

from ..settings import AppSettings
from .connection import Connection, build_client_options, paginate_json
from .types import RepositoryLocation, WebhookDelivery

_MAX_DELIVERIES = 50_000


class App:
    """The GitHub App."""

    def __init__(self, settings: AppSettings) -> None:
        self.id = settings.id
        # Parsed once: a key that is passed as text is parsed and validated again for every JWT.
        private_key: Any = load_pem_private_key(settings.private_key.encode(), password=None)
        self._auth = Auth.AppAuth(settings.id, lambda: private_key)
        self._options = build_client_options(settings.api_url)

    @cached_property
    def login(self) -> str:
        """The App's bot login. No user can register a login of this form."""
        return f"{self.fetch_slug()}[bot]"

    def fetch_slug(self) -> str:
        """Return the App's current slug."""
        with GithubIntegration(auth=self._auth, **self._options) as integration:
            return integration.get_app().slug

    @contextmanager
    def open_installation(
        self, installation_id: int, before_write: Callable[[], None] = lambda: None
    ) -> Iterator[Installation]:
        """Yield a connection to `installation_id`, with a token that no other job shares."""
        with Github(auth=self._auth.get_installation_auth(installation_id), **self._options) as github:
            yield Installation(self, github, before_write)

    def locate_repository(
        self, last_installation_id: int, last_name: str, repository_id: int | None
    ) -> RepositoryLocation | None:
        """Return the current location of `repository_id`, or None if no installation can access it.

        If `repository_id` is None, `last_name` identifies the repository.
        """
        # GitHub redirects a former name until another repository takes it. The route by id, the target of that
        # redirect, is not in GitHub's API description, so the documented routes do not depend on it.
        for route in [f"/repos/{last_name}", *([f"/repositories/{repository_id}"] if repository_id else [])]:
            with suppress(UnknownObjectException):
                with GithubIntegration(auth=self._auth, **self._options) as integration:
                    installation_id = integration.requester.requestJsonAndCheck("GET", f"{route}/installation")[1]["id"]
                with self.open_installation(installation_id) as installation:
                    _, repository = installation.github.requester.requestJsonAndCheck("GET", route)
                if repository_id in (None, repository["id"]):
                    return RepositoryLocation(installation_id, repository["full_name"], repository["id"])
        with suppress(UnknownObjectException), self.open_installation(last_installation_id) as installation:
            if repository_id and (name := installation.list_repositories().get(repository_id)):
                return RepositoryLocation(last_installation_id, name, repository_id)
        self.fetch_slug()  # A wrong API URL also returns 404.
        return None

    def list_deliveries(self, since: float) -> Iterator[WebhookDelivery]:
        """Yield the webhook delivery attempts, newest first, back to the Unix timestamp `since`."""
        with GithubIntegration(auth=self._auth, **self._options) as integration:
            for item in islice(paginate_json(integration.requester, "/app/hook/deliveries"), _MAX_DELIVERIES):
                if (timestamp := datetime.fromisoformat(item["delivered_at"]).timestamp()) < since:
                    return
                yield WebhookDelivery(item["id"], item["guid"], item["event"], item["status_code"], timestamp)

    def request_redelivery(self, delivery_id: int) -> None:
        """Ask GitHub to repeat the `WebhookDelivery` whose `id` is `delivery_id`."""
        with GithubIntegration(auth=self._auth, **self._options) as integration:
            integration.requester.requestJsonAndCheck("POST", f"/app/hook/deliveries/{delivery_id}/attempts")


class Installation(Connection):
    """One job's connection to an installation."""

    def __init__(self, app: App, github: Github, before_write: Callable[[], None]) -> None:
        super().__init__(github, before_write)
        self._app, self.app_id = app, app.id

    @property
    def login(self) -> str:
        """The App's bot login."""
        return self._app.login

    def is_own_user(self, user: Mapping[str, Any]) -> bool:
        """Return whether `user` is this App."""
        return bool(user["type"] == "Bot" and user["login"] == self.login)

    def verify_app(self) -> None:
        """Raise `ApiError` unless the API recognizes the App itself."""
        self._app.fetch_slug()

    def list_repositories(self) -> dict[int, str]:
        """Return the full name of each of the installation's repositories, by id."""
        repositories = PaginatedList(
            Repository, self.github.requester, "/installation/repositories", list_item="repositories"
        )
        return {repository.id: repository.full_name for repository in repositories}

    def count_repositories(self) -> int:
        """Return the number of the installation's repositories."""
        _, response = self.github.requester.requestJsonAndCheck("GET", "/installation/repositories", {"per_page": 1})
        return int(response["total_count"])
