import json

import pytest

from tcid.languages.source_filter import read_pairs
from tcid.scoring.base import ParsedFile
from tcid.scoring.loader import load_scorer
from tcid_training.cli import main
from tests.support.git import commit_files, write_files

from ...repositories import LABELS_HEADER, NOUNS, format_rows, format_source

DISMISSED_SOURCE = format_source("javadoc", ["red", *NOUNS], ["blue", *NOUNS])
"""The model reports its first description, which the team labels consistent."""


@pytest.fixture
def directory(tmp_path):
    files = {f"{number}/Box.java": format_source("javadoc", NOUNS[number:], NOUNS[number:]) for number in range(4)}
    head = commit_files(tmp_path / "shop", files | {"Box.java": DISMISSED_SOURCE})
    row = {"repo": "acme/shop", "commit": head, "path": "Box.java", "line": 2, "kind": "summary"}
    write_files(tmp_path, {"labels/a.jsonl": format_rows([LABELS_HEADER, row | {"label": "C", "drawn": "alarm"}])})
    return tmp_path


def run_adapt(directory, *arguments):
    paths = {"work": "work", "output": "model", "data": "missing", "repos": "missing"}
    return main(
        [
            "adapt",
            "--jobs=1",
            "--device=cpu",
            *(f"--{name}={directory / path}" for name, path in paths.items()),
            *arguments,
        ]
    )


def get_logits(model, source):
    pairs = read_pairs("Box.java", source.encode())
    predictions = load_scorer(model).predict_pairs(
        ParsedFile(source.encode(), pairs), range(len(pairs)), exhaustive=True
    )
    return [prediction.priority for prediction in predictions.values()]


def test_adapting_learns_a_label_and_still_finds_mistakes(directory, trained_model):
    options = f"--add={directory / 'shop'}", f"--labels={directory / 'labels'}", f"--model={trained_model}"
    assert run_adapt(directory, *options, "--examples=2000") == 0
    assert get_logits(trained_model, DISMISSED_SOURCE)[0] > 0 > get_logits(directory / "model", DISMISSED_SOURCE)[0]
    logits = get_logits(directory / "model", format_source("javadoc", [*NOUNS[:4], NOUNS[3], *NOUNS[5:]], NOUNS))
    assert [index for index, logit in enumerate(logits) if logit > 0] == [4]


def test_a_version_3_model_is_required(directory, capsys):
    write_files(directory, {"old/config.json": json.dumps({"version": 2, "seed": 0})})
    assert run_adapt(directory) == 2
    assert "needs --model with a version 3 directory" in capsys.readouterr().err
    assert run_adapt(directory, f"--model={directory / 'old'}") == 2
    assert "version 2 model" in capsys.readouterr().err


def test_without_labels_the_model_is_copied(directory, trained_model, capsys):
    assert run_adapt(directory, f"--add={directory / 'shop'}", f"--model={trained_model}") == 0
    assert "no labels" in capsys.readouterr().out
    assert get_logits(directory / "model", DISMISSED_SOURCE) == pytest.approx(
        get_logits(trained_model, DISMISSED_SOURCE), abs=0.01
    )


def test_labels_without_their_clone_are_an_error(directory, silent_model, capsys):
    assert run_adapt(directory, f"--labels={directory / 'labels'}", f"--model={silent_model}") == 2
    assert "1 label of yours, in acme/shop" in capsys.readouterr().err
    assert not (directory / "model").exists()
