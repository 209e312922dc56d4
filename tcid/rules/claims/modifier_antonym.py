"""A description paraphrases a name but has one antonym, such as "the minimum size" on `getMaxSize`."""

import re

from ...core.records import Pair
from ...text.terms import PART, extract_terms
from .antonyms import index_antonyms, occurs_in_code, select_antonym
from .code import read_code
from .mismatch import Mismatch, match_case

_ANTONYMS = index_antonyms(
    """min/max minimum/maximum first/last start/end previous/next left/right top/bottom upper/lower width/height
    horizontal/vertical latitude/longitude input/output source/target prefix/suffix ascending/descending
    highest/lowest leading/trailing read/write inbound/outbound incoming/outgoing local/remote public/private
    producer/consumer positive/negative x/y"""
)
_PHRASE_BOUNDARY = "the|an?|if|when|whether|of|for|from|to|in|into|that|which|with|by|on|at|as|not?|or|and|after|before"
# The word must belong to the first noun phrase, which may follow a verb. A longer phrase needs an English article.
_CLAIM = re.compile(
    rf"(?:\w++ )??(?:(?:the|an?) (?:(?!(?:{_PHRASE_BOUNDARY}) )\w++ ){{0,2}}?)?"
    rf"(?P<word>{'|'.join(_ANTONYMS)})\b(?!-)",
    re.IGNORECASE | re.ASCII,
)
_PARAMETER_NAME = re.compile(r"[\w$]++[\s:-]*+")


def find_mismatch(pair: Pair, source: bytes) -> Mismatch | None:
    """Return a mismatch if `pair` has the antonym of a word in the name of its function or parameter."""
    parameter = _PARAMETER_NAME.match(pair.text) if pair.kind == "param" else None
    start = parameter.end() if parameter else 0
    if pair.kind == "throws" or not (claim := _CLAIM.match(pair.text, start)):
        return None
    name_spans = pair.regions["subject" if pair.kind == "param" else "name"]
    if not name_spans or (pair.kind == "summary" and not claim.start("word")):  # A summary's first word is a verb.
        return None
    word, text = claim["word"].lower(), pair.text[start:]
    name_parts = PART.findall(parameter[0]) if parameter else PART.findall(read_code(pair, source, name_spans[0]))[1:]
    antonym = select_antonym(_ANTONYMS[word], name_parts, text)
    if not antonym or extract_terms(" ".join(name_parts)) - extract_terms(f"{antonym} {text}"):
        return None
    # A sibling parameter often has the claimed word, so only the parameter's own name can justify it.
    is_justified = (
        extract_terms(word) <= extract_terms(parameter[0]) if parameter else occurs_in_code(word, pair, source)
    )
    if is_justified:
        return None
    has_article = pair.text[: claim.start("word")].lower().split()[-1:] in (["a"], ["an"])
    is_repeated = extract_terms(word) <= extract_terms(pair.text[claim.end() :])
    correction = (*claim.span("word"), match_case(claim["word"], antonym))
    if has_article or is_repeated:
        return Mismatch(claim.span("word"), name_spans[0])
    return Mismatch(claim.span("word"), name_spans[0], correction, is_correction_confident=True)
