"""The five features that compare a comment with the next line of code."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import spacy
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.vocab import Vocab

from tcid.core.lines import decode
from tcid.errors import TcidError
from tcid.languages.java.comments import find_comments
from tcid.languages.parsing import BLANKING_TABLE
from tcid.text.terms import PART

from ..datasets import DeclutterComment

_COMMENT_TYPE_CODES = {"Javadoc": 1, "Line": 2, "Block": 3}


class Context(NamedTuple):
    """A comment's features."""

    semantic: float
    """The cosine between the mean word vectors of comment and code, or 0 if either has none."""
    lexical: float
    """The share of the comment's words that the code has too."""
    distance: int
    """The number of lines from the comment's first line to the code."""
    length: int
    type: int


def read_contexts(comments: Sequence[DeclutterComment], vectors: str) -> list[Context]:
    """Return the features of `comments`, with the spaCy `vectors`. A trailing comment is compared with its own line."""
    vocabulary, list_code_lines, contexts = _load_vectors(vectors), cache(_list_code_lines), []
    for comment in comments:
        following_lines = enumerate(list_code_lines(comment.source)[comment.line - 1 :])
        distance, code = next(((offset, line) for offset, line in following_lines if line.strip()), (0, ""))
        comment_words, code_words = _list_words(comment.text), _list_words(code)
        lexical = sum(word in code_words for word in comment_words) / max(1, len(comment_words))
        semantic = _compute_cosine(vocabulary, comment_words, code_words)
        contexts.append(
            Context(semantic, lexical, distance, len(comment.text.split()), _COMMENT_TYPE_CODES[comment.type])
        )
    return contexts


def _load_vectors(name: str) -> Vocab:
    hint = "run `python -m spacy download en_core_web_md`, or specify a pipeline's directory"
    try:
        vocabulary = spacy.load(name).vocab
    except OSError:
        raise TcidError(f"--vectors: spaCy cannot load {name}; {hint}") from None
    if not vocabulary.vectors_length:
        raise TcidError(f"--vectors: {name} has no word vectors; {hint}")
    return vocabulary


def _list_code_lines(source: bytes) -> list[str]:
    """Return the lines of `source` with every comment blanked."""
    code = bytearray(source)
    for start, end in find_comments(source):
        code[start:end] = source[start:end].translate(BLANKING_TABLE)
    return decode(bytes(code)).split("\n")


def _list_words(text: str) -> list[str]:
    return [word for word in map(str.lower, PART.findall(text)) if word not in STOP_WORDS]


def _compute_cosine(vocabulary: Vocab, comment_words: list[str], code_words: list[str]) -> float:
    zero = np.zeros(vocabulary.vectors_length)
    comment_vector, code_vector = (
        sum((np.asarray(vocabulary.get_vector(word)) for word in words), zero) for words in (comment_words, code_words)
    )
    norms = np.linalg.norm(comment_vector) * np.linalg.norm(code_vector)
    return float(comment_vector @ code_vector / norms) if norms else 0.0
