"""Run the Action: check the event, post a review if possible, and report to the runner."""

import time
import traceback
from collections.abc import Callable, Mapping

from tcid.cli import exit_codes
from tcid.core.formatting import format_count
from tcid.errors import TcidError
from tcid.judge.cache import open_user_cache
from tcid.scoring.loader import load_scorer

from ..github.errors import ApiError, BadCredentialsError, describe_error, get_error_status, get_min_retry_delay
from ..github.pull_request import PullRequestClient
from ..github.repository import RepositoryClient
from ..github.token import TokenConnection
from ..github.types import PullRequest
from ..review.check import ChangeChecker, ChangeResult
from ..review.messages import format_results
from ..review.publish import ReviewSkipped, publish_review, require_automatic_review, require_reviewable
from ..review.selection import plan_review
from . import output
from .events import EventSkipped, check_commits, check_pull
from .settings import ActionSettings, read_action_settings

BACKOFF_SECONDS = (5, 30)
_MAX_RETRY_DELAY_SECONDS = 120  # Runner time is billed.


def main(environment: Mapping[str, str]) -> int:
    """Run the Action in `environment`, and return its exit code. Without `fail-on-findings`, only bad inputs fail."""
    try:
        settings = read_action_settings(environment)
    except TcidError as error:
        output.write_annotation("error", str(error))
        return exit_codes.ERROR
    try:
        result = _check_event(settings)
    except EventSkipped as reason:
        output.report_skipped_event(settings, str(reason))
        return exit_codes.CLEAN
    except Exception as error:
        output.report_failure(settings, _explain_error(error))
        return exit_codes.ERROR if settings.fail_on_findings else exit_codes.CLEAN
    judge_usage, finding_count = result.report.judge, len(result.report.findings)
    is_partial = result.change.unlisted_file_count or (judge_usage and judge_usage.has_failed)
    if settings.fail_on_findings and (finding_count or is_partial):
        cause = "the check is partial"
        if finding_count:
            cause = f"there {'is' if finding_count == 1 else 'are'} {format_count(finding_count, 'finding')}"
        output.write_annotation("error", f"`fail-on-findings` is set, and {cause}.")
        return exit_codes.FINDINGS if finding_count else exit_codes.ERROR
    return exit_codes.CLEAN


def _check_event(settings: ActionSettings) -> ChangeResult:
    connection = TokenConnection(settings.api_url, settings.token)
    client = RepositoryClient(connection, settings.repository)
    review_status = ""
    with connection.github, open_user_cache() as judge_cache:
        checker = ChangeChecker(load_scorer(), settings.judge, judge_cache, is_unlimited=True)
        if "pull_request" in settings.payload:
            pull_client = PullRequestClient(client, settings.payload["pull_request"]["number"])
            pull = _call_with_retry(pull_client.fetch_pull)
            repository = pull.repository
            result = _call_with_retry(lambda: check_pull(pull_client, pull, settings, checker))
            if settings.should_review and result.report.findings:
                review_status = _post_review(pull_client, pull, result)
        else:
            repository = _call_with_retry(client.fetch_info)
            result = _call_with_retry(lambda: check_commits(client, repository, settings, checker))
    output.report_results(settings, result.report, format_results(repository, result), review_status)
    return result


def _post_review(client: PullRequestClient, pull: PullRequest, result: ChangeResult) -> str:
    """Post `result` as a review of `pull`, and return a status message. A failure does not affect the annotations."""
    try:
        require_reviewable(pull, result.change.head.commit)
        require_automatic_review(pull)
        plan = _call_with_retry(lambda: plan_review(result))
        posted = _call_with_retry(lambda: publish_review(client, pull, plan, "the job's summary"))
    except ReviewSkipped as reason:
        return f"No review was posted: {reason}."
    except Exception as error:
        if get_error_status(error) == "403" and get_min_retry_delay(error) is None:
            hint = "That is usual for a fork" if pull.is_from_fork else "Give the job `pull-requests: write` for one"
            return f"No review was posted, since the token cannot write. {hint}."
        return f"No review was posted: {_explain_error(error)}."
    if not posted:
        return "There is nothing new to post."
    return f"Posted a review of {format_count(len(posted), 'new finding')}."


def _call_with_retry[Result](function: Callable[[], Result]) -> Result:
    """Return the result of `function`, retrying after short transient errors. An invalid token is not retried."""
    for backoff_seconds in BACKOFF_SECONDS:
        try:
            return function()
        except Exception as error:
            min_delay = get_min_retry_delay(error)
            if min_delay is None or min_delay > _MAX_RETRY_DELAY_SECONDS or isinstance(error, BadCredentialsError):
                raise
        time.sleep(max(min_delay, backoff_seconds))
    return function()


def _explain_error(error: Exception) -> str:
    if isinstance(error, TcidError):
        return str(error)
    if isinstance(error, ApiError) and error.status in (403, 404) and get_min_retry_delay(error) is None:
        return f"{describe_error(error)}. The token needs `contents: read` and `pull-requests: read`"
    if get_error_status(error) is None:
        traceback.print_tb(error.__traceback__)  # Without the exception's text, which may quote the repository.
    return describe_error(error)
