"""The features of a doubted word, of its rival, and of the swap between them."""

from ...core.sequences import get_common_prefix
from ...text.antonyms import get_antonyms
from ...text.terms import STOP_WORDS, Word, split_token
from .case import Case
from .doubts import Doubt, Form
from .lexicon import UNKNOWN
from .pair_features import ABSENT, Features, share
from .readings import Origin
from .siblings import similarity

_NO_CONTRAST = (0.0, ABSENT)
_NO_ORIGIN = Origin(frozenset(), frozenset(), flipped=False, pasted=False, likeness=0.0)
_NO_HINT = (0.0, 0.0, 0.0)
_UNIT_SCALES = (60, 100, 1000, 1024, 3600, 60_000, 86_400)
_MARKS = {"#": 1, ".": 2, "<": 3}
# The word before another hints at its part of speech. The order puts verbs first and nouns last.
_LEADS = "it should can to not and be is are returns throws calls when if on in of for with as an a the"
_ROLES = {term: role for role, term in enumerate([UNKNOWN, *(split_token(word)[0] for word in _LEADS.split())])}


def term_features(case: Case, term: str) -> Features:
    """Describe where a term stands in this pair, in the corpus, in this file and in the two twins."""
    reading, usage = case.reading, case.usage(term)
    rates, text_twin, code_twin = case.rates(term), case.text_twin, case.code_twin
    in_arguments = term in reading.regions.get("subject", ()) or term in reading.regions.get("expected", ())
    return {
        **{zone: term in terms for zone, terms in reading.regions.items()},
        "in_code": term in case.code,
        "in_focus": term in reading.focus,
        "in_context": term in reading.context,
        "in_nearest_context": term in reading.nearest_context,
        "called": term in reading.code.called,
        "in_matcher": 0 if in_arguments else (term in reading.affirmed) - (term in reading.denied),
        "number": term.isdigit(),
        "length": len(term),
        "frequency": rates.frequency,
        "grounded": rates.grounded,
        "focused": rates.focused,
        "mentioned": rates.mentioned,
        "mentioned_in_focus": rates.mentioned_in_focus,
        "said_here": usage.said,
        "coded_here": usage.coded,
        "coded_share": share(usage.coded, len(case.siblings.readings) - 1),
        "grounded_here": share(usage.said_and_coded, usage.said),
        "focused_here": share(usage.said_and_focused, usage.said),
        "mentioned_here": share(usage.said_and_coded, usage.coded),
        "mentioned_in_focus_here": share(usage.said_and_focused, usage.focused),
        "text_twin_says": term in text_twin.said if text_twin else ABSENT,
        "text_twin_has": (term in text_twin.code.terms) + (term in text_twin.focus) if text_twin else ABSENT,
        "code_twin_says": term in code_twin.said if code_twin else ABSENT,
        "code_twin_has": (term in code_twin.code.terms) + (term in code_twin.focus) if code_twin else ABSENT,
    }


def word_features(case: Case, form: Form, word: Word) -> Features:
    """Describe a word's part in its sentence, and whatever in the code could stand for it."""
    reading, code, term = case.reading, case.code, word.term
    entry, state, whole = case.lexicon[term], reading.polarity_state(term), case.whole(word)
    before, after = case.beside(word)
    hinted, hint_expected, hint_lift = map(
        max, zip(_NO_HINT, *map(entry.hints.get, entry.hints.keys() & code), strict=True)
    )
    sayers = case.siblings.saying(case.index, term)
    alike = [other for other in sayers if other.polarity_state(term) == state]
    return {
        "form": form,
        "in_compound": word.is_identifier_part,
        "quoted": word.quoted,
        "in_condition": word.in_condition,
        "negated": word.negated,
        "capital": reading.text[word.start].isupper(),
        "place": sum(other.start < word.start for other in case.content),
        "last": after == UNKNOWN,
        "role": _ROLES.get(before, ABSENT),
        "mark": _MARKS.get(reading.text[whole.start - 1 : whole.start], 0),
        "call": reading.text.startswith("(", whole.end),
        "opposite_said": not reading.said.isdisjoint(get_antonyms(term)),
        "before_grounded": ABSENT if before in STOP_WORDS else before in code,
        "after_grounded": ABSENT if after in STOP_WORDS else after in code,
        "parts_grounded": share(sum(part in code for part in word.parts), len(word.parts)),
        "whole_grounded": (whole.term in code) + (whole.term in reading.focus) if word.is_identifier_part else ABSENT,
        "in_file": term in case.siblings.file_terms,
        "overlap": _overlap(term, case),
        "implied": term in reading.code.implied,
        "scaled": term.isdecimal() and any(str(int(term) * scale) in code for scale in _UNIT_SCALES),
        "hinted": hinted,
        "hint_expected": hint_expected,
        "hint_lift": hint_lift,
        "expectation": case.expectation(term),
        "aligned": len(case.aligned(term)),
        "negation": entry.negation[state],
        "state_share": entry.states[word.negated][state],
        "other_state_share": entry.states[not word.negated][state],
        "sayers_alike": len(alike),
        "sayers_negated": share(sum(any(w.negated for w in o.words if w.term == term) for o in alike), len(alike)),
        "sayers_ungrounded": sum(term not in o.code.terms and similarity(o.said, reading.said) > 0.5 for o in sayers),
    }


