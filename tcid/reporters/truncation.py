"""Truncates repository text for quotation in messages."""

from ..core.records import Excerpt, Finding
from ..rules.registry import RULES

MAX_QUOTE_CHARACTERS = 1000


def truncate_text(text: str) -> str:
    """Return `text` truncated to `MAX_QUOTE_CHARACTERS`, with an ellipsis if it was longer."""
    return text if len(text) <= MAX_QUOTE_CHARACTERS else text[:MAX_QUOTE_CHARACTERS] + "…"


def truncate_excerpt(excerpt: Excerpt) -> str:
    """Return the line of `excerpt`. A long line is truncated to start shortly before the marked range."""
    start = max(excerpt.start - 40, 0) if len(excerpt.text) > MAX_QUOTE_CHARACTERS else 0
    return ("…" if start else "") + truncate_text(excerpt.text[start:].strip())


def truncate_message(finding: Finding) -> str:
    """Return the Markdown message of `finding`, or its rule's summary if the message is too long."""
    # Truncation could leave a code span unclosed, so that its content would render as Markdown.
    is_too_long = len(finding.message) > MAX_QUOTE_CHARACTERS
    return f"{RULES[finding.rule].summary}." if is_too_long else finding.message
