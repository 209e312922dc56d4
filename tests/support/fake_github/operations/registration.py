"""The manifest flow, and the App's registration settings."""

import json
import secrets
from pathlib import Path
from urllib.parse import urlencode, urljoin

from flask import Blueprint, render_template_string, request
from flask.typing import ResponseReturnValue

from ..openapi import OPERATIONS, Json
from ..state import APP_ID, APP_SLUG, MANIFEST, FakeGitHub
from .handling import ApiError, register_handler, require_found

CONVERSION_OPERATION = "apps/create-from-manifest"
REQUIRED_KEYS = {"url", "hook_attributes", "redirect_url", "default_permissions", "default_events"}
OPTIONAL_KEYS = {"name", "description", "public"}
CONFIRMATION = '<h1>{{ name }} for {{ owner }}</h1><a href="{{ redirect_url }}">Create GitHub App</a>'


def describe_app(github: FakeGitHub) -> Json:
    return {
        "id": APP_ID,
        "slug": APP_SLUG,
        "html_url": urljoin(github.url, f"/github-apps/{APP_SLUG}"),
        "permissions": github.permissions,
        "events": MANIFEST["default_events"],
    }


register_handler("apps/get-authenticated", None)(describe_app)


@register_handler("apps/get-webhook-config-for-app", None)
def get_hook(github: FakeGitHub) -> Json:
    config = {"url": require_found(github.webhook_url or None), "content_type": "json", "insecure_ssl": "0"}
    return config | ({"secret": "********"} if github.webhook_secret else {})


def create_blueprint(github: FakeGitHub) -> Blueprint:
    """Return the routes that accept a manifest and convert the resulting code to credentials."""
    blueprint = Blueprint("registration", __name__)
    codes: set[str] = set()

    @blueprint.post("/settings/apps/new")
    @blueprint.post("/organizations/<owner>/settings/apps/new")
    def create_app(owner: str = "the user") -> str:
        manifest = json.loads(request.form["manifest"])
        if invalid_keys := (manifest.keys() - OPTIONAL_KEYS) ^ REQUIRED_KEYS:
            raise ValueError(f"missing or unknown in the manifest: {invalid_keys}")
        github.webhook_url, github.permissions = manifest["hook_attributes"]["url"], manifest["default_permissions"]
        codes.add(code := secrets.token_hex())
        redirect_url = f"{manifest['redirect_url']}?{urlencode({'code': code, 'state': request.args['state']})}"
        return render_template_string(CONFIRMATION, name=manifest["name"], owner=owner, redirect_url=redirect_url)

    @blueprint.get("/favicon.ico")
    def get_icon() -> ResponseReturnValue:
        return "", 204

    @blueprint.before_app_request
    def convert_code() -> ResponseReturnValue | None:
        """Handle the conversion before authentication, because this operation takes no credentials."""
        if request.endpoint != CONVERSION_OPERATION:
            return None
        github.calls.append(CONVERSION_OPERATION)
        if github.faults[CONVERSION_OPERATION]:
            fault = github.faults[CONVERSION_OPERATION].pop(0)
            return ApiError(fault.status, fault.message).body, fault.status
        if (code := request.view_args["code"]) not in codes:
            return ApiError(404, "Not Found").body, 404
        codes.remove(code)
        status, app = OPERATIONS[CONVERSION_OPERATION].build_success_response(describe_app(github))
        pem = Path(github.build_credentials()["TCID_PRIVATE_KEY_FILE"]).read_text()
        app |= {"client_id": "Iv1.0", "client_secret": "unused", "webhook_secret": github.webhook_secret, "pem": pem}
        github.violations += OPERATIONS[CONVERSION_OPERATION].validate_response(status, app)
        return app, status

    return blueprint
