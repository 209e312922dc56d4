"""The functions that RQ calls. Queued jobs store their import paths, so none may be moved or renamed."""

from .handlers.close import handle_close
from .handlers.command import handle_command, report_command_failure
from .handlers.force_push import handle_force_push
from .handlers.install import handle_install
from .handlers.review import handle_catch_up, handle_review, report_review_failure
from .handlers.scan import clean_up_failed_scan, handle_scan
from .handlers.uninstall import handle_uninstall
from .jobs.types import (
    CatchUpJob,
    CloseJob,
    CommandJob,
    ForcePushJob,
    InstallJob,
    Payload,
    ReviewJob,
    ScanJob,
    UninstallJob,
)
from .runner.worker import Worker


def run_review(payload: Payload) -> None:
    """Run the `ReviewJob` in `payload`."""
    Worker.current.dispatch_job(ReviewJob.from_payload(payload), handle_review, report_review_failure)


def run_catch_up(payload: Payload) -> None:
    """Run the `CatchUpJob` in `payload`."""
    Worker.current.dispatch_job(
        CatchUpJob.from_payload(payload), handle_catch_up, lambda context, job, _: handle_catch_up(context, job)
    )


def run_command(payload: Payload) -> None:
    """Run the `CommandJob` in `payload`."""
    Worker.current.dispatch_job(CommandJob.from_payload(payload), handle_command, report_command_failure)


def run_close(payload: Payload) -> None:
    """Run the `CloseJob` in `payload`."""
    Worker.current.dispatch_job(CloseJob.from_payload(payload), handle_close)


def run_scan(payload: Payload) -> None:
    """Run the `ScanJob` in `payload`."""
    Worker.current.dispatch_job(ScanJob.from_payload(payload), handle_scan, clean_up_failed_scan)


def run_force_push(payload: Payload) -> None:
    """Run the `ForcePushJob` in `payload`."""
    # As its own failure handler, it is retried through a long outage or a suspension.
    Worker.current.dispatch_job(
        ForcePushJob.from_payload(payload), handle_force_push, lambda context, job, _: handle_force_push(context, job)
    )


def run_install(payload: Payload) -> None:
    """Run the `InstallJob` in `payload`."""
    Worker.current.dispatch_job(InstallJob.from_payload(payload), handle_install)


def run_forget(payload: Payload) -> None:
    """Run the `UninstallJob` in `payload`."""
    Worker.current.dispatch_job(UninstallJob.from_payload(payload), handle_uninstall)
