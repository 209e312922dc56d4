from pathlib import Path

import pytest

import tcid_training
from tcid.errors import ConfigError
from tcid_training.corpus.repositories import get_split, read_repositories
from tcid_training.datasets.labels import Label, PairLocation, read_labels, read_rewrites

DATA = Path(tcid_training.__file__).parent / "data"
HEADER = '{"format": "tcid-labels", "version": 1}\n'
ROW = '{"repo": "a/b", "commit": "c", "path": "é.js", "line": 1, "kind": "test", "label": "W", "drawn": "fix"}\n'


def test_every_shipped_label_points_into_a_listed_train_repository():
    names = {repository.name for repository in read_repositories(DATA / "repositories.tsv")}
    for locations in (read_labels(DATA / "labels"), read_rewrites(DATA / "rewrites")):
        assert locations
        assert {location.repo for location in locations} <= names


def test_the_split_is_a_hash_of_the_name_in_any_case():
    assert [get_split(name) for name in ("vuejs/core", "VueJS/Core", "jestjs/jest")] == [
        "train",
        "train",
        "dev",
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("jestjs/jest\tjest\tabc", "dev split"),
        ("vuejs/core,jest,abc", "tabs"),
        ("vuejs/core\tjs\tabc", "language"),
    ],
)
def test_a_bad_repository_is_named_with_its_line(tmp_path, row, cause):
    (tmp_path / "r.tsv").write_text(f"repo\tlanguage\tcommit\n{row}\n")
    with pytest.raises(ConfigError, match=f"r.tsv, line 2: .*{cause}"):
        read_repositories(tmp_path / "r.tsv")


def test_labels_saved_on_windows_are_read_and_the_last_counts(tmp_path):
    (tmp_path / "1.jsonl").write_bytes((HEADER + ROW).encode())
    (tmp_path / "2.jsonl").write_bytes(
        (HEADER + "\n" + ROW.replace("W", "C")).replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert read_labels(tmp_path) == {PairLocation("a/b", "c", "é.js", 1, "test"): Label("C", "fix")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROW, "line 1: it must start with"),
        (HEADER.replace("1", "2"), "line 1: it must start with"),
        (HEADER + ROW.replace('"W"', "null"), "line 2: unknown label None"),
        (HEADER + ROW + "{}", "line 3: 'label' is missing"),
    ],
)
def test_a_bad_label_is_named_with_its_line(tmp_path, text, cause):
    (tmp_path / "a.jsonl").write_bytes(text.encode())
    with pytest.raises(ConfigError, match=f"a.jsonl, {cause}"):
        read_labels(tmp_path)


def test_a_rewrite_gives_a_wrong_and_a_true_text(tmp_path):
    row = ROW.replace('"label": "W", "drawn": "fix"', '"wrong": [0, 4, "closes"], "true": [9, 12, "cover"]')
    (tmp_path / "a.jsonl").write_bytes((HEADER.replace("labels", "rewrites") + row).encode())
    (rewrite,) = read_rewrites(tmp_path).values()
    assert [edit.apply("open the lid") for edit in rewrite] == ["closes the lid", "open the cover"]


@pytest.mark.parametrize(
    ("path", "kind", "expected"),
    [
        ("a.test.ts", "test", "jest"),
        ("a.js", "param", "jsdoc"),
        ("A.java", "test", "junit"),
        ("A.java", "return", "javadoc"),
    ],
)
def test_the_type_of_a_location_follows_from_its_path_and_kind(path, kind, expected):
    assert PairLocation("a/b", "c", path, 1, kind).type_id == expected
