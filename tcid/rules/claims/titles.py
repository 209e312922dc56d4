"""Separates the claim of a test's title from its condition: "returns null" from "when the parser returns false"."""

import re
from typing import NamedTuple

from .mismatch import match_case

NEGATION = r"(?:\b(?:not|never|cannot|no longer)|\b\w+n['\u2019]t|\b(?:does|do|should|wo)nt)"
"""A pattern for the word that negates the verb after it."""
_CLAUSE_START = re.compile(
    r"\b(?:(?P<main>should\w*|then|must)|when\w*|if|unless|after|before|while|given|until|because|since|where|which"
    r"|that|whose|who|whether|even|with|without|for|on|upon|despite|instead|rather|but|so|case|although|though)\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(NEGATION + r"\b|\b(?:no|none|nothing|neither|nor|without|avoids?|prevents?)\b", re.IGNORECASE)
_AUXILIARY = re.compile(r"\b(?:should|must|will) $", re.IGNORECASE)
_DOES = re.compile(r"\bdoes (?=not )|\b(?=doesn['\u2019]t )", re.IGNORECASE)
_NEGATION_SENSITIVE_WORD = re.compile(r"\b(?:n?or|and|any\w*|only|at all)\b", re.IGNORECASE)


class Title(NamedTuple):
    """A test's title or display name."""

    text: str

    def match_claim(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Return the only match of `pattern` in a main clause, unless an earlier word of that clause negates it."""
        claims = []
        for match in pattern.finditer(self.text):
            clauses = list(_CLAUSE_START.finditer(self.text, 0, match.start() + len(match[0].partition(" ")[0])))
            if not clauses or clauses[-1]["main"]:
                if _NEGATION.search(self.text, clauses[-1].start() if clauses else 0, match.start()):
                    return None
                claims.append(match)
        return claims[0] if len(claims) == 1 else None

    def replace_word(self, start: int, end: int, word: str) -> tuple[int, int, str]:
        """Return the correction that replaces the characters `start` to `end` of `text` with `word`."""
        return start, end, match_case(self.text[start:end], word)

    def invert_claim(self, claim: re.Match[str]) -> tuple[int, int, str] | None:
        """Return the correction that negates the `verb` group of `claim`, or removes its `negation` group."""
        if _NEGATION_SENSITIVE_WORD.search(self.text):
            return None
        start, end, verb = claim.start(), claim.end("verb"), claim["verb"]
        if _AUXILIARY.search(self.text, 0, start):
            return start, end, verb if claim["negation"] else f"not {verb}"
        if not claim["negation"]:
            is_leading_verb = start == 0 and verb.endswith("s")
            return (0, end, match_case(verb, f"does not {verb[:-1].lower()}")) if is_leading_verb else None
        does = _DOES.search(self.text, max(0, start - len("does ")), end)
        return (does.start(), end, match_case(self.text[does.start() : end], f"{verb}s")) if does else None