def swap_features(case: Case, doubt: Doubt) -> Features:
    """Describe whether the word and its rival exclude each other, or are two names for one thing."""
    reading, word, rival = case.reading, doubt.word, doubt.rival
    term, entry, parts = word.term, case.lexicon[word.term], reading.code.compounds.get(rival, ())
    before, after = case.beside(word)
    contrast, code_follows = entry.contrasts.get(rival, _NO_CONTRAST)
    hinted, hint_expected, hint_lift = entry.hints.get(rival, _NO_HINT)
    sayers = case.siblings.saying(case.index, term)
    with_rival = [other for other in sayers if rival in other.code.terms and rival not in other.said]
    return {
        "opposite": rival in get_antonyms(term),
        "contrast": contrast,
        "code_follows": code_follows,
        "local_contrast": rival in case.local_contrasts[term],
        "aligned": case.aligned(term)[rival],
        "follows_before": (before, rival) in reading.code.neighbours,
        "leads_after": (rival, after) in reading.code.neighbours,
        "rival_parts": len(parts),
        "shared_parts": similarity(frozenset(word.parts), frozenset(parts)),
        "parts_in_rival": share(sum(part in parts for part in word.parts), len(word.parts)),
        "rival_in_parts": share(sum(part in word.parts for part in parts), len(parts)),
        "common_prefix": len(get_common_prefix(term, rival)),
        "common_letters": similarity(frozenset(term), frozenset(rival)),
        "common_letter_pairs": similarity(_letter_pairs(term), _letter_pairs(rival)),
        "gap": min(abs(int(term) - int(rival)), 1000) if term.isdecimal() and rival.isdecimal() else ABSENT,
        "hinted": hinted,
        "hint_expected": hint_expected,
        "hint_lift": hint_lift,
        "salience": case.salience(rival),
        "convention": sum(term not in other.code.terms for other in with_rival),
        "sayers_with_rival": share(len(with_rival), len(sayers)),
        "taken": len(case.siblings.worded_as(case.index, reading.said - {term} | {rival})),
    }


def change_features(origin: Origin | None, doubt: Doubt) -> Features:
    """Describe what the change under review did to a doubt's word and rival. Without a change, all are 0."""
    origin = origin or _NO_ORIGIN
    left = doubt.word.term in origin.left
    return {
        "word_left": left,
        "swapped": left and doubt.rival in origin.came,
        "edited_out": left and not origin.pasted,
        "flipped": origin.flipped,
        "pasted": origin.pasted,
        "came": len(origin.came),
        "likeness": origin.likeness,
    }


def _overlap(term: str, case: Case) -> int:
    """Return the length of the longest code term that abbreviates this one, or its own if one contains it."""
    if len(term) > 2 and term in case.spelling:
        return len(term)
    return next((size for size in range(len(term) - 1, 2, -1) if term[:size] in case.code), 0)


def _letter_pairs(term: str) -> frozenset[str]:
    return frozenset(term[n : n + 2] for n in range(len(term) - 1))
