"""Request the redelivery of failed webhook deliveries. GitHub never retries them automatically."""

import logging
import time
from collections import defaultdict
from itertools import islice
from typing import Any

from .. import redis_keys
from ..github.app import App
from ..github.types import WebhookDelivery
from ..storage.metrics import increment_counter

POLL_INTERVAL_SECONDS = 120
_RETENTION_SECONDS = 3 * 24 * 3600  # How long GitHub allows a redelivery.
_MAX_LISTING_LAG_SECONDS = 600  # A delivery may appear in the list this late.
_MAX_ATTEMPTS = 10
_MAX_REDELIVERIES_PER_POLL = 200
_PERMANENT_STATUS_CODES = (400, 413)

log = logging.getLogger(__name__)


def redeliver_failed_webhooks(app: App, redis: Any) -> None:
    """Request redeliveries for `app`, unless a worker has done so in the last `POLL_INTERVAL_SECONDS`."""
    if not redis.set(redis_keys.REDELIVERY_LOCK, 1, nx=True, ex=POLL_INTERVAL_SECONDS):
        return
    now, attempts_by_guid = time.time(), defaultdict[str, list[WebhookDelivery]](list)
    cursor = float(redis.get(redis_keys.REDELIVERY_CURSOR) or 0)
    for delivery in app.list_deliveries(since=max(cursor, now - _RETENTION_SECONDS)):
        attempts_by_guid[delivery.guid].append(delivery)
    failed_deliveries = [
        attempts[-1]
        for guid, attempts in reversed(attempts_by_guid.items())
        if not any(map(_is_final, attempts))
        and int(redis.get(redis_keys.REDELIVERY_ATTEMPTS.format(guid=guid)) or 0) < _MAX_ATTEMPTS
    ]
    cursor = min([now - _MAX_LISTING_LAG_SECONDS, *(delivery.timestamp for delivery in failed_deliveries)])
    redis.set(redis_keys.REDELIVERY_CURSOR, cursor)
    due_deliveries = (
        delivery
        for delivery in failed_deliveries
        if not redis.exists(redis_keys.REDELIVERY_BACKOFF.format(guid=delivery.guid))
    )
    for delivery in islice(due_deliveries, _MAX_REDELIVERIES_PER_POLL):
        attempts_key = redis_keys.REDELIVERY_ATTEMPTS.format(guid=delivery.guid)
        attempt_count, _ = redis.pipeline().incr(attempts_key).expire(attempts_key, 2 * _RETENTION_SECONDS).execute()
        # The backoff is exponential, so that the attempts span a day-long outage of the webhook server.
        backoff_seconds = POLL_INTERVAL_SECONDS * 2 ** (attempt_count - 1)
        redis.set(redis_keys.REDELIVERY_BACKOFF.format(guid=delivery.guid), 1, ex=backoff_seconds)
        app.request_redelivery(delivery.id)
        increment_counter(redis, "redeliveries", delivery.event)
        log.info("delivery %s: requested a redelivery", delivery.guid)


def _is_final(delivery: WebhookDelivery) -> bool:
    return 200 <= delivery.status_code < 300 or delivery.status_code in _PERMANENT_STATUS_CODES
