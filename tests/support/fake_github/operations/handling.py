"""The handler registry, error responses and pagination."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import g, request

from ..openapi import Json
from ..state import FakeGitHub

MAX_BODY_CHARACTERS = 65_536


class ApiError(Exception):
    """An HTTP error response."""

    def __init__(self, status: int, message: str, *errors: str | Json) -> None:
        self.status = status
        self.body: Json = {"message": message, "documentation_url": "https://docs.github.com/rest"}
        if errors:
            self.body["errors"] = list(errors)


class Handler(NamedTuple):
    """An operation's function and required permission. `permission` is None if it requires the App's JWT."""

    function: Callable[..., Any]
    permission: str | None


HANDLERS: dict[str, Handler] = {}


def register_handler(operation: str, permission: str | None) -> Callable[[Callable[..., Any]], None]:
    return lambda handler: HANDLERS.update({operation: Handler(handler, permission)})


def require_found[Item](item: Item | None) -> Item:
    if item is None:
        raise ApiError(404, "Not Found")
    return item


def paginate[Item](github: FakeGitHub, items: list[Item]) -> list[Item]:
    """Return the requested page of `items`, and set the `Link` header if another follows."""
    size = min(request.args.get("per_page", 30, type=int), github.max_page_size)
    number = request.args.get("page", 1, type=int)
    if number * size < len(items):
        query = urlencode(request.args.to_dict() | {"page": number + 1})
        g.headers["Link"] = f'<{request.base_url}?{query}>; rel="next"'
    return items[(number - 1) * size : number * size]


def read_body_field() -> str:
    """Return the request's `body` field. Raises `ApiError` if it exceeds `MAX_BODY_CHARACTERS`."""
    if len(body := request.get_json()["body"]) > MAX_BODY_CHARACTERS:
        raise ApiError(422, "Validation Failed", {"code": "custom", "message": "Body is too long"})
    return body
