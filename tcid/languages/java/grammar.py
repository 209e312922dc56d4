"""The Java grammar, and the query that its extractors share."""

import re

import tree_sitter_java

from ..parsing import BLANKING_TABLE, Grammar

# tree-sitter-java 0.23 rejects a type annotation on varargs: `Object @Nullable ... values`.
_VARARGS_ANNOTATIONS = re.compile(rb"(?:@[\w.]+?(?:\([^()]{0,300}\))?\s*+){1,9}(?=\.\.\.)")
_GRAMMAR = Grammar(
    tree_sitter_java.language,
    fragment_templates=(b"class C {%b\n}", b"%b", b"enum E {%b\n}", b"record R() {%b\n}"),
    rewrites=[(_VARARGS_ANNOTATIONS, lambda match: match[0].translate(BLANKING_TABLE))],
)
GRAMMARS = {".java": (_GRAMMAR,)}
QUERY = """
[(method_declaration) (constructor_declaration) (compact_constructor_declaration) (record_declaration)
 (annotation_type_element_declaration) (class_declaration) (interface_declaration) (enum_declaration)
 (annotation_type_declaration)] @declaration
(return_statement) @returns
(throw_statement) @throws
(if_statement condition: (_) @guards consequence: [(throw_statement) (block (throw_statement))])
(string_literal) @strings
[(line_comment) (block_comment)] @comments
"""
