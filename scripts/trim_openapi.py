"""Regenerate the fake GitHub's subsets of GitHub's REST and webhook descriptions. Needs npm.

Add an operation or a webhook below when the bot starts to use it, then run `python scripts/trim_openapi.py`.
"""

import json
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

REST_PACKAGE = "@octokit/openapi@24.0.0"
WEBHOOKS_PACKAGE = "@octokit/openapi-webhooks@12.1.0"
OUTPUT_DIRECTORY = Path(__file__).parents[1] / "tests" / "support" / "fake_github"
OPERATIONS = {
    "apps/create-from-manifest",
    "apps/create-installation-access-token",
    "apps/get-authenticated",
    "apps/get-repo-installation",
    "apps/get-webhook-config-for-app",
    "apps/list-repos-accessible-to-installation",
    "apps/list-webhook-deliveries",
    "apps/redeliver-webhook-delivery",
    "checks/create",
    "checks/list-for-ref",
    "checks/update",
    "git/create-blob",
    "git/create-commit",
    "git/create-ref",
    "git/create-tree",
    "git/delete-ref",
    "git/get-blob",
    "git/get-commit",
    "git/get-ref",
    "git/get-tree",
    "git/list-matching-refs",
    "git/update-ref",
    "issues/create-comment",
    "issues/list-comments",
    "issues/list-for-repo",
    "pulls/create",
    "pulls/create-reply-for-review-comment",
    "pulls/create-review",
    "pulls/get",
    "pulls/list",
    "pulls/list-files",
    "pulls/list-review-comments",
    "pulls/list-reviews",
    "pulls/update",
    "pulls/update-review-comment",
    "reactions/list-for-pull-request-review-comment",
    "repos/compare-commits-with-basehead",
    "repos/download-tarball-archive",
    "repos/get",
    "repos/get-collaborator-permission-level",
    "users/get-authenticated",
}
WEBHOOK_ACTIONS = {
    "check_run": ("completed", "requested_action", "rerequested"),
    "check_suite": ("requested", "rerequested"),
    "installation": ("created", "deleted", "new_permissions_accepted"),
    "installation_repositories": ("added", "removed"),
    "issue_comment": ("created",),
    "ping": ("",),
    "pull_request": ("closed", "edited", "labeled", "opened", "ready_for_review", "reopened", "synchronize"),
    "pull_request_review": ("submitted",),
    "pull_request_review_comment": ("created",),
    "push": ("",),
    "repository": ("privatized", "publicized", "renamed", "transferred"),
}
DOCUMENTATION_KEYS = {"description", "example", "examples", "externalDocs", "summary", "tags", "title"}


def strip_documentation(node: Any, keys_are_names: bool = False) -> Any:
    """Return `node` without descriptions, examples and extensions. A *property* called `title` is retained."""
    if isinstance(node, list):
        return [strip_documentation(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: strip_documentation(value, not keys_are_names and key in ("properties", "headers"))
        for key, value in node.items()
        if keys_are_names or not (key in DOCUMENTATION_KEYS or key.startswith("x-"))
    }


def select_operations(description: dict[str, Any]) -> dict[str, Any]:
    """Return the paths of `OPERATIONS`."""
    paths: dict[str, dict[str, Any]] = {}
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            if operation["operationId"] in OPERATIONS:
                paths.setdefault(path, {})[method] = strip_documentation(operation)
    return {"paths": paths}


def select_webhooks(description: dict[str, Any]) -> dict[str, Any]:
    """Return the payload schemas of `WEBHOOK_ACTIONS`, keyed by `EVENT.ACTION`."""
    schemas = {}
    for event, actions in WEBHOOK_ACTIONS.items():
        for action in actions:
            webhook = description["webhooks"][f"{event}-{action}".replace("_", "-").rstrip("-")]
            schemas[f"{event}.{action}"] = webhook["post"]["requestBody"]["content"]["application/json"]["schema"]
    return {"webhooks": schemas}


def collect_components(description: dict[str, Any], selection: dict[str, Any]) -> dict[str, Any]:
    """Return the components that `selection` references, transitively."""
    components: dict[str, dict[str, Any]] = {}
    unvisited: list[Any] = [selection]
    while unvisited:
        for kind, name in re.findall(r'"#/components/(\w+)/([^"]+)"', json.dumps(unvisited.pop())):
            if name not in components.setdefault(kind, {}):
                components[kind][name] = strip_documentation(description["components"][kind][name])
                unvisited.append(components[kind][name])
    return components


def write_subset(package: str, file_stem: str, select: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Download `package`, and write the selected subset and the licence notice to `TARGET`."""
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run(["npm", "pack", "--silent", package], cwd=directory, check=True)
        with tarfile.open(next(Path(directory).glob("*.tgz"))) as archive:
            licence = archive.extractfile("package/LICENSE")
            description_file = archive.extractfile("package/generated/api.github.com.json")
            assert licence and description_file
            (OUTPUT_DIRECTORY / f"{file_stem}.LICENSE").write_bytes(licence.read())
            description = json.load(description_file)
    selection = select(description)
    components = collect_components(description, selection)
    subset = {"x-source": package, "openapi": description["openapi"], "components": components, **selection}
    (OUTPUT_DIRECTORY / f"{file_stem}.json").write_text(
        json.dumps(subset, separators=(",", ":"), sort_keys=True) + "\n"
    )


if __name__ == "__main__":
    write_subset(REST_PACKAGE, "openapi", select_operations)
    write_subset(WEBHOOKS_PACKAGE, "webhooks", select_webhooks)
