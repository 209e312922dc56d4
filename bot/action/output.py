"""Write the Action's annotations, job summary and step output."""

from pathlib import Path

from tcid.core.records import Report
from tcid.reporters import github
from tcid.reporters.truncation import truncate_text

from ..github.types import CheckOutput
from ..review.markdown import format_code_block, join_paragraphs
from .settings import ActionSettings


def write_annotation(level: str, message: str) -> None:
    """Annotate the whole run with `message`, at the `level` notice, warning or error."""
    print(github.format_command(level, message, title="tcid"), flush=True)


def report_results(settings: ActionSettings, report: Report, results: CheckOutput, review_status: str) -> None:
    """Annotate each finding of `report`, and write `results` and `review_status` to the job summary."""
    github.write_report(report, resolve_path=str)
    if review_status:
        write_annotation("notice", review_status)
    _append_line(settings.summary_path, join_paragraphs(f"## tcid: {results.title}", review_status, results.summary))
    _append_line(settings.output_path, f"findings={len(report.findings)}")


def report_skipped_event(settings: ActionSettings, reason: str) -> None:
    """Report that there was nothing to check, for `reason`."""
    write_annotation("notice", f"Nothing to check: {reason}.")
    _append_line(settings.output_path, "findings=0")


def report_failure(settings: ActionSettings, cause: str) -> None:
    """Report that the check failed because of `cause`. The step output stays unset, unlike that of a clean run."""
    cause = truncate_text(cause)
    write_annotation("error" if settings.fail_on_findings else "warning", f"Not checked: {cause}")
    _append_line(settings.summary_path, join_paragraphs("## tcid: Not checked", format_code_block(cause)))


def _append_line(path: Path, text: str) -> None:
    with path.open("ab") as stream:
        stream.write(f"{text}\n".encode(errors="replace"))
