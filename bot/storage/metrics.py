"""Prometheus metrics. They are aggregated in Redis, so any webhook server exports those of all processes."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from .. import redis_keys
from ..jobs.queues import QUEUE_NAMES, get_queue

_COUNTERS = {
    "jobs": ("result", "Job executions, by result: done, postponed, retried or failed."),
    "findings": ("rule", "Findings posted in reviews, by rule."),
    "outcomes": ("outcome", "Findings that reached an outcome."),
    "github_errors": ("status", "Jobs that failed with a GitHub error, by HTTP status or `network`."),
    "redeliveries": ("event", "Redeliveries requested for failed webhook deliveries."),
}
"""The label name and help text of each counter."""
_LATENCY_BOUNDS = ("0.5", "1", "2", "5", "10", "30", "60", "300", "1800", "+Inf")
_RATE_LIMIT_WINDOW_SECONDS = 300
_MINIMUM_MEMBER = "least"  # A stored format.


def increment_counter(redis: Any, name: str, label_value: str) -> None:
    """Increment the counter `name`. `label_value` must not identify a repository or an account."""
    redis.hincrby(redis_keys.METRIC_COUNTER.format(name=name), label_value)


def observe_review_latency(redis: Any, seconds: float) -> None:
    """Record the `seconds` from a webhook delivery to the completion of its review."""
    key, bound = redis_keys.METRIC_LATENCY, next(bound for bound in _LATENCY_BOUNDS if seconds <= float(bound))
    redis.pipeline().hincrby(key, bound).hincrbyfloat(key, "sum", seconds).execute()


def observe_rate_limit(redis: Any, remaining: int) -> None:
    """Record the number of requests `remaining` in an installation's rate limit."""
    key = redis_keys.METRIC_RATE_LIMIT.format(window=int(time.time()) // _RATE_LIMIT_WINDOW_SECONDS)
    ttl_seconds = 2 * _RATE_LIMIT_WINDOW_SECONDS
    redis.pipeline().zadd(key, {_MINIMUM_MEMBER: remaining}, lt=True).expire(key, ttl_seconds).execute()


def render_metrics(redis: Any) -> bytes:
    """Return every metric in `redis` in the Prometheus text format."""
    registry = CollectorRegistry()
    registry.register(_RedisCollector(redis))
    return generate_latest(registry)


class _RedisCollector(Collector):
    def __init__(self, redis: Any) -> None:
        self._redis = redis

    def collect(self) -> Iterator[Metric]:
        yield from self._collect_queue_metrics()
        for name, (label, help_text) in _COUNTERS.items():
            counter = CounterMetricFamily(f"tcid_{name}", help_text, labels=[label])
            for label_value, count in sorted(self._redis.hgetall(redis_keys.METRIC_COUNTER.format(name=name)).items()):
                counter.add_metric([label_value.decode()], int(count))
            yield counter
        latency_values = self._redis.hmget(redis_keys.METRIC_LATENCY, *_LATENCY_BOUNDS, "sum")
        *counts, total_seconds = (float(value or 0) for value in latency_values)
        buckets = list(zip(_LATENCY_BOUNDS, accumulate(counts), strict=True))
        yield HistogramMetricFamily(
            "tcid_review_seconds", "Latency from a webhook delivery to its check run.", buckets, total_seconds
        )
        current_window = int(time.time()) // _RATE_LIMIT_WINDOW_SECONDS
        minimums = [
            self._redis.zscore(redis_keys.METRIC_RATE_LIMIT.format(window=window), _MINIMUM_MEMBER)
            for window in (current_window - 1, current_window)
        ]
        yield GaugeMetricFamily(
            "tcid_github_calls_left",
            "The minimum remaining rate limit of any installation in the last 5 to 10 minutes.",
            min((minimum for minimum in minimums if minimum is not None), default=None),
        )

    def _collect_queue_metrics(self) -> Iterator[Metric]:
        depth = GaugeMetricFamily("tcid_queue_jobs", "Jobs, by queue and state.", labels=["lane", "state"])
        age = GaugeMetricFamily("tcid_queue_age_seconds", "The age of the oldest queued job.", labels=["lane"])
        for queue_name in QUEUE_NAMES:
            queue = get_queue(self._redis, queue_name)
            depth.add_metric([queue_name, "queued"], queue.count)
            registries = queue.scheduled_job_registry, queue.started_job_registry, queue.failed_job_registry
            for state, registry in zip(("postponed", "running", "failed"), registries, strict=True):
                depth.add_metric([queue_name, state], self._redis.zcard(registry.key))
            # Jobs are inserted at both ends, so the oldest may be at any index. Only the first 1,000 are read.
            enqueue_times = [job.enqueued_at for job in queue.get_jobs(0, 1000) if job.enqueued_at]
            ages = ((datetime.now(UTC) - enqueued_at).total_seconds() for enqueued_at in enqueue_times)
            age.add_metric([queue_name], max(ages, default=0))
        yield from (depth, age)
