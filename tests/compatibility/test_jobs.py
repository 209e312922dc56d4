"""Jobs that release 17fa763 queued."""

from types import SimpleNamespace

import pytest

from tcid_bot.jobs.queues import QUEUE_NAMES, enqueue_job, get_queue
from tcid_bot.jobs.types import CatchUpJob, CloseJob, CommandJob, InstallJob, ReviewJob, ScanJob, UninstallJob
from tcid_bot.runner.worker import Worker

from .fixtures import load_redis_dump, select_stored_keys

EXPECTED_JOBS = {
    "run_review": ReviewJob("delivery-1", 7, "acme/shop", 12, "a" * 40),
    "run_catch_up": CatchUpJob("delivery-2", 7, "acme/shop", 12),
    "run_command": CommandJob("delivery-3", 7, "acme/shop", 12, "ignore", "octocat", 345),
    "run_close": CloseJob("delivery-4", 7, "acme/shop", 12, attempt=2),
    "run_scan": ScanJob("delivery-5", 7, "acme/shop", "install", True),
    "run_install": InstallJob("delivery-6", 7, ["acme/shop", "acme/site"], False),
    "run_forget": UninstallJob("delivery-7", 7, [101, 102], True),
}


def find_queued_job(redis, function_name):
    queues = [get_queue(redis, name) for name in QUEUE_NAMES]
    jobs = [
        queue.fetch_job(job_id)
        for queue in queues
        for job_id in (*queue.job_ids, *queue.scheduled_job_registry.get_job_ids())
    ]
    (job,) = (job for job in jobs if job.func_name == f"tcid_bot.worker.{function_name}")
    return job


@pytest.mark.parametrize("function_name", EXPECTED_JOBS)
def test_stored_job_reaches_the_worker_with_every_field(redis, monkeypatch, function_name):
    load_redis_dump(redis, "redis-jobs.json")
    received_jobs = []
    worker = SimpleNamespace(dispatch_job=lambda job, *_: received_jobs.append(job))
    monkeypatch.setattr(Worker, "current", worker, raising=False)
    stored_job = find_queued_job(redis, function_name)
    stored_job.func(*stored_job.args, **stored_job.kwargs)
    assert received_jobs == [EXPECTED_JOBS[function_name]]


@pytest.mark.parametrize("function_name", EXPECTED_JOBS)
def test_new_job_has_the_stored_queue_and_payload(redis, function_name):
    load_redis_dump(redis, "redis-jobs.json")
    stored_job = find_queued_job(redis, function_name)
    redis.flushall()
    enqueue_job(redis, EXPECTED_JOBS[function_name])
    new_job = find_queued_job(redis, function_name)
    assert new_job.origin == stored_job.origin
    assert select_stored_keys(new_job.args, stored_job.args) == stored_job.args
