"""The features that all doubts of a pair share."""

from ...text.terms import NOT, STOP_WORDS
from .case import Case
from .readings import KIND_NUMBERS, Reading
from .siblings import similarity

Features = dict[str, float]
ABSENT = -1.0
"""The value of a feature that has nothing to measure."""


def share(part: int, whole: int) -> float:
    """Return a fraction, or `ABSENT` of nothing."""
    return part / whole if whole else ABSENT


def pair_features(case: Case) -> Features:
    """Describe how much of the description the code bears out, and whether a sibling has the same one."""
    reading, code = case.reading, case.code
    content = {word.term for word in case.content}
    ungrounded = content - code - reading.context
    claim = {word.term for word in case.content if not word.in_condition}
    asserted = (reading.affirmed | reading.denied).difference(STOP_WORDS, reading.code.compounds)
    copies = case.siblings.worded_as(case.index, reading.said)
    return {
        "kind": KIND_NUMBERS[reading.kind],
        "words": len(case.sequence),
        "opens_with_symbol": not reading.text[0].isalpha(),
        "code_size": len(code),
        "focus_size": len(reading.focus),
        "has_type": bool(reading.regions.get("type")),
        "has_returns": bool(reading.regions.get("returns")),
        "is_junit_test": reading.code.tokens[:1] == ("Test",) or "test" in reading.regions.get("name", ()),
        "numbers": sum(map(str.isdigit, code)),
        "siblings": len(case.siblings.readings),
        "ungrounded": len(ungrounded),
        "grounded_share": share(len(content & code), len(content)),
        "missing_weight": sum(case.rates(term).grounded for term in sorted(ungrounded)),
        "asserted_size": len(asserted),
        "asserted_said": share(len(asserted & reading.said), len(asserted)),
        "context_coded": share(len(reading.nearest_context & code), len(reading.nearest_context)),
        "claim_negated": any(word.negated and not word.in_condition for word in reading.words),
        "negations": sum(word.term == NOT for word in reading.words),
        **reading.assertions._asdict(),
        "claim_affirmed": len(claim & reading.affirmed - reading.denied),
        "claim_denied": len(claim & reading.denied - reading.affirmed),
        "copies": len(copies),
        "copies_in_block": sum(other.context == reading.context for other in copies),
        "best_copy_gain": max((len(content & o.focus) - len(content & reading.focus) for o in copies), default=-9),
    }


def twin_features(reading: Reading, twin: Reading | None) -> Features:
    """Describe how a sibling differs, and whether this description would suit its code better."""
    if twin is None:
        return dict.fromkeys(twin_features(reading, reading), ABSENT)
    said, code, other = reading.said - STOP_WORDS, reading.code.terms, twin.code.terms
    shared, ours, theirs = len(code & other), reading.assertions, twin.assertions
    return {
        "text_likeness": similarity(reading.said, twin.said),
        "code_likeness": similarity(code, other),
        "code_gain": len(said & other) - len(said & code),
        "focus_gain": len(said & twin.focus) - len(said & reading.focus),
        "lost": len(other) - shared,
        "gained": len(code) - shared,
        "comes_later": twin.line > reading.line,
        "same_block": twin.context == reading.context,
        "text_flipped": (NOT in reading.said) != (NOT in twin.said),
        "code_flipped": bool(ours.affirmations) != bool(theirs.affirmations) or ours.last_denies != theirs.last_denies,
    }
