"""Check runs."""

from flask import request

from ..openapi import Json
from ..repository import Repository
from ..state import APP_ID, FakeGitHub
from .handling import ApiError, paginate, register_handler, require_found


@register_handler("checks/list-for-ref", "checks")
def list_check_runs(github: FakeGitHub, repository: Repository, ref: str) -> Json:
    sha = require_found(repository.resolve(ref))
    name = request.args.get("check_name")
    runs = [run for run in github.check_runs if run["head_sha"] == sha and name in (None, run["name"])]
    runs = [run for run in runs if run.get("repository_id", repository.id) == repository.id]
    if request.args.get("filter") != "all":
        runs = list({(run["app"]["id"], run["name"]): run for run in runs}.values())
    return {"total_count": len(runs), "check_runs": list(map(serialize_check_run, paginate(github, runs)))}


def serialize_check_run(run: Json) -> Json:
    """Return `run` without `actions`, which GitHub accepts but never returns, and without internal fields."""
    return {name: value for name, value in run.items() if name not in ("actions", "repository_id")}


def edit_check_run(run: Json) -> Json:
    request_body = request.get_json()
    if request_body.get("status") == "completed" and "conclusion" not in request_body:
        raise ApiError(422, "Validation Failed")
    run |= request_body
    if "conclusion" in request_body:
        run["status"] = "completed"
    return run


@register_handler("checks/create", "checks")
def create_check_run(github: FakeGitHub, repository: Repository) -> Json:
    if repository.resolve(request.get_json()["head_sha"]) is None:
        raise ApiError(422, "No commit found for SHA")
    number = next(github.ids)
    url = f"{github.url}/repos/{repository.name}/check-runs/{number}"
    run = {"id": number, "url": url, "status": "queued", "app": {"id": APP_ID}, "check_suite": {"id": 1}}
    github.check_runs.append(edit_check_run(run) | {"repository_id": repository.id})
    return serialize_check_run(run)


@register_handler("checks/update", "checks")
def update_check_run(github: FakeGitHub, repository: Repository, check_run_id: int) -> Json:
    run = require_found(next((run for run in github.check_runs if run["id"] == check_run_id), None))
    if run["app"]["id"] != APP_ID:
        raise ApiError(403, "Resource not accessible by integration")
    return serialize_check_run(edit_check_run(run))
