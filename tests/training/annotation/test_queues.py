"""The steps `select`, `history` and `changes`."""

import pytest

from tcid.scoring.encoding import TYPE_IDS
from tcid_training.annotation.code_changes import find_suspect_pairs
from tcid_training.common.languages import get_language
from tests.support.git import commit_files, write_files

from ..repositories import TYPE_FORMS, WRONG_LINE, format_source, read_queue, run_training, write_repository_list


def create_history(directory, type_id, *versions):
    """Commit each (described nouns, coded nouns) of `versions`, and return the language and the commits."""
    path = TYPE_FORMS[type_id][0]
    commits = [
        commit_files(directory / "clones/vuejs+core", {path: format_source(type_id, *nouns)}) for nouns in versions
    ]
    write_repository_list(directory, [("vuejs/core", get_language(path), commits[-1])])
    return get_language(path), commits


def test_select_queues_the_unlabelled_mistakes_of_both_types_without_scores(corpus_directory, trained_model):
    assert run_training(corpus_directory, "select", "--language=java", "--count=6") == 0
    rows = read_queue(corpus_directory / "work/java-to-label.jsonl")
    assert len(rows) == 6
    assert {(row["path"], row["line"]) for row in rows} == {("0/Box.java", WRONG_LINE), ("0/BoxTest.java", WRONG_LINE)}
    assert not any("score" in row or row["label"] for row in rows)
    assert run_training(corpus_directory, "select", "--language=java") == 2, "a queue may hold labels already"


@pytest.mark.parametrize("type_id", TYPE_IDS)
def test_history_queues_a_fixed_description_but_not_a_restyled_one_or_changed_code(tmp_path, type_id):
    nouns = ["width", "height", "left", "row"]
    language, (parent, fix, *_) = create_history(
        tmp_path,
        type_id,
        (["width", "depth", "left", "row"], nouns),
        (nouns, nouns),
        (["breadth", *nouns[1:]], nouns),
        (["breadth", *nouns[1:3], "column"], [*nouns[:3], "column"]),
    )
    assert run_training(tmp_path, "history", f"--language={language}") == 0
    (row,) = read_queue(tmp_path / f"work/{language}-fixes-to-label.jsonl")
    assert (row["commit"], row["line"]) == (parent, 3)
    assert row["fixed"] == {"commit": fix, "line": 3, "text": row["text"].replace("depth", "height")}


@pytest.mark.parametrize("type_id", TYPE_IDS)
def test_changes_queues_code_that_lost_a_described_word_and_its_label_is_packed(tmp_path, type_id, capsys):
    nouns = ["width", "left"]
    versions = (nouns, nouns), (nouns, ["height", "left"]), (["row", "left"], ["row", "left"])
    language, (_, change, _) = create_history(tmp_path, type_id, *versions)
    assert run_training(tmp_path, "changes", f"--language={language}") == 0
    (row,) = read_queue(path := tmp_path / f"work/{language}-changes-to-label.jsonl")
    assert (row["commit"], row["line"], row["drawn"]) == (change, 2, "change")
    write_files(tmp_path, {"data/labels/a.jsonl": path.read_text().replace('"label": null', '"label": "W"')})
    assert run_training(tmp_path, "mine", "weak", f"--language={language}") == 0
    assert " 1 labels" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("after", "expected_lines"),
    [
        ("it('opens', () => { expect(door.open()).not.toBe(1); });", [1]),
        (
            "it('opens', () => { expect(door.open()).toBe(1); });\n"
            "it('opens', () => { expect(door.shut()).toBe(1); });",
            [2],
        ),
        ("it('opens', () => { expect(gate.open()).toBe(1); });", []),
    ],
)
def test_a_flipped_assertion_and_a_pasted_title_are_suspect(after, expected_lines):
    before = b"it('opens', () => { expect(door.open()).toBe(1); });"
    assert [pair.line for pair in find_suspect_pairs("a.test.js", before, after.encode())] == expected_lines
