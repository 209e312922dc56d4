"""Fitting the weights of the opt-in rules."""

import json
from itertools import count

import pytest

from tcid.languages import extract_pairs
from tcid.languages.java.comments import JAVA_COMMENT
from tcid.scoring.linear.comment_features import extract_comment_features
from tcid.scoring.linear.model import LinearModel
from tcid.scoring.linear.pair_terms import extract_pair_terms
from tcid.scoring.linear.title_features import extract_title_features
from tcid_training.cli import main
from tcid_training.corpus.repositories import FOLD_COUNT, Repository, get_split
from tests.support.git import commit_files, write_files

NOUNS = ("width", "height", "depth", "weight", "colour", "owner", "price", "label", "count", "size")
FILES = {
    "jest": (
        "a.test.js",
        "test",
        "{}",
        "it('works', () => expect(box.X).toBe(1));\nit('keeps its X when moved', () => expect(box.X).toBe(1));\n",
    ),
    "java": (
        "A.java",
        "comment",
        "class A {{ void f() {{ {}}} }}",
        "reset(X); // reset the X\nreset(X); // or Windows keeps an old lock\n",
    ),
}


def format_source(language, nouns):
    _, _, around, lines = FILES[language]
    return around.format("".join(lines.replace("X", noun) for noun in nouns))


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    directory, rows = tmp_path_factory.mktemp("taste"), ["repo\tlanguage\tcommit"]
    labels = [{"format": "tcid-labels", "version": 1}]
    for language, (path, kind, *_) in FILES.items():
        for fold in range(FOLD_COUNT):
            found = (Repository(f"owner{n}/{language}", language, "") for n in count())
            name = next(each.name for each in found if get_split(each.name) == "train" and each.fold == fold)
            head = commit_files(directory / "clones" / name, {path: format_source(language, NOUNS)})
            rows.append(f"{name}\t{language}\t{head}")
            location = {"repo": name, "commit": head, "path": path, "kind": kind, "drawn": "alarm"}
            labels += [location | {"line": line, "label": "CV"[line % 2]} for line in range(1, 2 * len(NOUNS) + 1)]
    taste = {"taste/a.jsonl": "\n".join(map(json.dumps, labels)), "taste/generic-titles.txt": "case {n}\n"}
    write_files(directory / "data", {"repositories.tsv": "\n".join(rows), **taste})
    paths = {"data": "data", "repos": "clones", "work": "work", "output": "out"}
    assert main(["taste", "--jobs=1", *(f"--{name}={directory / location}" for name, location in paths.items())]) == 0
    contents = {path.stem: path.read_bytes() for path in (directory / "out").iterdir()}
    assert [json.loads(content)["version"] for content in contents.values()] == [1, 1]
    return {rule: LinearModel.deserialize(content) for rule, content in contents.items()}


def test_fitted_weights_tell_titles_that_they_never_saw(weights):
    unseen, rule = format_source("jest", ["shelf"]).encode(), weights["vague-title"]
    traits = extract_title_features(extract_pair_terms(unseen, extract_pairs("a.js", unseen)), [0, 1])
    assert [rule.predict_probability(each) >= rule.threshold for each in traits] == [True, False]
    assert rule.weights["says case"] > 0  # Only the planted titles have this word.


def test_fitted_weights_tell_comments_that_they_never_saw(weights):
    unseen, rule = ("\n" + format_source("java", ["shelf"])).encode(), weights["non-informative-comment"]
    scores = [
        rule.predict_probability(extract_comment_features(pair, unseen))
        for pair in extract_pairs("A.java", unseen, [JAVA_COMMENT.id])
    ]
    assert [score >= rule.threshold for score in scores] == [True, False]
