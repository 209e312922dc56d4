"""Our best model for each paper's data: the shipped rules' scores, stacked with kernels over text and code."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from tcid.core.lines import decode
from tcid.core.records import Pair, Span
from tcid.languages import extract_pairs
from tcid.languages.java.comments import JAVA_COMMENT
from tcid.rules import non_informative_comment, vague_title
from tcid.scoring.base import ParsedFile
from tcid.scoring.linear.comment_features import extract_comment_features
from tcid.scoring.linear.model import load_linear_model
from tcid.scoring.linear.pair_terms import extract_pair_terms
from tcid.scoring.linear.title_features import extract_title_features
from tcid.scoring.loader import load_scorer
from tcid.text.terms import PART, STOP_WORDS, extract_terms

from ..config import PaperConfig
from ..cross_validation import DECLUTTER, THESIS, ExperimentResult
from ..datasets import DeclutterComment, ThesisPair
from .embeddings import embed_sentences
from .stacking import Matrix, StackedClassifier

_SYSTEM_NAME = "Our best"
_TEST_FILE_TEMPLATE = "describe(%s, () => {\nit(%s, async () => {\n%s\n});\n});\n"


def evaluate_on_thesis(config: PaperConfig, pairs: Sequence[ThesisPair], seeds: Sequence[int]) -> ExperimentResult:
    """Cross-validate the ensemble on the thesis's `pairs`, once for each of `seeds`."""
    scorer, files = load_scorer(None), list(map(_read_test, pairs))
    predictions = [scorer.predict_pairs(file, [0], exhaustive=True).get(0) for file in files]
    feature_sets = [extract_title_features(extract_pair_terms(*file), [0])[0] for file in files]
    rule_features = [
        [
            load_linear_model(vague_title.RULE).compute_logit(feature_names),
            prediction.priority if prediction else 0,
            np.log1p(len(pair.context)),
        ]
        for pair, feature_names, prediction in zip(pairs, feature_sets, predictions, strict=True)
    ]
    texts, code_texts = [f"{pair.context} {pair.title}" for pair in pairs], [pair.body for pair in pairs]
    labels = np.array([pair.inconsistent for pair in pairs])
    kernels, features = _compute_features(config, "thesis", texts, code_texts, feature_sets)
    return THESIS.evaluate_system(
        _SYSTEM_NAME, StackedClassifier(kernels, np.hstack([rule_features, features]), labels, "f1"), labels, seeds
    )


def evaluate_on_declutter(
    config: PaperConfig, comments: Sequence[DeclutterComment], seeds: Sequence[int]
) -> ExperimentResult:
    """Cross-validate the ensemble on DeClutter's `comments`, once for each of `seeds`."""
    pairs = list(map(_read_comment, comments))
    feature_sets = [
        extract_comment_features(pair, comment.source) for pair, comment in zip(pairs, comments, strict=True)
    ]
    rule_features = [
        [
            load_linear_model(non_informative_comment.RULE).compute_logit(feature_names),
            "code" in feature_names,
            "doc" in feature_names,
        ]
        for feature_names in feature_sets
    ]
    code_texts = [
        decode(comment.source[slice(*pair.regions["statement"][0])])
        for pair, comment in zip(pairs, comments, strict=True)
    ]
    labels = np.array([comment.non_informative for comment in comments])
    kernels, features = _compute_features(
        config, "declutter", [comment.text for comment in comments], code_texts, feature_sets
    )
    return DECLUTTER.evaluate_system(
        _SYSTEM_NAME,
        StackedClassifier(kernels, np.hstack([rule_features, features]), labels, "macro_f1"),
        labels,
        seeds,
    )


def _compute_features(
    config: PaperConfig, name: str, texts: Sequence[str], code_texts: Sequence[str], feature_sets: Sequence[set[str]]
) -> tuple[list[Matrix], Matrix]:
    """Return kernel matrices and dense features. None is fitted to the labels, so none leaks between folds."""
    text_vectors, code_vectors = (
        embed_sentences(config, f"{name} {side}", [" ".join(PART.findall(item)).lower() for item in items])
        for side, items in (("texts", texts), ("codes", code_texts))
    )
    ngram_vectorizer = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), binary=True)
    matrices = text_vectors, code_vectors, ngram_vectorizer.transform(texts), ngram_vectorizer.transform(code_texts)
    kernels = [
        cosine_similarity(matrix) for matrix in (*matrices, FeatureHasher(input_type="string").transform(feature_sets))
    ]
    kernels.append(len(kernels) * np.exp(np.mean(kernels, axis=0) - 1))  # High only where all agree.
    content_terms = [extract_terms(text) - STOP_WORDS for text in texts]
    shared_counts = np.array(
        [len(terms & extract_terms(code)) for terms, code in zip(content_terms, code_texts, strict=True)]
    )
    lengths = np.array([list(map(len, items)) for items in (content_terms, texts, code_texts)])
    features = [
        (text_vectors * code_vectors).sum(axis=1),
        shared_counts / np.maximum(1, lengths[0]),
        *np.log1p([shared_counts, lengths[0] - shared_counts, *lengths]),
    ]
    return kernels, np.column_stack(features)


def _read_test(test: ThesisPair) -> ParsedFile:
    """Wrap `test` in a test file and parse it. A body that does not parse is replaced with an empty one."""
    titles = json.dumps(test.context), json.dumps(test.title)
    sources = [(_TEST_FILE_TEMPLATE % (*titles, body)).encode() for body in (test.body, "")]
    pair, source = next(
        (pair, source) for source in sources for pair in extract_pairs("row.test.jsx", source, ["jest"])
    )
    return ParsedFile(source, [pair])


_extract_comments_cached = cache(lambda source: extract_pairs("A.java", source, [JAVA_COMMENT.id]))


def _read_comment(comment: DeclutterComment) -> Pair:
    """Return the text of `comment` with the code of the comment on its line, or with empty code."""
    offset = sum(len(line) + 1 for line in comment.source.split(b"\n")[: comment.line - 1])
    end, empty_span, text = comment.source.find(b"\n", offset), Span(offset, offset), " ".join(comment.text.split())
    for pair in _extract_comments_cached(comment.source):
        if pair.regions["comment"][0].start <= end and offset < pair.regions["comment"][0].end:
            return replace(pair, text=text)
    return Pair(
        "comment",
        comment.line,
        (),
        text,
        empty_span,
        (),
        {"comment": (empty_span,), "statement": (empty_span,)},
        description_type=JAVA_COMMENT,
    )
