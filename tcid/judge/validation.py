"""Converts the judge's answer to a violation, using only the parts that the pair confirms."""

import re
from collections import Counter

from ..core.formatting import format_code_span
from ..core.lines import decode
from ..core.records import Answer, Pair, Span
from ..core.sequences import get_common_prefix
from ..languages.regions import get_code_spans
from ..rules.base import CAVEAT, Violation
from ..text.english import get_word_forms
from ..text.inflection import Correction
from ..text.terms import NOT, PART, STOP_WORDS, TOKEN, extract_terms, split_token

_JUDGE_SCORE = 0.8
"""The score of every judge finding, since a judge has no calibrated probability. It is below the model's best."""
_MAX_QUOTE_CHARACTERS = 120
_MAX_NEW_WORDS = 6
_DIFF_TOKEN = re.compile(r"\w+|\s+|.")
_PUNCTUATION = re.compile(r"[^\w ]")
_ACTIVE_MARKUP = re.compile(r"</?[A-Za-z][^<>]{0,300}>?|\*/|://\S*|(?<![\w{])@\w+|(?i:\bgh-\d+)|#\d+")
_HOST_NAME = re.compile(r"\b\w++(?:\.\w+)+")
_ALLOWED_PUNCTUATION = frozenset(",.-'()")
_TYPE_NAME = re.compile(r"(?<![\w.])[A-Z]\w*")  # A name after a dot may not be imported.
_REFERENCE = re.compile(r"\{@(?:link|linkplain|value)\s+([^\s(}]+(?:\([^)]{0,300}\))?)|\[([\w.#]+)\]")


def build_violation(index: int, pair: Pair, source: bytes, answer: Answer) -> Violation | None:
    """Return the violation of `pair`, at `index`, for `answer`, or None if that quotes text which `pair` lacks."""
    flagged_match = re.search(r"\s+".join(map(re.escape, answer.flagged_words.split())), pair.text)
    evidence_pattern = re.compile(rb"\s+".join(map(re.escape, answer.evidence.encode(errors="replace").split())))
    evidence_match = next(
        filter(None, (evidence_pattern.search(source, *span) for span in (pair.code, *pair.regions.get("table", ())))),
        None,
    )
    if not (flagged_match and flagged_match[0] and evidence_match and evidence_match[0]):
        return None
    flagged_quote, evidence_quote = _format_quote(flagged_match[0]), _format_quote(decode(evidence_match[0]))
    message = f"The judge finds that {flagged_quote} contradicts {evidence_quote}. {CAVEAT}"
    correction = _build_correction(pair, source, answer.corrected_text) if answer.corrected_text else None
    return Violation(
        index,
        pair.description_type.rule_id,
        _JUDGE_SCORE,
        message,
        flagged_match.span(),
        Span(*evidence_match.span()),
        correction,
        by_judge=True,
    )


def _format_quote(text: str) -> str:
    text = " ".join(text.split())
    return format_code_span(text if len(text) <= _MAX_QUOTE_CHARACTERS else text[:_MAX_QUOTE_CHARACTERS] + "…")


def _build_correction(pair: Pair, source: bytes, corrected_text: str) -> Correction | None:
    """Return the single replacement that turns `pair.text` into `corrected_text`, or None if that is not valid."""
    code = " ".join([*pair.context, *(decode(source[start:end]) for start, end in get_code_spans(pair))])
    if corrected_text == pair.text or len(corrected_text) > 2 * len(pair.text) + 100:
        return None
    if pair.is_identifier and not corrected_text.replace("$", "_").isidentifier():
        return None
    old_text, new_text = (
        " ".join(PART.findall(text)) if pair.is_identifier else text for text in (pair.text, corrected_text)
    )
    if not (
        _has_only_allowed_additions(old_text, new_text, code)
        and _are_references_valid(pair, source, corrected_text, code)
    ):
        return None
    old_tokens, new_tokens = _DIFF_TOKEN.findall(pair.text), _DIFF_TOKEN.findall(corrected_text)
    prefix_length = min(len(get_common_prefix(old_tokens, new_tokens)), len(old_tokens) - 1)
    # At least one token is replaced, since an insertion between two lines would belong to neither.
    suffix_length = min(
        len(get_common_prefix(reversed(old_tokens[prefix_length:]), reversed(new_tokens[prefix_length:]))),
        len(old_tokens) - prefix_length - 1,
    )
    start = len("".join(old_tokens[:prefix_length]))
    suffix_characters = len("".join(old_tokens[len(old_tokens) - suffix_length :]))
    return start, len(pair.text) - suffix_characters, corrected_text[start : len(corrected_text) - suffix_characters]


def _has_only_allowed_additions(text: str, corrected_text: str, code: str) -> bool:
    """Return whether `corrected_text` adds to `text` only basic punctuation and a few words of `code` or English."""
    old_words, new_words = TOKEN.findall(text), TOKEN.findall(corrected_text)
    added_words, known_terms = set(new_words) - set(old_words), extract_terms(f"{text} {code}") | STOP_WORDS | {NOT}
    added_punctuation = Counter(_PUNCTUATION.findall(corrected_text)) - Counter(_PUNCTUATION.findall(text))
    return (
        len(added_words) <= max(1, len(set(new_words) - added_words))
        and bool(new_words)
        and max(len(added_words), len(new_words) - len(old_words)) <= _MAX_NEW_WORDS
        and all(
            (word.isdecimal() and len(word) < 3)
            or any(term in known_terms or get_word_forms(term) for term in split_token(word)[:1])
            for word in added_words
        )
        and _ALLOWED_PUNCTUATION.issuperset(added_punctuation)
        and all(
            host in text or host in code or re.fullmatch(r"\d+\.\d+", host)
            for host in _HOST_NAME.findall(corrected_text)
        )
        and set(_ACTIVE_MARKUP.findall(corrected_text)) <= set(_ACTIVE_MARKUP.findall(text))
    )


def _are_references_valid(pair: Pair, source: bytes, corrected_text: str, code: str) -> bool:
    """Return whether each name that Javadoc resolves in `corrected_text` is unchanged, or is a type in `code`."""
    if pair.kind == "test":
        return True
    old_references, new_references = (
        {"".join(groups) for groups in _REFERENCE.findall(text)} for text in (pair.text, corrected_text)
    )
    old_name, new_name = (text.split()[0] for text in (pair.text, corrected_text))
    if pair.kind == "param" and old_name != new_name:
        return False
    exception_code = " ".join(
        decode(source[start:end]) for region in ("declared", "throws") for start, end in pair.regions[region]
    )
    if (
        pair.kind == "throws"
        and old_name != new_name
        and new_name.strip("{}") not in _TYPE_NAME.findall(exception_code)
    ):
        return False
    return new_references - old_references <= set(_TYPE_NAME.findall(code))
