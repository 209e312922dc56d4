"""The fake GitHub rejects the requests that GitHub rejects, which the other bot tests rely on."""

import time

import jwt
import pytest
import requests

from tests.support.bot_driver import open_pull
from tests.support.fake_github.fix_diffs import find_code_changes
from tests.support.fake_github.state import APP_ID, INSTALLATION_ID, Token, get_app_key
from tests.support.fake_github.webhooks import build_payload

LINES = [f"{number}\n".encode() for number in range(1, 41)]


def request_token(github, issuer=APP_ID, lifetime_seconds=300, key=None):
    claims = {"iss": str(issuer), "iat": int(time.time()) - 60, "exp": int(time.time()) + lifetime_seconds}
    token = jwt.encode(claims, key or get_app_key(), "HS256" if key else "RS256")
    url = f"{github.url}/app/installations/{INSTALLATION_ID}/access_tokens"
    return requests.post(url, json={}, headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def pull(github):
    """Its hunks show lines 1 to 4 and 37 to 40."""
    return open_pull(github, {"a": b"".join([b"x\n", *LINES[1:-1], b"y\n"])}, base={"a": b"".join(LINES)})


@pytest.fixture
def call(github, pull):
    headers = {"Authorization": f"token {request_token(github).json()['token']}"}

    def call(path, body=None):
        url = f"{github.url}/repos/{path}"
        return requests.request("POST" if body else "GET", url, json=body, headers=headers).status_code

    return call


@pytest.mark.parametrize(
    "invalid_options", [{"issuer": 1}, {"lifetime_seconds": -1}, {"lifetime_seconds": 700}, {"key": "k" * 32}]
)
def test_flawed_jwt_is_refused(github, invalid_options):
    assert (request_token(github).status_code, request_token(github, **invalid_options).status_code) == (201, 401)


def test_token_is_bounded_by_installation_permission_and_time(github, call):
    github.create_repository("ada/other", installed=False).commit("main", {"a": b""})
    assert (call("acme/shop/git/trees/main"), call("ada/other/git/trees/main")) == (200, 404)
    github.create_repository("zed/other", installation=5).commit("main", {"a": b""})
    assert call("zed/other/git/trees/main") == 404
    del github.permissions["contents"]
    assert call("acme/shop/git/trees/main") == 403
    github.tokens = dict.fromkeys(github.tokens, Token(INSTALLATION_ID, time.time() - 1))
    assert call("acme/shop/pulls/1") == 401


@pytest.mark.parametrize(
    ("anchor", "status"),
    [
        ({"line": 4}, 200),
        ({"line": 5}, 422),
        ({"start_line": 37, "line": 40}, 200),
        ({"start_line": 4, "line": 37}, 422),
        ({"line": 1, "path": "README.md"}, 422),
    ],
)
def test_one_comment_outside_a_hunk_fails_the_whole_review(pull, call, anchor, status):
    good = {"path": "a", "line": 1, "side": "RIGHT", "body": "Hello"}
    review = {"event": "COMMENT", "body": "Hello", "comments": [good, good | anchor]}
    assert call("acme/shop/pulls/1/reviews", review) == status
    assert len(pull.comments) == (2 if status == 200 else 0)


def test_departures_from_the_description_are_recorded(github, pull, call):
    pull.state = "merged"
    call("acme/shop/pulls/1")
    call("acme/shop/pulls/1/reviews", {"event": "PRAISE"})
    call("acme/shop/pulls/1/files?size=2")
    call("acme/shop/stargazers")
    for violation, word in zip(github.violations, ["merged", "PRAISE", "size", "stargazers"], strict=True):
        assert word in violation
    github.violations.clear()


def test_webhook_payload_is_validated_and_has_only_published_properties(github, pull, receiver):
    github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened") | {"number": "one"})
    (violation,) = github.violations
    assert "$.number" in violation
    github.violations.clear()
    assert "account" not in build_payload("pull_request", github.build_pull_event(pull, "opened"))["installation"]


@pytest.mark.parametrize(
    ("path", "old", "new", "is_code_change"),
    [
        ("A.java", b"/** One. */ int a;", b"/** Two. */ int a;", False),
        ("A.java", b"/** One. */ int a;", b"/** One. */ int b;", True),
        ("A.java", b'String a = "// one";', b'String a = "// two";', True),
        ("a.test.js", b"it('one', () => f('a'))", b"it('two', () => f('a'))", False),
        ("a.test.js", b"it('one', () => f('a'))", b"it('one', () => f('b'))", True),
        ("a.test.js.snap", b"exports[`one 1`] = `1`;", b"exports[`two 1`] = `1`;", False),
        ("a.test.js.snap", b"exports[`one 1`] = `1`;", b"exports[`one 1`] = `2`;", True),
        ("secret.env", None, b"TOKEN=1", True),
    ],
)
def test_fix_diff_audit_accepts_only_descriptions_and_snapshot_keys(github, path, old, new, is_code_change):
    pull = open_pull(github, {path: new}, base={path: old})
    assert find_code_changes(pull.repository, pull.base_sha, pull.head_sha) == [path] * is_code_change
