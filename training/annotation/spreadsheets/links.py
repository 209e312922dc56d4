"""Builds the URL of a pair's line."""

import re
from urllib.parse import quote

from tcid.errors import TcidError
from tcid.project import git

from ...corpus.repositories import Repository
from ...datasets.labels import PairLocation

# A remote may hold a token before its `@`, which must not reach a sheet.
_HTTP_REMOTE = re.compile(r"(https?://)(?:[^/]*@)?([\w.-]+(?::\d+)?)/([\w./~%-]+)")
_SSH_REMOTE = re.compile(r"ssh://(?:[^/]*@)?([\w.-]+)(?::\d+)?/([\w./~-]+)|(?:[^/]*@)?([\w.-]{2,}):(?!//)/?([\w./~-]+)")


def find_web_url(repository: Repository, host: str) -> str | None:
    """Return the web URL of `repository` on `host`. For a user's clone, it is read from the remote `origin`."""
    try:
        directory = repository.directory
        remote = (
            git.run_command(directory, "remote", "get-url", "origin").decode(errors="replace").strip()
            if directory
            else None
        )
    except TcidError:
        return None
    remote_url = remote or f"{host}/{repository.name}"
    if http_match := _HTTP_REMOTE.fullmatch(remote_url):
        web_url = f"{http_match[1]}{http_match[2]}/{http_match[3]}"
    elif ssh_match := _SSH_REMOTE.fullmatch(remote_url):
        web_url = "https://" + "/".join(filter(None, ssh_match.groups()))
    else:
        return None
    return web_url.rstrip("/").removesuffix(".git")


def build_line_url(location: PairLocation, repository: Repository, web_url: str | None) -> str | None:
    """Return the GitHub URL of `location` under `web_url`, or else the local URL of its file."""
    if web_url:
        return f"{web_url}/blob/{location.commit}/{quote(location.path, errors='surrogateescape')}#L{location.line}"
    return (repository.directory / location.path).as_uri() if repository.directory else None
