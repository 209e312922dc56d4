"""The App, its installations, permissions and webhook deliveries."""

import secrets
import threading
import time
from datetime import UTC, datetime

from flask import g, request

from ..openapi import Json
from ..repository import Repository
from ..state import APP_ID, INSTALLATION_ID, FakeGitHub, Token
from .handling import ApiError, paginate, register_handler, require_found


@register_handler("apps/create-installation-access-token", None)
def create_token(github: FakeGitHub, installation_id: int) -> Json:
    if installation_id not in (
        INSTALLATION_ID,
        *(repository.installation for repository in list(github.installed.values())),
    ):
        raise ApiError(404, "Not Found")
    if installation_id in github.suspended:
        raise ApiError(403, "This installation has been suspended")
    token = f"ghs_{APP_ID}_{secrets.token_urlsafe()}.{secrets.token_urlsafe()}"
    github.tokens[token] = Token(installation_id, expires := time.time() + 3600)
    return {"token": token, "expires_at": f"{datetime.fromtimestamp(expires, UTC):%FT%TZ}"}


@register_handler("apps/get-repo-installation", None)
def get_installation(github: FakeGitHub, repository: Repository) -> Json:
    with github.lock:
        require_found(repository if github.installed.get(repository.name) is repository else None)
        return {"id": repository.installation, "account": {"login": repository.name.partition("/")[0]}}


@register_handler("apps/list-repos-accessible-to-installation", "metadata")
def list_repositories(github: FakeGitHub) -> Json:
    with github.lock:
        repositories = [
            repository for repository in github.installed.values() if repository.installation == g.installation
        ]
    return {
        "total_count": len(repositories),
        "repositories": list(map(github.describe_repository, paginate(github, repositories))),
    }


@register_handler("users/get-authenticated", "metadata")
def get_user(github: FakeGitHub) -> Json:
    if g.user["type"] == "Bot":
        raise ApiError(403, "Resource not accessible by integration")
    return g.user | {"user_view_type": "private"}


@register_handler("repos/get", "metadata")
def get_repository(github: FakeGitHub, repository: Repository) -> Json:
    return github.describe_repository(repository)


@register_handler("repos/get-collaborator-permission-level", "metadata")
def get_permission(github: FakeGitHub, repository: Repository, username: str) -> Json:
    return {"permission": "write" if username in github.writers else "read"}


@register_handler("apps/list-webhook-deliveries", None)
def list_deliveries(github: FakeGitHub) -> list[Json]:
    end = request.args.get("cursor", len(github.deliveries), type=int)
    if start := max(0, end - min(request.args.get("per_page", 30, type=int), github.max_page_size)):
        g.headers["Link"] = f'<{request.base_url}?per_page={end - start}&cursor={start}>; rel="next"'
    return [
        {
            "id": number,
            "guid": delivery.headers["X-GitHub-Delivery"],
            "event": delivery.headers["X-GitHub-Event"],
            "status_code": delivery.status,
            "delivered_at": f"{datetime.fromtimestamp(delivery.time, UTC):%FT%TZ}",
        }
        for number, delivery in reversed(list(enumerate(github.deliveries[start:end], start)))
    ]


@register_handler("apps/redeliver-webhook-delivery", None)
def redeliver_webhook(github: FakeGitHub, delivery_id: int) -> Json:
    threading.Thread(target=github.post_webhook, args=github.deliveries[delivery_id][:2]).start()
    return {}
