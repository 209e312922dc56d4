"""Compiles `ignore` patterns so that matching takes time linear in the path, however many wildcards they have.

pathspec's expressions backtrack over every way to split a path among the wildcards, which takes exponential time.
The text between two wildcards can always match at its leftmost position, so atomic groups prevent that backtracking.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# These match pathspec's expressions, in which `*` is `[^/]*`, and `**` is `(?:.+/)?` or `(?:/.+)?`.
_STAR = re.compile(r"\[\^/\]\*((?:\[\^/\]|.)*?)(?=(\[\^/\]\*)|\(\?:/|(?:\(\?:)?\(\?P<\w+>/|/|\$?\Z)", re.DOTALL)
_GLOBSTAR = r"\(\?:(?:\.\+/|/\.\+)\)\?"
_BETWEEN_GLOBSTARS = re.compile(rf"({_GLOBSTAR})(.*?)(?={_GLOBSTAR})", re.DOTALL)


def compile_patterns(patterns: Iterable[str]) -> GitIgnoreSpec:
    """Compile `patterns`, which have `.gitignore` syntax. Raises `ValueError` or `re.error` for an invalid one."""
    from pathspec import GitIgnoreSpec, RegexPattern  # It is slow to import, and many projects ignore nothing.

    spec = GitIgnoreSpec.from_lines(patterns)
    for pattern in spec.patterns:
        if isinstance(pattern, RegexPattern) and pattern.regex:
            regex = _STAR.sub(_make_star_atomic, pattern.regex.pattern)
            pattern.regex = re.compile(_BETWEEN_GLOBSTARS.sub(_make_globstar_atomic, regex))
    return spec


def _make_star_atomic(match: re.Match[str]) -> str:
    return f"(?>[^/]*?{match[1]})" if match[2] else f"(?>[^/]*{match[1]}(?![^/]))"


def _make_globstar_atomic(match: re.Match[str]) -> str:
    return f"(?>{match[1].replace('+', '+?')}?{match[2]}(?=/))"
