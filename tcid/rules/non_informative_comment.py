"""`non-informative-comment`: a Java comment only repeats its code."""

import re
from collections.abc import Iterator

from ..core.records import Pair, Span
from ..scoring.linear.comment_features import extract_comment_features
from ..scoring.linear.model import load_linear_model
from .base import RuleContext, Violation

RULE = "non-informative-comment"
_MESSAGE = "The comment only repeats its code. Say what the code cannot, or leave it out."
_ANNOTATION_LINES = re.compile(rb"(?:@[\w.]++(?:\([^\n]*\))?[ \t\r]*+\n\s*+)+(?=\S)")


def check_file(context: RuleContext) -> Iterator[Violation]:
    """Yield a violation for each pair of kind `comment` in `context` that adds no information to its code."""
    for index in context.indices:
        if (pair := context.pairs[index]).kind != "comment":
            continue
        model = load_linear_model(RULE)
        if (score := model.predict_probability(extract_comment_features(pair, context.source))) >= model.threshold:
            yield Violation(
                index, RULE, score, _MESSAGE, (0, len(pair.text)), _get_evidence(pair, context.source), None
            )


def _get_evidence(pair: Pair, source: bytes) -> Span:
    """Return the statement of `pair` without its leading annotation lines, since reports quote only one line."""
    (statement,) = pair.regions["statement"]
    annotations = _ANNOTATION_LINES.match(source, *statement)
    return Span(annotations.end(), statement.end) if annotations else statement
