"""Small helpers for all that tcid prints or posts."""

import json
import re
from typing import Any

from .records import JudgeUsage

# Control characters and direction overrides in a repository's text would act on the terminal.
_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub Actions runs `##[command]`, and Azure Pipelines `##vso[command]`, anywhere in a line of a job's output.
_INLINE_LOG_COMMAND = re.compile(r"##((?:vso)?\[)")
_LEADING_LOG_COMMAND = re.compile(r"\A(\s*)::")


def escape_unprintable(text: str) -> str:
    """Return text that a terminal or a CI log will only show."""
    return _INLINE_LOG_COMMAND.sub(r"## \1", _ACTIVE.sub("\ufffd", text).replace("\t", "    "))


def format_log_line(text: str) -> str:
    """Return `printable(text)` for text that may start a line, where GitHub's runner also accepts `::command`."""
    return _LEADING_LOG_COMMAND.sub(r"\1: :", escape_unprintable(text))


def has_log_command(text: str) -> bool:
    """Tell whether a CI runner could read any line of `text` as a command."""
    return bool(_INLINE_LOG_COMMAND.search(text)) or any(map(_LEADING_LOG_COMMAND.match, text.splitlines()))


def dump_json(value: object, **options: Any) -> str:
    """Return `json.dumps(value, **options)`, with each CI log command spelled by an equivalent escape."""
    return _INLINE_LOG_COMMAND.sub(r"#\\u0023\1", json.dumps(value, **options))


def format_count(number: int, noun: str) -> str:
    """Return a number with its noun, in the plural where it needs one."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_code_span(text: str) -> str:
    """Return text as a Markdown code span on one line."""
    text = re.sub(r"\r\n?|\n", " ", text) or " "
    ticks = build_fence(text, 1)
    # Markdown takes one space off each end when both have one.
    padding = " " if text.strip(" ") and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def build_fence(text: str, least: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def describe_judge_usage(hearing: JudgeUsage) -> str:
    """Return what the judge read and cost, and why it left anything unread."""
    cached = f" ({min(hearing.cached, hearing.read):,} from its cache)" if hearing.cached else ""
    spent = f"{format_count(hearing.tokens, 'token')} in {format_count(hearing.requests, 'request')}"
    text = f"The judge read {format_count(hearing.read, 'description')}{cached}, for {spent}."
    why = hearing.problem or "the cap on tokens was reached"
    return f"{text} Only the shipped model read the other {hearing.unread:,}: {why}." if hearing.unread else text


def describe_unsupported_rule(rule_id: str) -> str:
    """Return the reason why the model does not score the pairs of the rule `rule_id`."""
    return f"the model does not support the rule {rule_id}, so only a judge can check it"
