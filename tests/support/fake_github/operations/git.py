"""Git's objects and branches."""

import base64
import secrets
import tempfile
from subprocess import CalledProcessError

from flask import g, request

from ..openapi import Json
from ..repository import Repository
from ..state import APP_USER, FakeGitHub
from .handling import ApiError, paginate, register_handler, require_found

# What GitHub fills in for an App that names no author.
IDENTITIES = {
    "GIT_AUTHOR_NAME": APP_USER["login"],
    "GIT_AUTHOR_EMAIL": f"901+{APP_USER['login']}@users.noreply.github.example",
    "GIT_COMMITTER_NAME": "GitHub",
    "GIT_COMMITTER_EMAIL": "noreply@github.example",
}


@register_handler("repos/compare-commits-with-basehead", "contents")
def compare_commits(github: FakeGitHub, repository: Repository, basehead: str) -> Json:
    base, head = (require_found(repository.resolve(revision)) for revision in basehead.split("..."))
    try:
        merge_base = repository.find_merge_base(base, head)
    except CalledProcessError:
        raise ApiError(404, "No common ancestor") from None
    new_shas = repository.list_commits(base, head)
    descriptions = map(repository.describe_commit, paginate(github, new_shas))
    commits = [
        {
            "sha": description["sha"],
            "parents": description["parents"],
            "commit": {key: description[key] for key in ("author", "committer", "message")},
        }
        for description in descriptions
    ]
    changes = repository.list_changes(merge_base, head)[: github.max_compared_files]
    return {
        "url": request.base_url,
        "merge_base_commit": {"sha": merge_base},
        "total_commits": len(new_shas),
        "commits": commits,
        "files": [repository.describe_change(head, change) for change in changes],
    }


@register_handler("git/get-ref", "contents")
def get_ref(github: FakeGitHub, repository: Repository, ref: str) -> Json:
    if not (sha := repository.resolve(f"refs/{ref}")) and not repository.list_branches():
        raise ApiError(409, "Git Repository is empty.")
    return {"ref": f"refs/{ref}", "url": request.base_url, "object": {"type": "commit", "sha": require_found(sha)}}


