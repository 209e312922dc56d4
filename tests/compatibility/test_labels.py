"""The label and rewrite files of release 17fa763."""

from tcid_training.datasets.labels import Label, Replacement, Rewrite, read_labels, read_rewrites

from .fixtures import FIXTURE_DIRECTORY, read_json_lines


def get_location(row):
    return {key: row[key] for key in ("repo", "commit", "path", "line", "kind")}


def test_every_label_is_read():
    rows = read_json_lines("labels/feedback.jsonl")[1:] + read_json_lines("labels/training.jsonl")[1:]
    labels = read_labels(FIXTURE_DIRECTORY / "labels")
    assert [location.to_row() for location in labels] == list(map(get_location, rows))
    assert list(labels.values()) == [
        Label(row["label"], row["drawn"], tuple(row.get("removed", ())), tuple(row.get("added", ()))) for row in rows
    ]


def test_every_rewrite_is_read():
    rows = read_json_lines("rewrites/training.jsonl")[1:]
    rewrites = read_rewrites(FIXTURE_DIRECTORY / "rewrites")
    assert [location.to_row() for location in rewrites] == list(map(get_location, rows))
    assert list(rewrites.values()) == [Rewrite(Replacement(*row["wrong"]), Replacement(*row["true"])) for row in rows]
