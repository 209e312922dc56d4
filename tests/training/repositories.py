"""Generates small repositories whose descriptions each name one noun."""

import json
from itertools import count, islice
from random import Random

from tcid_training.cli import main
from tcid_training.corpus.repositories import get_split, is_validation_repository
from tests.support.git import commit_files, write_files

NOUNS = ["width", "height", "left", "right", "start", "end", "row", "column", "source", "target", "red", "blue"]
LABELS_HEADER = {"format": "tcid-labels", "version": 1}
TYPE_FORMS = {
    "jest": (
        "a.test.js",
        "test",
        "describe('Box', () => {\n",
        "it('returns the {0}', () => {{ expect(box.{1}).toBe(1); }});\n",
        "});",
    ),
    "jsdoc": ("box.js", "summary", "class Box {\n", "/** Returns the {0}. */ {1}() {{ return this.{1}; }}\n", "}"),
    "javadoc": ("Box.java", "summary", "class Box {\n", "/** Returns the {0}. */ int {1}() {{ return {1}; }}\n", "}"),
    "junit": (
        "BoxTest.java",
        "test",
        "class BoxTest {\n",
        "@Test void test_should_return_the_{0}() {{ assertEquals(1, box.{1}()); }}\n",
        "}",
    ),
}
"""The path, kind, first line, template of a line and last line of each type's files."""
FORMS = {"jest": TYPE_FORMS["jest"], "java": TYPE_FORMS["javadoc"]}
WRONG_LINE = 13


def format_source(type_or_language, described_nouns, coded_nouns):
    _, _, first_line, template, last_line = (TYPE_FORMS | FORMS)[type_or_language]
    return first_line + "".join(map(template.format, described_nouns, coded_nouns, strict=False)) + last_line


def format_rows(rows):
    return "\n".join(map(json.dumps, rows))


def read_queue(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def write_repository_list(directory, rows):
    write_files(
        directory, {"data/repositories.tsv": "\n".join(map("\t".join, [("repo", "language", "commit"), *rows]))}
    )


def create_corpus(directory):
    """Write `host/` and `data/`: for each language, two training repositories and one for validation.

    The last description of each file is pasted from its sibling. It is labelled, except in the files under `0/`.
    """
    random, repository_rows, labels = Random(0), [], [LABELS_HEADER]
    rewrites = [{"format": "tcid-rewrites", "version": 1}]
    for language, type_ids in (("jest", ("jest", "jsdoc")), ("java", ("junit", "javadoc"))):
        for is_validation, repository_count, file_count in ((False, 2, 8), (True, 1, 40)):
            names = (f"owner{number}/{language}" for number in count())
            names = (
                name for name in names if get_split(name) == "train" and is_validation_repository(name) == is_validation
            )
            for name in islice(names, repository_count):
                files = [
                    (type_id, f"{number}/{TYPE_FORMS[type_id][0]}", random.sample(NOUNS, len(NOUNS)))
                    for type_id in type_ids
                    for number in range(file_count)
                ]
                sources = {
                    path: format_source(type_id, [*nouns[:-1], nouns[-2]], nouns) for type_id, path, nouns in files
                }
                head = commit_files(directory / "host" / name, sources)
                repository_rows.append((name, language, head))
                for type_id, path, nouns in files:
                    row = {"repo": name, "commit": head, "path": path, "kind": TYPE_FORMS[type_id][1], "drawn": "alarm"}
                    if not path.startswith("0/"):
                        labels.append(
                            row | {"line": WRONG_LINE, "label": "W", "removed": nouns[-2:-1], "added": nouns[-1:]}
                        )
                        labels += [row | {"line": line, "label": "C"} for line in (3, 4)]
                    elif type_id == "jest":
                        rewrites.append(
                            row | {"line": 2, "wrong": [12, 12 + len(nouns[0]), nouns[1]], "true": [0, 7, "gives"]}
                        )
    write_repository_list(directory, repository_rows)
    write_files(
        directory, {"data/labels/all.jsonl": format_rows(labels), "data/rewrites/all.jsonl": format_rows(rewrites)}
    )


def run_training(directory, *arguments, run_directory=None):
    """Run the cross-encoder's steps on the corpus in `directory`, with `work/` and `model/` in `run_directory`."""
    run_directory = run_directory or directory
    paths = {"data": directory / "data", "repos": directory / "clones", "host": directory / "host"}
    paths |= {"work": run_directory / "work", "output": run_directory / "model"}
    return main(
        [
            "--network=cross-encoder",
            "--device=cpu",
            "--jobs=1",
            *(f"--{name}={path}" for name, path in paths.items()),
            *map(str, arguments),
        ]
    )