@register_handler("git/list-matching-refs", "contents")
def list_matching_refs(github: FakeGitHub, repository: Repository, ref: str) -> list[Json]:
    return [
        {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": sha}}
        for branch, sha in repository.list_branches().items()
        if f"heads/{branch}".startswith(ref)
    ]


@register_handler("git/get-tree", "contents")
def get_tree(github: FakeGitHub, repository: Repository, tree_sha: str) -> Json:
    sha = require_found(repository.resolve(tree_sha + "^{tree}"))
    recursive = "recursive" in request.args
    entries = repository.list_tree(sha, recursive)
    returned_entries = entries[: github.max_tree_entries] if recursive else entries
    return {"sha": sha, "tree": returned_entries, "truncated": len(returned_entries) < len(entries)}


@register_handler("git/get-blob", "contents")
def get_blob(github: FakeGitHub, repository: Repository, file_sha: str) -> Json:
    content = repository.git("cat-file", "blob", require_found(repository.resolve(file_sha)))
    encoded = base64.encodebytes(content).decode()
    return {"sha": file_sha, "size": len(content), "encoding": "base64", "content": encoded}


@register_handler("git/get-commit", "contents")
def get_commit(github: FakeGitHub, repository: Repository, commit_sha: str) -> Json:
    return repository.describe_commit(require_found(repository.resolve(commit_sha))) | {"url": request.base_url}


@register_handler("repos/download-tarball-archive", "contents")
def redirect_to_archive(github: FakeGitHub, repository: Repository, ref: str) -> None:
    sha, token = require_found(repository.resolve(ref)), secrets.token_hex()
    prefix = f"--prefix={repository.name.replace('/', '-')}-{sha[:7]}/"
    github.downloads[token] = repository.git("archive", "--format=tar.gz", prefix, sha)
    g.headers["Location"] = f"{request.host_url}downloads/{token}"


@register_handler("git/create-blob", "contents")
def create_blob(github: FakeGitHub, repository: Repository) -> Json:
    request_body = request.get_json()
    content = (
        base64.b64decode(request_body["content"])
        if request_body.get("encoding") == "base64"
        else request_body["content"].encode()
    )
    return {"sha": repository.git("hash-object", "-w", "--stdin", stdin=content).decode().strip()}


@register_handler("git/create-tree", "contents")
def create_tree(github: FakeGitHub, repository: Repository) -> Json:
    request_body = request.get_json()
    if any(entry["path"].startswith(".github/workflows/") for entry in request_body["tree"]):
        raise ApiError(403, "Resource not accessible by integration")
    with tempfile.TemporaryDirectory() as directory:
        index = {"GIT_INDEX_FILE": f"{directory}/index"}
        repository.git("read-tree", request_body.get("base_tree", "--empty"), **index)
        rows = "".join("{mode} {sha}\t{path}\0".format_map(entry) for entry in request_body["tree"])
        repository.git("update-index", "-z", "--index-info", stdin=rows.encode(), **index)
        return {"sha": repository.git("write-tree", **index).decode().strip()}


@register_handler("git/create-commit", "contents")
def create_commit(github: FakeGitHub, repository: Repository) -> Json:
    request_body = request.get_json()
    parents = [argument for parent in request_body["parents"] for argument in ("-p", parent)]
    sha = repository.git(
        "commit-tree", request_body["tree"], *parents, stdin=request_body["message"].encode(), **IDENTITIES
    )
    return repository.describe_commit(sha.decode().strip())


def enforce_ruleset(repository: Repository, rule_type: str, ref: str) -> None:
    if repository.is_restricted(rule_type, ref.removeprefix("refs/").removeprefix("heads/")):
        # A restricted creation is reported with no cause: github/rest-api-description#4887.
        raise ApiError(
            422, "Reference update failed" if rule_type == "creation" else "Repository rule violations found"
        )


def move_branch(github: FakeGitHub, repository: Repository, ref: str, sha: str) -> Json:
    repository.git("update-ref", ref, sha)
    branch = ref.removeprefix("refs/heads/")
    github.pending_webhooks.append(github.build_push_event(repository, branch, APP_USER))
    for pull in github.pulls.values():
        if (pull.source, pull.head, pull.state) == (repository, branch, "open"):
            pull.synchronize()
            github.audit_fix_pull_request(pull)
            github.pending_webhooks.append(
                ("pull_request", github.build_pull_event(pull, "synchronize", sender=APP_USER))
            )
    return {"ref": ref, "object": {"type": "commit", "sha": sha}}


@register_handler("git/create-ref", "contents")
def create_ref(github: FakeGitHub, repository: Repository) -> Json:
    request_body = request.get_json()
    if repository.resolve(request_body["ref"]):
        raise ApiError(422, "Reference already exists")
    enforce_ruleset(repository, "creation", request_body["ref"])
    return move_branch(github, repository, request_body["ref"], request_body["sha"])


@register_handler("git/update-ref", "contents")
def update_ref(github: FakeGitHub, repository: Repository, ref: str) -> Json:
    request_body = request.get_json()
    if not (tip := repository.resolve(f"refs/{ref}")):
        raise ApiError(422, "Reference does not exist")
    if repository.list_commits(request_body["sha"], tip) and not request_body.get("force"):
        raise ApiError(422, "Update is not a fast forward")
    enforce_ruleset(repository, "update", ref)
    return move_branch(github, repository, f"refs/{ref}", request_body["sha"])


@register_handler("git/delete-ref", "contents")
def delete_ref(github: FakeGitHub, repository: Repository, ref: str) -> None:
    if not repository.resolve(f"refs/{ref}"):
        raise ApiError(422, "Reference does not exist")
    enforce_ruleset(repository, "deletion", ref)
    github.pending_webhooks += github.delete_branch(repository, ref.removeprefix("heads/"), APP_USER)
