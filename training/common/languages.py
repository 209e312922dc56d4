"""The languages of the corpus. Each has one type of test title and one type of doc comment."""

from typing import Literal

Language = Literal["jest", "java"]
"""`jest` stands for JavaScript and TypeScript, as in `repositories.tsv` and `--language`."""

LANGUAGES: tuple[Language, ...] = ("jest", "java")
TYPE_IDS_BY_LANGUAGE: dict[Language, tuple[str, str]] = {"jest": ("jest", "jsdoc"), "java": ("junit", "javadoc")}
"""The type of test titles, then the type of doc comments."""


def get_language(path: str) -> Language:
    """Return the language of the source file `path`."""
    return "java" if path.endswith(".java") else "jest"


def get_type_id(path: str, kind: str) -> str:
    """Return the type of a description of `kind` in the source file `path`."""
    return TYPE_IDS_BY_LANGUAGE[get_language(path)][kind != "test"]
