import json
import zlib
from urllib.parse import urlencode

import pytest
import requests
from redis import Redis

from tcid_bot.web.app import MAX_BODY_BYTES, create_app, is_valid_signature
from tests.support.bot_driver import UNRELATED, open_pull

pytestmark = pytest.mark.usefixtures("receiver")


@pytest.fixture
def pull(github):
    return open_pull(github, UNRELATED)


def test_githubs_published_signature_is_accepted():
    signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_valid_signature("It's a Secret to Everybody", b"Hello, World!", signature)
    assert not is_valid_signature("It's a Secret to Everybody", b"Hello, World?", signature)


@pytest.mark.parametrize("signature", [None, "", "sha256=" + "0" * 64, "sha256=é"])
def test_bad_signature_is_401_and_queues_nothing(github, queue, pull, signature):
    body = json.dumps(github.build_pull_event(pull, "opened")).encode()
    assert (
        github.post_webhook(body, github.build_headers("pull_request", body) | {"X-Hub-Signature-256": signature})
        == 401
    )
    assert queue.count == 0


def test_job_is_versioned_json_that_holds_only_identifiers(github, queue, pull):
    body = json.dumps(github.build_pull_event(pull, "opened")).encode()
    assert github.post_webhook(body, github.build_headers("pull_request", body) | {"X-GitHub-Delivery": "d-1"}) == 202
    (job,) = queue.jobs
    payload = {"version": 1, "delivery": "d-1", "installation": 77, "repository": "acme/shop"}
    payload |= {"number": 1, "head": pull.head_sha, "attempt": 0, "repository_id": pull.repository.id}
    stored = json.loads(zlib.decompress(queue.connection.hget(job.key, "data")))
    assert stored == ["tcid_bot.worker.run_review", None, [payload], {}]


def test_form_encoded_delivery_is_read(github, queue, pull):
    body = urlencode({"payload": json.dumps(github.build_pull_event(pull, "opened"))}).encode()
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert github.post_webhook(body, github.build_headers("pull_request", body) | form) == 202
    assert queue.count == 1


@pytest.mark.parametrize(
    ("event", "action", "fields", "jobs"),
    [
        ("pull_request", "reopened", {}, 1),
        ("pull_request", "edited", {"changes": {"base": {"ref": {"from": "next"}}}}, 1),
        ("pull_request", "edited", {"changes": {"title": {"from": "Old"}}}, 0),
        ("pull_request", "labeled", {}, 0),
        ("pull_request_review", "submitted", {}, 0),
        ("check_run", "completed", {"check_run": {}}, 0),
        ("check_suite", "requested", {"check_suite": {}}, 0),
    ],
)
def test_only_a_new_diff_or_a_rerun_is_queued(github, queue, pull, event, action, fields, jobs):
    assert github.deliver_webhook(event, github.build_pull_event(pull, action, **fields)) == (202 if jobs else 200)
    assert queue.count == jobs


def test_ping_is_answered(github):
    assert github.deliver_webhook("ping", {"hook_id": 1}) == 200


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b"[]", b'{"action": "opened"}'])
def test_malformed_event_is_400_and_queues_nothing(github, queue, body):
    assert github.post_webhook(body, github.build_headers("pull_request", body)) == 400
    assert queue.count == 0


def test_oversized_body_is_413(queue):
    client = create_app(["secret"], queue.connection).test_client()
    assert client.post("/webhook", data=bytes(MAX_BODY_BYTES + 1)).status_code == 413


def test_health_is_200_while_redis_answers(receiver):
    assert requests.get(f"{receiver}/healthz").json() == {"status": "ok"}


def test_without_redis_neither_route_claims_success(github, pull, tmp_path):
    gone = Redis.from_url(f"unix://{tmp_path}/gone")
    client = create_app([github.webhook_secret], gone).test_client()
    body = json.dumps(github.build_pull_event(pull, "opened")).encode()
    assert client.post("/webhook", data=body, headers=github.build_headers("pull_request", body)).status_code == 503
    assert client.get("/healthz").status_code == 503
