"""The Action's connection, which authenticates with a token from the workflow."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from github import Auth, Github

from .connection import Connection, build_client_options

_INSTALLATION_TOKEN_PREFIX = "ghs_"  # A workflow's default token is an installation token too.


class TokenConnection(Connection):
    """A connection with a workflow token, an installation token or a personal access token."""

    def __init__(self, api_url: str, token: str) -> None:
        super().__init__(Github(auth=Auth.Token(token), **build_client_options(api_url)))
        self._is_personal_token = not token.startswith(_INSTALLATION_TOKEN_PREFIX)

    @cached_property
    def login(self) -> str:
        """The token's owner. The API does not identify an installation token, so the workflow's login is assumed."""
        return self.github.get_user().login if self._is_personal_token else "github-actions[bot]"

    def is_own_user(self, user: Mapping[str, Any]) -> bool:
        """Return whether `user` is the token's owner or any bot, which only repository owners can install."""
        return bool(user["type"] == "Bot" or user["login"] == self.login)
