"""The JavaScript and TypeScript grammars, and rewrites of the valid syntax that they reject."""

import re

import tree_sitter_javascript
import tree_sitter_typescript

from ..parsing import BLANKING_TABLE, Grammar, Rewrite

_FRAGMENT_TEMPLATES = (b"%b", b"class C {%b\n}", b"f(%b\n)", b"x = {%b\n}", b"interface I {%b\n}")


def _blank_match(match: re.Match[bytes]) -> bytes:
    return match[0].translate(BLANKING_TABLE)


def _rewrite_import_type(match: re.Match[bytes]) -> bytes:
    """Turn `import('a').B` into `______['a']|B`, which is both a type and an expression, and keeps the string."""
    return b"______[%b]%b" % (match[1], b"|" if match[3] else b"")


_REWRITES: list[Rewrite] = [
    # An import type: `importOriginal<typeof import('./http')>()`, `import('vitest').Mock<T>`.
    (re.compile(rb"""\bimport\(((['"])[^'"\n]{0,300}+\2)\)(\.?)"""), _rewrite_import_type),
    # Type arguments of a tagged template: it.each<Row>`...`.
    (re.compile(rb"<(?<=\w<)(?:[^<>`'\"/]|<[^<>`]{0,200}+>){1,300}+>(?=`)"), _blank_match),
    # A `using` declaration with a type: `await using door: Door = open()`.
    (re.compile(rb"\b(?:await )?using(?= [\w$]++:)"), lambda match: b"const".ljust(len(match[0]))),
    # A bare `&` in JSX. Wherever else it is valid, so is `|`.
    (re.compile(rb"&(?<!&&)(?!&)"), lambda _: b"|"),
    # Variance annotations: `interface Box<in out T>`.
    (re.compile(rb"(?:(?<=<)|(?<=, ))(?:in out|in|out)(?= [A-Z]\w*+(?:[,>]| extends| =))"), _blank_match),
]
# The grammars read it.each<Row>`...` as two comparisons.
_TYPED_TABLE = re.compile(rb"\.(?:each|for)<[^`(]{1,300}>`")
_JAVASCRIPT = Grammar(tree_sitter_javascript.language, _FRAGMENT_TEMPLATES, _REWRITES, _TYPED_TABLE)
_TYPESCRIPT = Grammar(tree_sitter_typescript.language_typescript, _FRAGMENT_TEMPLATES, _REWRITES, _TYPED_TABLE)
_TSX = Grammar(tree_sitter_typescript.language_tsx, _FRAGMENT_TEMPLATES, _REWRITES, _TYPED_TABLE)
GRAMMARS = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), (_JAVASCRIPT, _TSX)),  # Flow's annotations parse as TSX.
    **dict.fromkeys((".ts", ".mts", ".cts"), (_TYPESCRIPT,)),  # Here `<T>value` is a cast.
    ".tsx": (_TSX,),
}
FUNCTION_EXPRESSION_TYPES = ("arrow_function", "function_expression", "generator_function")
FUNCTION_TYPES = (
    *FUNCTION_EXPRESSION_TYPES,
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
)
