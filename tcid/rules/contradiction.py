"""`test-title`, `javadoc`, `junit-name` and `jsdoc`: the model or a claim check finds a contradiction."""

from collections.abc import Iterator

from ..core.formatting import format_code_span
from ..core.records import Pair
from ..scoring.base import Diagnosis
from . import claims
from .base import CAVEAT, RuleContext, Violation
from .unknown_param import find_unknown_name

_MAX_QUOTE_CHARACTERS = 80
_RELATION_PHRASES = {
    "contradicted": ("says", "contradicts that"),
    "absent": ("says", "shows no sign of it"),
    "affirmed": ("denies", "affirms it"),
    "denied": ("affirms", "denies it"),
}


def check_file(context: RuleContext) -> Iterator[Violation]:
    """Yield a violation for each pair in `context` whose rule is enabled and whose code contradicts it."""
    for index in context.indices:
        pair = context.pairs[index]
        if pair.description_type.rule_id not in context.enabled_rules:
            continue
        violation = _check_prediction(context, index) or claims.check_pair(index, pair, context.source)
        # A `@param` with an unknown name belongs to `unknown-param`, even if that rule is disabled.
        if violation and not find_unknown_name(pair, context.source):
            yield violation


def _check_prediction(context: RuleContext, index: int) -> Violation | None:
    pair, prediction = context.pairs[index], context.predictions.get(index)
    if not (prediction and (diagnosis := prediction.diagnosis)):
        return None
    return Violation(
        index,
        pair.description_type.rule_id,
        prediction.probability,
        f"{describe_diagnosis(pair, diagnosis)} {CAVEAT}",
        diagnosis.flagged_range,
        diagnosis.evidence,
        diagnosis.replacement,
        is_correction_confident=diagnosis.is_replacement_confident,
    )


def describe_diagnosis(pair: Pair, diagnosis: Diagnosis) -> str:
    """Return one sentence of Markdown that quotes the flagged words and the code's term for them."""
    description_noun, code_noun = pair.description_type.description_noun, pair.description_type.code_noun
    flagged_text = format_code_span(
        " ".join(pair.text[slice(*diagnosis.flagged_range)].split())[:_MAX_QUOTE_CHARACTERS]
    )
    if diagnosis.code_term:
        return (
            f"The {description_noun} says {flagged_text}; the {code_noun} has {format_code_span(diagnosis.code_term)}."
        )
    verb, predicate = _RELATION_PHRASES[diagnosis.relation]
    return f"The {description_noun} {verb} {flagged_text}; the {code_noun} {predicate}."
