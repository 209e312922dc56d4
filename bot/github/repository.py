"""API requests for one repository: git objects, branches, pull request lists and check runs."""

import base64
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import quote

import requests
from github import GithubException, UnknownObjectException
from github.Comparison import Comparison
from github.File import File
from github.GitCommit import GitCommit
from github.Repository import Repository

from ..errors import RepositoryMovedError, RepositoryTooLargeError
from .connection import Connection, paginate_json
from .errors import WriteRejectedError, is_throttled
from .types import ChangedFile, CheckOutput, CommitRange, PullRequestSummary, RepositoryInfo, TreeEntry

MAX_ARCHIVE_BYTES = 1_000_000_000
MAX_COMPARED_FILES = 300  # The limit of GitHub's compare endpoint.


def convert_changed_files(files: Iterable[File]) -> list[ChangedFile]:
    """Return a `ChangedFile` for each of `files` that was not removed."""
    return [
        ChangedFile(
            file.filename,
            None if file.status in ("added", "copied") else file.previous_filename or file.filename,
            file.patch or "",
            file.sha,
        )
        for file in files
        if file.status != "removed"
    ]


class RepositoryClient:
    """One job's client for a repository."""

    def __init__(self, connection: Connection, name: str, expected_id: int | None = None) -> None:
        self.connection, self._name, self._expected_id = connection, name, expected_id
        self.api: Repository = connection.github.get_repo(name)

    def fetch_info(self, response: Repository | None = None) -> RepositoryInfo:
        """Return the repository's metadata, without a request if `response` already contains it.

        With an `expected_id`, raise `RepositoryMovedError` if the repository has another id or name.
        """
        data = response or self.api
        info = RepositoryInfo(data.id, data.full_name, data.html_url, data.default_branch, data.private, data.archived)
        if self._expected_id is not None and (info.id, info.name) != (self._expected_id, self._name):
            raise RepositoryMovedError
        # GitHub redirects requests for a renamed repository, and PyGithub follows redirects only for reads.
        self.api = self.connection.github.get_repo(info.name)
        return info

    def send_write(self, method: str, path: str, **body: object) -> Any:
        """Send `body` to `path`, relative to the repository's URL, and return the response.

        Raise `WriteRejectedError` if the request is invalid.
        """
        self.connection.before_write()
        self.connection.has_pending_write = True
        try:
            requester = self.connection.github.requester
            _, response = requester.requestJsonAndCheck(method, f"{self.api.url}/{path}", input=body or None)
        except GithubException as error:
            self.connection.has_pending_write = error.status >= 500
            if error.status in (409, 422) and not is_throttled(error):
                raise WriteRejectedError from error
            raise
        self.connection.has_pending_write = False
        if response and "documentation_url" in response:  # PyGithub neither follows a redirected write nor raises.
            raise ConnectionError(f"GitHub redirected a {method} request")
        return response

    def is_own_user(self, user: Mapping[str, Any] | None) -> bool:
        """Return whether content by `user`, which is None for a deleted account, counts as written by tcid."""
        return user is not None and self.connection.is_own_user(user)

    def has_write_access(self, login: str) -> bool:
        """Return whether the user `login` has write access. GitHub reports the `maintain` role as `write`."""
        try:
            return self.api.get_collaborator_permission(login) in ("admin", "write")
        except UnknownObjectException:
            return False

    def get_branch_tip(self, branch: str) -> str | None:
        """Return the SHA that `branch` currently points to, or None if it does not exist."""
        try:
            return self.api.get_git_ref(f"heads/{branch}").object.sha
        except GithubException as error:
            if error.status in (404, 409):  # An empty repository returns 409.
                return None
            raise

    def list_branches(self, prefix: str) -> list[str]:
        """Return the names of the branches that start with `prefix`."""
        url = f"{self.api.url}/git/matching-refs/heads/{quote(prefix)}"
        _, refs = self.connection.github.requester.requestJsonAndCheck("GET", url)
        return [ref["ref"].removeprefix("refs/heads/") for ref in refs]

    def contains_commit(self, branch: str, sha: str) -> bool:
        """Return whether `branch` exists and has the commit `sha` in its history."""
        if (tip := self.get_branch_tip(branch)) is None or tip == sha:
            return tip is not None
        comparison = self._compare_commits(sha, tip, commits_per_page=1)
        return comparison is not None and comparison.merge_base_commit.sha == sha

    def find_merge_base(self, base: str, head: str) -> str:
        """Return the SHA of the merge base of `base` and `head`."""
        return self.api.compare(base, head, comparison_commits_per_page=1).merge_base_commit.sha

    def list_changed_files(self, base: str, head: str) -> tuple[str, list[ChangedFile], bool] | None:
        """Return the merge base, the files that `head` adds or modifies, and whether that list is complete.

        Return None if `base` and `head` have no common ancestor.
        """
        if (comparison := self._compare_commits(base, head, commits_per_page=1)) is None:
            return None
        files = comparison.files
        return comparison.merge_base_commit.sha, convert_changed_files(files), len(files) < MAX_COMPARED_FILES

    def get_commit_range(self, base: str, head: str) -> CommitRange | None:
        """Return the commits that `head` adds to `base`, or None if they have no common ancestor."""
        if (comparison := self._compare_commits(base, head)) is None:
            return None
        merge_base = comparison.merge_base_commit.sha
        entries = list(comparison.commits)
        commits = [entry.commit for entry in entries]
        foreign_shas = {entry.sha for entry in entries if entry.commit.author.name != self.connection.login}
        # A user's commit on top of ours has another of theirs as its first parent at most.
        parent_shas = {parent.sha for entry in entries for parent in entry.parents[entry.sha in foreign_shas :]}
        messages = [commit.message for commit in commits]
        are_all_own = all(map(self._has_own_authorship, commits))
        return CommitRange(merge_base, are_all_own, messages, bool(parent_shas & foreign_shas))

    def _compare_commits(self, base: str, head: str, commits_per_page: int | None = None) -> Comparison | None:
        try:
            return self.api.compare(base, head, comparison_commits_per_page=commits_per_page).complete()
        except GithubException as error:
            if error.status == 404:  # PyGithub does not raise `UnknownObjectException` for "No common ancestor".
                return None
            raise

    def is_own_commit(self, sha: str) -> bool:
        """Return whether this App created the commit `sha`, and nobody amended or rebased it."""
        return self._has_own_authorship(self.api.get_git_commit(sha))

    def _has_own_authorship(self, commit: GitCommit) -> bool:
        # Amending or rebasing keeps the author. GitHub is the committer of the commits that it signs for an App.
        login = self.connection.login
        return commit.author.name == login and commit.committer.name in (login, "GitHub", "GitHub Enterprise")

    def fetch_tree(self, sha: str, *, recursive: bool) -> tuple[dict[str, TreeEntry], bool]:
        """Return the entries of the commit or tree `sha` by path, and whether the listing is complete."""
        tree = self.api.get_git_tree(sha, recursive)
        entries = {entry.path: TreeEntry(entry.mode, entry.sha, entry.size or 0) for entry in tree.tree}
        return entries, not tree.truncated

    def fetch_blob(self, sha: str) -> bytes:
        """Return the content of the blob `sha`."""
        return base64.b64decode(self.api.get_git_blob(sha).content)

    @contextmanager
    def download_archive(self, commit: str) -> Iterator[IO[bytes]]:
        """Yield the gzipped tarball of `commit` as an anonymous temporary file.

        Raise `RepositoryTooLargeError` if it exceeds `MAX_ARCHIVE_BYTES`.
        """
        with tempfile.TemporaryFile() as file:
            # The URL is on another host, and contains its own short-lived credential.
            with requests.get(self.api.get_archive_link("tarball", commit), stream=True, timeout=60) as response:
                if not response.ok:
                    raise GithubException(response.status_code, headers=dict(response.headers.lower_items()))
                for chunk in response.iter_content(1 << 20):
                    file.write(chunk)
                    if file.tell() > MAX_ARCHIVE_BYTES:
                        raise RepositoryTooLargeError(
                            f"the archive of commit {commit[:10]} is over {MAX_ARCHIVE_BYTES:,} bytes"
                        )
            file.seek(0)
            yield file

    def create_commit(
        self, base: str, files: Mapping[str, tuple[str, bytes]], message: str, parents: Sequence[str], sign_off: bool
    ) -> str:
        """Commit the tree of `base` with `files`, the new mode and content by path, and return the commit's SHA."""
        entries = []
        for path, (mode, content) in files.items():
            blob = self.send_write("POST", "git/blobs", content=base64.b64encode(content).decode(), encoding="base64")
            entries.append({"path": path, "mode": mode, "type": "blob", "sha": blob["sha"]})
        base_tree_sha = self.api.get_git_commit(base).tree.sha
        tree_sha = self.send_write("POST", "git/trees", base_tree=base_tree_sha, tree=entries)["sha"]
        # Without an author, GitHub attributes the commit to the App and signs it.
        commit = self.send_write("POST", "git/commits", message=message, tree=tree_sha, parents=parents)
        if sign_off:  # The trailer must match that author, whose email address is only in the response.
            message += "\n\nSigned-off-by: {name} <{email}>".format_map(commit["author"])
            commit = self.send_write("POST", "git/commits", message=message, tree=tree_sha, parents=parents)
        return str(commit["sha"])

    def create_branch(self, branch: str, sha: str) -> None:
        """Create `branch` at `sha`. Raise `WriteRejectedError` if it exists."""
        self.send_write("POST", "git/refs", ref=f"refs/heads/{branch}", sha=sha)

    def fast_forward_branch(self, branch: str, sha: str) -> None:
        """Move `branch` to `sha`. Raise `WriteRejectedError` if that is not a fast-forward."""
        self.send_write("PATCH", f"git/refs/heads/{quote(branch)}", sha=sha, force=False)

    def delete_branch(self, branch: str) -> None:
        """Delete `branch`. Raise `WriteRejectedError` if it is protected or does not exist."""
        self.send_write("DELETE", f"git/refs/heads/{quote(branch)}")

    def list_items(self, path: str, **parameters: str) -> Iterable[Any]:
        """Return the JSON items of every page of `path`, relative to the repository's URL."""
        return paginate_json(self.connection.github.requester, f"{self.api.url}/{path}", **parameters)

    def list_own_pulls(self) -> list[PullRequestSummary]:
        """Return every pull request that this App has opened. Only the issues endpoint filters by author."""
        pulls = map(self._parse_summary, self.list_items("issues", state="all", creator=self.connection.login))
        return [pull for pull in pulls if pull.is_own]

    def list_pulls_from_branch(self, repository: RepositoryInfo, branch: str) -> list[PullRequestSummary]:
        """Return every pull request, open or closed, whose head is `branch` of `repository`."""
        head = f"{repository.name.partition('/')[0]}:{branch}"
        return list(map(self._parse_summary, self.list_items("pulls", state="all", head=head)))

    def list_open_pulls(self, base_branch: str) -> list[PullRequestSummary]:
        """Return the open pull requests against `base_branch`."""
        return list(map(self._parse_summary, self.list_items("pulls", state="open", base=base_branch)))

    def create_pull(self, branch: str, base_branch: str, title: str, body: str) -> int:
        """Open a pull request from `branch` against `base_branch`, and return its number."""
        return int(self.send_write("POST", "pulls", head=branch, base=base_branch, title=title, body=body)["number"])

    def complete_check_run(self, name: str, external_id: str, commit: str, output: CheckOutput) -> None:
        """Create or update the one neutral check run with this `name` and `external_id` on `commit`.

        It is created as completed, so a killed worker cannot leave one in progress.
        """
        fields: dict[str, Any] = {
            "status": "completed",
            "conclusion": "neutral",
            "output": {"title": output.title, "summary": output.summary},
            "actions": [action._asdict() for action in output.actions],
        }
        if run_id := self.find_check_run(name, external_id, commit):
            self.send_write("PATCH", f"check-runs/{run_id}", **fields)
        else:
            self.send_write("POST", "check-runs", name=name, head_sha=commit, external_id=external_id, **fields)

    def find_check_run(self, name: str, external_id: str, commit: str) -> int | None:
        """Return the id of this App's check run with this `name` and `external_id` on `commit`, if there is one."""
        for run in self.api.get_commit(commit).get_check_runs(name, filter="all"):
            if run.app is not None and run.app.id == self.connection.app_id and run.external_id == external_id:
                return run.id
        return None

    def _parse_summary(self, item: Any) -> PullRequestSummary:
        is_open, is_merged = item["state"] == "open", bool(item.get("pull_request", item).get("merged_at"))
        is_own = self.is_own_user(item["user"])
        return PullRequestSummary(item["number"], item.get("body") or "", is_open, is_merged, is_own)
