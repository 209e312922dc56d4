"""`vague-title`: a test's title, read with its `describe` titles, does not explain the test."""

from collections.abc import Iterator

from ..scoring.linear.model import load_linear_model
from ..scoring.linear.pair_terms import extract_pair_terms
from ..scoring.linear.title_features import extract_title_features
from ..text.english import detect_english
from .base import RuleContext, Violation
from .title_templates import generate_title

RULE = "vague-title"
_MESSAGE = "The title does not say what the test checks."


def check_file(context: RuleContext) -> Iterator[Violation]:
    """Yield a violation for each English Jest title in `context` that is vague."""
    # Jest pairs precede the other pairs of a file, so they have the same indices in this list.
    jest_pairs = [pair for pair in context.pairs if pair.description_type.id == "jest"]
    english_flags = detect_english(context.source, jest_pairs)
    indices = [index for index, is_english in enumerate(english_flags) if is_english and index in context.indices]
    if not indices:
        return
    model = load_linear_model(RULE)
    feature_sets = extract_title_features(extract_pair_terms(context.source, jest_pairs), indices)
    for index, features in zip(indices, feature_sets, strict=True):
        if (score := model.predict_probability(features)) >= model.threshold:
            pair = context.pairs[index]
            title_range, new_title = (0, len(pair.text)), generate_title(pair, context.source)
            evidence = min((*pair.regions["affirmed"], *pair.regions["denied"]), default=pair.code)
            correction = (*title_range, new_title) if new_title and new_title != pair.text else None
            yield Violation(index, RULE, score, _MESSAGE, title_range, evidence, correction)
