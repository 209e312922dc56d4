"""Rewords part of a description in its author's case and grammar."""

import re

from ..core.sequences import get_common_prefix
from .english import get_word_forms
from .terms import NUMBER_WORDS, PART, split_token

type Correction = tuple[int, int, str]
"""The start and end character offsets in a description, and the replacement for that range."""

_ENDING = re.compile(r"(?<=...)(?:ing|(?<!e)ed|(?<![sui])s)$")
_PARTICIPLES = ("hidden", "sent", "shown", "thrown", "written")
_PROSE_FORMS = {"min": "minimum", "max": "maximum", "truthy": "true", "falsy": "false"}
_VALUE_NAMES = ("true", "false", "null", "undefined")
"""These have no inflection, whatever their last letters."""
_FREQUENCY_WORDS = {"1": "once", "2": "twice"}
_ARTICLE = re.compile(r"""\b([Aa])n? (\{@\w+ |<code>|[`'"])?$""")
_AUXILIARY = r"\b(?:should|must|will|can|is|are)"
_BEFORE_VERB = re.compile(rf"{_AUXILIARY} (?=(?:be |have )?$)", re.IGNORECASE)
_NEGATED_VERB = re.compile(
    rf"(?:(?P<auxiliary>{_AUXILIARY}) not|(?P<contracted>\b(?:should|must|is|are))n['\u2019]t"
    r"|\b(?P<does>does(?: not|n['\u2019]t))) (?P<verb>[a-z]+)(?: [a-z]+)?",
    re.IGNORECASE,
)
_REQUIRES_NEGATION = re.compile(r"\b(?:n?or|any\w*|either|at all|yet)\b", re.IGNORECASE)
_IRREGULAR_THIRD_PERSON = {"have": "has", "do": "does"}


def replace_words(text: str, start: int, end: int, new_text: str, *, match_case: bool = True) -> Correction:
    """Replace `text[start:end]` with `new_text`, and adjust an `a` or `an` before it.

    With `match_case`, a lowercase `new_text` takes the case of the text that it replaces.
    """
    old_text = text[start:end]
    if match_case and new_text.islower():
        new_text = _match_case(old_text, new_text)
    article = _ARTICLE.search(text, 0, start)
    if article and _starts_with_vowel(old_text) != _starts_with_vowel(new_text):
        return article.start(), end, f"{article[1]}{'n' * _starts_with_vowel(new_text)} {article[2] or ''}{new_text}"
    return start, end, new_text


def inflect_like(word: str, old_word: str, following_text: str) -> str | None:
    """Return `word` in the form of `old_word`, or None if that form is unknown or would not fit `following_text`."""
    old_word = old_word.lower()
    old_term, new_term = "".join(split_token(old_word)[:1]), "".join(split_token(word)[:1])
    if old_term.isdecimal() or new_term.isdecimal():
        return _format_number(old_word, old_term, new_term, following_text)
    if old_word in _PROSE_FORMS.values():
        word = _PROSE_FORMS.get(word, word)
    if word in _VALUE_NAMES or len(PART.findall(word)) != 1:
        return word
    return _inflect(word, "" if old_word in _VALUE_NAMES else _get_ending(old_word))


def remove_negation(text: str, start: int, end: int) -> Correction | None:
    """Turn the "should not call" or "does not call" that overlaps `start` to `end` into its affirmative form."""
    match = next((match for match in _NEGATED_VERB.finditer(text) if match.start() < end and start < match.end()), None)
    if match is None or _REQUIRES_NEGATION.search(text, match.start("verb")):
        return None
    if match["auxiliary"]:
        return match.end("auxiliary") + 1, match.start("verb"), ""
    if match["contracted"]:
        return match.start(), match.start("verb") - 1, match["contracted"]
    form = _IRREGULAR_THIRD_PERSON.get(match["verb"]) or _inflect(match["verb"], "s")
    return (match.start(), match.end("verb"), _match_case(match["does"], form)) if form else None


def insert_negation(text: str, verb_start: int) -> Correction | None:
    """Negate the verb at `verb_start`: "should call" becomes "should not call", an opening "calls" "does not call"."""
    if match := _BEFORE_VERB.search(text, 0, verb_start):
        return match.start(), match.end(), match[0] + ("NOT " if match[0].isupper() else "not ")
    # In "errors are hidden", the first word is the subject.
    verb = re.match(rf"[A-Za-z]+\b(?! (?:{_AUXILIARY}|do|have|were)\b)", text)
    if verb and verb_start == 0 and _get_ending(verb[0]) == "s" and (form := _inflect(verb[0], "")):
        return 0, verb.end(), f"{_match_case(verb[0], 'does')} not {form}"
    return None


def _format_number(old_word: str, old_value: str, new_value: str, following_text: str) -> str | None:
    """Write `new_value` as `old_word` writes `old_value`, unless `following_text` would have to change too."""
    if not (old_value.isdecimal() and new_value.isdecimal()) or re.match(r"(?:st|nd|rd|th)\b", following_text):
        return None
    if old_word in _FREQUENCY_WORDS.values():
        return _FREQUENCY_WORDS.get(new_value)
    if "1" in (old_value, new_value) and re.match(r" (?!(?:when|if|for|by|as|to|on|in)\b)[a-z]", following_text):
        return None
    is_spelled_out = old_word in NUMBER_WORDS and int(new_value) < len(NUMBER_WORDS)
    return NUMBER_WORDS[int(new_value)] if is_spelled_out else new_value


def _get_ending(word: str) -> str:
    """Return the inflection of `word`. One that is its own stem, such as "string", has none."""
    word = word.lower()
    if word in _PARTICIPLES:
        return "ed"
    match = _ENDING.search(word)
    return match[0] if match and split_token(word) != (word,) else ""


def _inflect(word: str, ending: str) -> str | None:
    """Return `word` in lower case with `ending`, as the word list spells it."""
    word = word.lower()
    forms = [form for form in (word, *get_word_forms("".join(split_token(word)[:1]))) if _get_ending(form) == ending]
    if not ending:  # A longer word only shares the stem, as "vertical" does with "vertices".
        forms = [form for form in forms if form == word or len(form) < len(word)]
    return max(forms, key=lambda form: (len(get_common_prefix(form, word)), -len(form)), default=None)


def _match_case(old_text: str, new_text: str) -> str:
    if old_text.isupper() and len(old_text) > 1:
        return new_text.upper()
    return new_text.capitalize() if old_text[0].isupper() else new_text


def _starts_with_vowel(word: str) -> bool:
    return bool(re.match(r"(?i)(?!us[ea]|uni[tqov]|ur[li]|one)[aeiou]|hour", word))
