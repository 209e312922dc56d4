"""Handle a `ForcePushJob`."""

from ..autofix.stale_fixes import verify_fix_pulls
from ..jobs.types import ForcePushJob
from .context import JobContext


def handle_force_push(context: JobContext, job: ForcePushJob) -> str:
    """Withdraw the stale fix pull requests against `job.branch`."""
    client = context.open_repository(job)
    if client.fetch_info().is_archived:
        return "skipped: the repository is archived"
    return f"fix pull requests still valid: {len(verify_fix_pulls(client, job.branch))}"
