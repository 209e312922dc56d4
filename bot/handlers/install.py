"""Handle an `InstallJob`."""

from ..jobs.queues import enqueue_job
from ..jobs.types import InstallJob, ScanJob
from .context import JobContext

MAX_OPT_IN_REPOSITORIES = 10
"""Installing the App on at most this many repositories implies consent to automatic fix pull requests."""


def handle_install(context: JobContext, job: InstallJob) -> str:
    """Enqueue a scan of each repository that `job` adds."""
    ids_by_name = {name: repository_id for repository_id, name in context.installation.list_repositories().items()}
    names = list(ids_by_name) if job.added_repositories is None else job.added_repositories
    is_opted_in = job.is_selected and len(names) <= MAX_OPT_IN_REPOSITORIES
    for name in names:
        scan_job = ScanJob(
            job.delivery_id, job.installation_id, name, "install", is_opted_in, repository_id=ids_by_name.get(name)
        )
        enqueue_job(context.redis, scan_job)
    return f"scans queued: {len(names)}"
