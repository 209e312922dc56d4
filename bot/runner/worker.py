"""The RQ worker. It runs each job under a lease on its subject, and retries or reports its errors."""

import logging
import os
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import ClassVar, override

from redis import Redis
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job as RqJob
from rq.worker import WorkerStatus

from tcid.judge.settings import JudgeSettings
from tcid.scoring.base import Scorer
from tcid.scoring.loader import load_scorer

from ..errors import JobAbandonedError, JobDeferred, RepositoryMovedError
from ..github.app import App
from ..github.errors import get_error_status
from ..github.types import RepositoryLocation
from ..handlers.context import JobContext
from ..jobs import retry_policy
from ..jobs.lease import LEASE_SECONDS, Lease
from ..jobs.queues import connect_redis, enqueue_job, get_queue
from ..jobs.retry_policy import describe_job_error
from ..jobs.types import Job, QueueName, RepositoryJob, UninstallJob
from ..logging_config import bind_delivery_id
from ..settings import BotSettings
from ..storage import metrics
from .access_audit import schedule_access_audit
from .redelivery import redeliver_failed_webhooks

type Handler[AnyJob] = Callable[[JobContext, AnyJob], str]
type FailureHandler[AnyJob] = Callable[[JobContext, AnyJob, str], object]

_MAINTENANCE_INTERVAL_SECONDS = 10
_FAILURE_REPORT_DELAY_SECONDS = 1800
_MAX_FAILURE_REPORT_ATTEMPTS = 48

log = logging.getLogger(__name__)


