"""The fake GitHub's HTTP server: authentication, permissions, fault injection and schema validation."""

import logging
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import jwt
from flask import Flask, Response, g, jsonify, request
from werkzeug.serving import make_server

from .openapi import OPERATIONS
from .operations import HANDLERS, ApiError, registration, require_found
from .repository import Repository
from .state import APP_ID, FakeGitHub, get_app_key

# GitHub Enterprise Server's path prefix, which is the harder case for a client.
PREFIX = "/api/v3"
INTEGER_PARAMETERS = ("installation_id", "pull_number", "issue_number", "check_run_id", "comment_id", "delivery_id")
CONVERTERS = {"ref": "path", **dict.fromkeys(INTEGER_PARAMETERS, "int")}


@contextmanager
def serve_app(app: Flask, tls: tuple[str, str] | None = None) -> Iterator[str]:
    """Serve `app` on a free loopback port, and yield its URL. `tls` is the certificate and key paths."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server("127.0.0.1", 0, app, threaded=True, ssl_context=tls)
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()


@contextmanager
def run_fake_github(directory: Path, tls: tuple[str, str] | None = None) -> Iterator[FakeGitHub]:
    """Serve an empty fake GitHub that stores its repositories in `directory`."""
    github = FakeGitHub(directory)
    with serve_app(_create_app(github), tls) as address:
        github.url = address + PREFIX
        yield github


def _create_app(github: FakeGitHub) -> Flask:
    app = Flask(__name__)
    app.register_blueprint(registration.create_blueprint(github))
    for name, operation in OPERATIONS.items():
        rule = re.sub(r"{(\w+)}", lambda m: f"<{CONVERTERS.get(m[1], 'string')}:{m[1]}>", operation.path)
        app.add_url_rule(PREFIX + rule, name, partial(_handle_request, github, name), methods=[operation.method])
        if "/repos/" in rule:  # The target of GitHub's redirects.
            by_id = rule.replace("/repos/<string:owner>/<string:repo>", "/repositories/<int:repository_id>")
            app.add_url_rule(
                PREFIX + by_id, f"{name} by id", partial(_handle_request, github, name), methods=[operation.method]
            )

    @app.get("/downloads/<token>")
    def download_archive(token: str) -> bytes:
        """Serve an archive once, in the role of the download host to which GitHub redirects."""
        if "Authorization" in request.headers:
            github.violations.append("a token was sent to the archive download host")
        return github.downloads.pop(token)

    @app.errorhandler(Exception)
    def handle_unexpected_error(error: Exception) -> tuple[Response, int]:
        detail = getattr(error, "stderr", None) or error
        github.violations.append(f"{request.method} {request.path}: {detail!r}")
        return jsonify(message="The fake GitHub failed to handle this request"), 400

    return app


def _handle_request(github: FakeGitHub, name: str, /, **arguments: Any) -> tuple[Response, int, dict[str, str]]:
    operation = OPERATIONS[name]
    github.calls.append(name)
    github.before_call_hooks.pop(name, lambda: None)()
    fault = github.faults[name].pop(0) if github.faults[name] else github.sample_fault(name)
    rate_limit = {"Limit": 5000, "Remaining": github.rate_limit_remaining, "Reset": int(time.time()) + 1800}
    g.headers = dict(fault.headers) if fault else {f"X-RateLimit-{name}": str(n) for name, n in rate_limit.items()}
    violations = operation.validate_request(request.args, request.get_json(silent=True)) if github.is_validating else []
    try:
        if violations:
            raise ApiError(422, "Invalid request")
        time.sleep(fault.stall_seconds if fault else 0)
        if fault is None or fault.after_write:
            with nullcontext() if request.method == "GET" else github.lock:
                status, body = operation.build_success_response(_run_operation(github, name, arguments))
        if fault:
            raise ApiError(fault.status, fault.message, *fault.errors)
    except ApiError as refusal:
        status, body = refusal.status, refusal.body
    # The description omits most redirects, and has no schema for a throttle's errors.
    if github.is_validating and status not in (301, 307) and not (fault and fault.errors):
        github.violations += [
            f"{name}: {violation}" for violation in violations + operation.validate_response(status, body)
        ]
    return jsonify(body), status, g.headers


def _run_operation(github: FakeGitHub, name: str, arguments: dict[str, Any]) -> Any:
    handler, permission = HANDLERS[name]
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    if permission is None:
        _check_jwt(credential if scheme == "Bearer" else "")
        is_repository_route = arguments.keys() & {"repo", "repository_id"}
        return (
            handler(github, _find_repository(github, arguments))
            if is_repository_route
            else handler(github, **arguments)
        )
    if not (token := github.tokens.get(credential)) or token.expires < time.time():
        raise ApiError(401, "Bad credentials")
    if token.installation in github.suspended:
        raise ApiError(403, "This installation has been suspended")
    g.installation, g.user = token.installation, token.user
    if not arguments:
        return handler(github)
    repository, is_write = _find_repository(github, arguments), request.method != "GET"
    with github.lock:
        is_granted = (
            github.installed.get(repository.name) is repository and repository.installation == token.installation
        )
        number = arguments.pop("pull_number", None) or arguments.pop("issue_number", None)
        pull = github.pulls.get((repository.name, number))
    if not is_granted:
        # The former owner's token still reads a public repository.
        require_found(repository if repository.is_transferred and not repository.private else None)
        if is_write:
            raise ApiError(403, "Resource not accessible by integration")
    if (token.permissions or github.permissions).get(permission) not in (["write"] if is_write else ["read", "write"]):
        raise ApiError(403, "Resource not accessible by integration")
    if is_write and repository.archived:
        raise ApiError(403, "Repository was archived so is read-only.")
    return handler(github, require_found(pull) if number else repository, **arguments)


def _find_repository(github: FakeGitHub, arguments: dict[str, Any]) -> Repository:
    """Remove the repository's route parameters from `arguments` and return it, or redirect from a former name."""
    if repository_id := arguments.pop("repository_id", None):
        return require_found(github.repositories.get(repository_id))
    name = f"{arguments.pop('owner')}/{arguments.pop('repo')}"
    with github.lock:
        if redirect_target := github.redirects.get(name):
            g.headers["Location"] = request.url.replace(f"/repos/{name}", f"/repositories/{redirect_target.id}", 1)
            raise ApiError(301 if request.method == "GET" else 307, "Moved Permanently")
        candidates = (repository for repository in github.repositories.values() if repository.name == name)
        return require_found(github.installed.get(name) or next(candidates, None))


def _check_jwt(token: str) -> None:
    try:
        claims = jwt.decode(token, get_app_key().public_key(), ["RS256"], {"require": ["exp", "iat", "iss"]})
    except jwt.InvalidTokenError:
        raise ApiError(401, "A JSON web token could not be decoded") from None
    if claims["exp"] > time.time() + 600:
        raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")
    if str(claims["iss"]) != str(APP_ID):
        raise ApiError(401, "Integration not found")
