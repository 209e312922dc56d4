"""Classify GitHub API errors as transient or permanent, and describe them without quoting source code or a token."""

import re
import time

import requests
from github import BadCredentialsException, GithubException, RateLimitExceededException, UnknownObjectException

# The names by which other packages catch PyGithub's exceptions.
ApiError = GithubException
BadCredentialsError = BadCredentialsException
NotFoundError = UnknownObjectException

DEFAULT_RATE_LIMIT_DELAY_SECONDS = 60  # GitHub's minimum when no header gives a delay.
NETWORK_ERRORS = (
    ConnectionError,
    requests.ConnectionError,
    requests.Timeout,
    requests.exceptions.ChunkedEncodingError,
)
# GitHub documents 422 as "Validation failed, or the endpoint has been spammed", and only the body distinguishes them.
# The patterns are from cloudflare/pint#699 (the code `abuse`) and cli/cli#4801.
_THROTTLE_MESSAGE = re.compile(r"^abuse$|abuse detection|submitted too quickly|been spammed|rate limit", re.IGNORECASE)


class WriteRejectedError(Exception):
    """GitHub rejected a write permanently, with HTTP 409 or 422. The response seldom identifies the invalid field."""


def is_throttled(error: GithubException) -> bool:
    """Return whether `error` is a 422 that limits content creation, as opposed to a validation failure."""
    if error.status != 422:
        return False
    body = error.data if isinstance(error.data, dict) else {}
    texts = [body.get("message")]
    for detail in details if isinstance(details := body.get("errors"), list) else [details]:
        texts += [detail.get("code"), detail.get("message")] if isinstance(detail, dict) else [detail]
    return "retry-after" in (error.headers or {}) or any(_THROTTLE_MESSAGE.search(str(text)) for text in texts)


def is_suspension(error: Exception) -> bool:
    """Return whether `error` reports a suspended installation."""
    return isinstance(error, GithubException) and error.status == 403 and "suspended" in describe_error(error)


def get_min_retry_delay(error: Exception) -> int | None:
    """Return the minimum delay in seconds before a retry, or None if `error` is permanent."""
    if isinstance(error, NETWORK_ERRORS):
        return 0
    if not isinstance(error, GithubException):
        return None
    if (delay := _get_rate_limit_delay(error)) is not None:
        return delay
    # A 401 can result from a token that expired early, clock skew or a key rotation.
    return 0 if error.status >= 500 or error.status == 401 else None


def _get_rate_limit_delay(error: GithubException) -> int | None:
    # PyGithub detects a rate limit only from the message of a 403, so the headers take precedence.
    if error.status not in (403, 429) and not is_throttled(error):
        return None
    headers = error.headers or {}
    if (retry_after := headers.get("retry-after", "")).isdecimal():
        return int(retry_after)
    reset_timestamp = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset_timestamp.isdecimal():
        return int(reset_timestamp) - int(time.time()) + 1
    if error.status in (422, 429) or isinstance(error, RateLimitExceededException):
        return DEFAULT_RATE_LIMIT_DELAY_SECONDS
    return None


def get_error_status(error: Exception) -> str | None:
    """Return the HTTP status of `error`, `network` if there was no response, or None for an internal error."""
    cause = error.__cause__ if isinstance(error, WriteRejectedError) else error
    if isinstance(cause, GithubException):
        return str(cause.status)
    return "network" if isinstance(cause, NETWORK_ERRORS) else None


def describe_error(error: Exception) -> str:
    """Return a short description of `error`. The exception's text is omitted, since it may quote source code."""
    if isinstance(error, WriteRejectedError) and isinstance(error.__cause__, GithubException):
        error = error.__cause__
    if isinstance(error, GithubException):
        message = error.data.get("message") if isinstance(error.data, dict) else None
        return f"GitHub returned HTTP {error.status}" + (f": {message}" if message else "")
    if isinstance(error, NETWORK_ERRORS):
        return f"GitHub could not be reached ({type(error).__name__})"
    return f"internal error ({type(error).__name__})"
