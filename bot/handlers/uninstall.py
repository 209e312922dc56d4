"""Handle an `UninstallJob`: delete a repository's records after its installation has lost access to it."""

from dataclasses import replace

from ..github.errors import ApiError, NotFoundError, is_suspension
from ..jobs.lease import LEASE_SECONDS
from ..jobs.queues import JOB_TIMEOUT_SECONDS, enqueue_job
from ..jobs.types import UninstallJob
from ..storage.repository_store import delete_stored_data, list_stored_repositories
from .context import JobContext


def handle_uninstall(context: JobContext, job: UninstallJob) -> str:
    """Delete the records that `job` names, except those of repositories that are still accessible."""
    if not job.is_repeat:
        enqueue_job(context.redis, replace(job, is_repeat=True), JOB_TIMEOUT_SECONDS + LEASE_SECONDS)
    if job.repository_ids is None:
        return f"keys deleted: {delete_stored_data(context.redis, job.installation_id)}"
    repository_ids = set(job.repository_ids)
    if job.is_transfer:
        for installation_id, stored_ids in list_stored_repositories(context.redis).items():
            if installation_id != job.installation_id and stored_ids & repository_ids:
                former_owner_job = UninstallJob(job.delivery_id, installation_id, job.repository_ids, is_repeat=True)
                enqueue_job(context.redis, former_owner_job)
        return "queued access checks of the former owners"
    try:
        for _ in range(2):  # A repository that is removed during pagination shifts another one out of the list.
            if repository_ids:
                repository_ids -= context.installation.list_repositories().keys()
    except NotFoundError:
        context.installation.verify_app()  # A wrong API URL also returns 404, and must delete nothing.
    except ApiError as error:
        if not is_suspension(error):
            raise
        return "records kept: the installation is suspended"
    key_count = delete_stored_data(context.redis, job.installation_id, repository_ids) if repository_ids else 0
    return f"keys deleted: {key_count}"