class Worker(SimpleWorker):
    """Runs one queue's jobs in its own process, so that the model is loaded once and is never forked."""

    current: ClassVar[Worker]
    """RQ calls a job's function with only the payload. The function finds its worker here."""

    def __init__(
        self,
        redis: Redis,
        queue_name: QueueName,
        app: App,
        scorer: Scorer,
        judge: JudgeSettings | None = None,
        supervisor_pid: int | None = None,
        allowed_accounts: Collection[str] = (),
    ) -> None:
        # RQ requeues the jobs of killed workers during maintenance, which an idle worker runs
        # 15 s before its `worker_ttl` expires.
        intervals = {
            "maintenance_interval": _MAINTENANCE_INTERVAL_SECONDS - 1,
            "worker_ttl": _MAINTENANCE_INTERVAL_SECONDS + 15,
        }
        super().__init__([get_queue(redis, queue_name)], serializer="json", **intervals)  # type: ignore[arg-type]
        self._queue_name = queue_name
        # A socket that was opened before RQ increased the timeout would time out during a blocking dequeue.
        self.connection.connection_pool.disconnect()
        self.connection.connection_pool.reset()
        self._app, self._scorer, self._judge = app, scorer, judge
        self._supervisor_pid, self._allowed_accounts = supervisor_pid, allowed_accounts
        Worker.current = self

    @override
    def subscribe(self) -> None:
        """Disable RQ's remote commands. With redis-py 8, their thread can delay an exit by a minute."""

    @override
    def get_heartbeat_ttl(self, job: RqJob, working_time: float = 0.0) -> int:
        """Return `LEASE_SECONDS`, so that `job` counts as abandoned when its lease expires, before its timeout."""
        return LEASE_SECONDS

    @override
    def execute_job(self, job: RqJob, queue: Queue) -> None:
        """Execute `job` as RQ does, and keep the arguments of `maintain_heartbeats`."""
        self._rq_job, self._execution = job, self.prepare_execution(job)
        self.perform_job(job, queue, self._execution)
        self.set_state(WorkerStatus.IDLE)

    @override
    def run_maintenance_tasks(self) -> None:
        """Recover lost jobs and deliveries. Stop if the supervisor was killed, since nothing else stops this worker."""
        if self._supervisor_pid not in (None, os.getppid()):
            raise StopRequested
        (queue,) = self.queues
        # A worker that was killed during maintenance would otherwise hold these locks for 5 and 15 minutes.
        for lock_key in (queue.started_job_registry.cleanup_lock_key, queue.registry_cleaning_key):
            if self.connection.ttl(lock_key) > _MAINTENANCE_INTERVAL_SECONDS:
                self.connection.expire(lock_key, _MAINTENANCE_INTERVAL_SECONDS)
        super().run_maintenance_tasks()  # type: ignore[no-untyped-call]
        if self._queue_name == "scans" and self.scheduler:
            try:
                schedule_access_audit(self.connection)
                redeliver_failed_webhooks(self._app, self.connection)
            except StopRequested:  # RQ's signal handler raises it at any point in an idle worker.
                raise
            except Exception as error:
                log.warning("cannot schedule the access audit or list failed deliveries: %s", describe_job_error(error))

    def dispatch_job[AnyJob: Job](
        self, job: AnyJob, handler: Handler[AnyJob], on_failure: FailureHandler[AnyJob] | None = None
    ) -> None:
        """Run `handler` on `job`, or defer `job` while another worker holds its lease.

        `on_failure` is called with the cause of a permanent failure, to report it to users.
        """
        lease = Lease(self.connection, job.lease_key, lambda: self.maintain_heartbeats(self._rq_job, self._execution))
        with bind_delivery_id(job.delivery_id):
            try:
                with lease:
                    result = self._run_attempt(job, lease, handler, on_failure)
            except JobDeferred as deferral:
                log.info("%s: %s; deferred by %d s", job, deferral, deferral.delay_seconds)
                enqueue_job(self.connection, job, deferral.delay_seconds, self._received_at)
                result = "postponed"
        metrics.increment_counter(self.connection, "jobs", result)

    @property
    def _received_at(self) -> float:
        return float(self._rq_job.meta.get("received") or self._rq_job.created_at.timestamp())

    def _run_attempt[AnyJob: Job](
        self, job: AnyJob, lease: Lease, handler: Handler[AnyJob], on_failure: FailureHandler[AnyJob] | None
    ) -> str:
        """Run `handler` on `job` once, and return the `result` label of the jobs metric."""
        try:
            if self._rq_job.retries_left == 0:
                raise JobAbandonedError
            log.info("%s: %s", job, self._run_or_relocate(job, lease, handler))
            return "done"
        except JobDeferred:
            raise
        except Exception as error:
            cause, delay_seconds = describe_job_error(error), retry_policy.get_retry_delay(error, job.attempt)
            if status := get_error_status(error):
                metrics.increment_counter(self.connection, "github_errors", status)
            if delay_seconds is None:
                stack_trace = "".join(traceback.format_tb(error.__traceback__)).rstrip()
                log.error("%s: failed permanently: %s\n%s", job, cause, stack_trace)
        if delay_seconds is None and on_failure:
            try:
                with self._open_context(job, lease) as context:
                    on_failure(context, job, cause)
            except Exception as error:
                log.error("%s: cannot report the failure: %s", job, describe_job_error(error))
                # Users cannot see an unreported failure, so retry for as long as GitHub may recover.
                is_recoverable = isinstance(error, JobDeferred) or retry_policy.is_recoverable(error)
                if job.attempt < _MAX_FAILURE_REPORT_ATTEMPTS and is_recoverable:
                    delay_seconds = _FAILURE_REPORT_DELAY_SECONDS
        if delay_seconds is None:
            return "failed"
        log.warning("%s: %s; retrying in %d s", job, cause, delay_seconds)
        enqueue_job(self.connection, replace(job, attempt=job.attempt + 1), delay_seconds, self._received_at)
        return "retried"

    def _run_or_relocate[AnyJob: Job](self, job: AnyJob, lease: Lease, handler: Handler[AnyJob]) -> str:
        """Run `handler`, or enqueue `job` again for its repository's current location. Return a summary for the log."""
        try:
            if isinstance(job, RepositoryJob) and job.repository_id is None:
                raise RepositoryMovedError
            with self._open_context(job, lease) as context:
                return handler(context, job)
        except Exception as error:
            if not (isinstance(job, RepositoryJob) and retry_policy.may_have_moved(error)):
                raise
            location = self._app.locate_repository(job.installation_id, job.repository, job.repository_id)
            if location != (job.installation_id, job.repository, job.repository_id):
                return self._relocate_job(job, location)
            if isinstance(error, RepositoryMovedError):
                raise ConnectionError("GitHub's responses disagree on the repository's name") from None
            raise

    def _relocate_job(self, job: RepositoryJob, location: RepositoryLocation | None) -> str:
        if job.repository_id and (location is None or location.installation_id != job.installation_id):
            enqueue_job(self.connection, UninstallJob(job.delivery_id, job.installation_id, [job.repository_id]))
        if location is None:
            return "skipped: the App no longer has access to the repository"
        if self._allowed_accounts and location.name.partition("/")[0].lower() not in self._allowed_accounts:
            return "skipped: the repository's owner is not in TCID_ACCOUNTS"
        relocated_job = replace(
            job, installation_id=location.installation_id, repository=location.name, repository_id=location.id
        )
        enqueue_job(self.connection, relocated_job, received_at=self._received_at)
        return f"queued again for {location.name} in installation {location.installation_id}"

    @contextmanager
    def _open_context(self, job: Job, lease: Lease) -> Iterator[JobContext]:
        with self._app.open_installation(job.installation_id, lease.renew) as installation:
            try:
                yield JobContext(
                    job.installation_id, installation, self.connection, self._scorer, self._judge, self._received_at
                )
            finally:
                if installation.has_pending_write:
                    lease.hold_until_expiry()
                if rate_limit := installation.get_rate_limit():
                    metrics.observe_rate_limit(self.connection, rate_limit.remaining)


def run_worker(settings: BotSettings, redis_url: str, queue_name: QueueName, supervisor_pid: int | None) -> None:
    """Run the jobs of `queue_name` until a signal stops the process. A running job is completed first."""
    scorer = load_scorer(settings.model_directory)
    if queue_name == "scans":
        os.nice(10)  # Reviews have CPU priority.
    redis, app = connect_redis(redis_url), App(settings.app)
    worker = Worker(redis, queue_name, app, scorer, settings.judge, supervisor_pid, settings.allowed_accounts)
    log.info("worker ready for %s", queue_name)
    worker.work(with_scheduler=True, logging_level="WARNING")
