"""The Flask application: verify a webhook's signature and enqueue its jobs, and serve health and metrics."""

import hmac
import json
import logging
import os
from collections.abc import Collection, Sequence

from flask import Flask, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from redis import Redis, RedisError

from ..jobs.queues import enqueue_job
from ..logging_config import bind_delivery_id
from ..storage.metrics import render_metrics
from .event_routing import route_event

MAX_BODY_BYTES = 25 * 1024 * 1024  # GitHub's maximum payload size.

log = logging.getLogger(__name__)


def create_app(secrets: Sequence[str], redis: Redis, allowed_accounts: Collection[str] = ()) -> Flask:
    """Return an application that accepts webhooks signed with any of `secrets`, from `allowed_accounts` or else all.

    It returns 202 only after an event's jobs are in `redis`.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES

    @app.post("/webhook")
    def handle_webhook() -> ResponseReturnValue:
        body = request.get_data()  # Before `request.form`, which would consume the stream.
        signature = request.headers.get("X-Hub-Signature-256", "")
        if not any(is_valid_signature(secret, body, signature) for secret in secrets):
            log.warning("rejected a delivery whose signature does not match TCID_WEBHOOK_SECRET")
            return {"error": "the signature does not match the webhook secret"}, 401
        event = request.headers.get("X-GitHub-Event", "")
        delivery_id = request.headers.get("X-GitHub-Delivery", "unknown")
        try:
            jobs = route_event(event, delivery_id, json.loads(request.form.get("payload", body)), allowed_accounts)
        except ValueError:
            return {"error": "the body is not a valid JSON payload for the event in X-GitHub-Event"}, 400
        with bind_delivery_id(delivery_id):
            for job in jobs:
                enqueue_job(redis, job)
                log.info("%s: queued", job)
        return {"queued": len(jobs)}, 202 if jobs else 200

    @app.get("/healthz")
    def check_health() -> ResponseReturnValue:
        redis.ping()
        return {"status": "ok"}

    @app.get("/metrics")
    def export_metrics() -> ResponseReturnValue:
        return render_metrics(redis), {"Content-Type": CONTENT_TYPE_LATEST}

    @app.errorhandler(RedisError)
    def handle_redis_error(error: RedisError) -> ResponseReturnValue:
        log.error("Redis is unavailable: %s", error)
        return {"error": "the queue is unavailable"}, 503

    return app


def compute_signature(secret: str, body: bytes) -> str:
    """Return the `X-Hub-Signature-256` header of `body` under `secret`."""
    return "sha256=" + hmac.digest(os.fsencode(secret), body, "sha256").hex()


def is_valid_signature(secret: str, body: bytes, signature: str) -> bool:
    """Return whether `signature` is that of `body` under `secret`. The comparison takes constant time."""
    return hmac.compare_digest(compute_signature(secret, body).encode(), signature.encode())
