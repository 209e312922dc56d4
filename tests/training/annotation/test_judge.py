"""`tcid-train label` and `evaluate --judge`, against the fake judge."""

import json

import pytest

from tcid_training.cli import main
from tcid_training.datasets.labels import Label, PairLocation, read_labels
from tests.support.git import commit_files, write_files
from tests.support.samples import JUDGE_ONLY_CORRECTION, JUDGE_ONLY_JAVA, JUDGE_ONLY_TEXT, STALE_PARAM

CORRECTED = JUDGE_ONLY_JAVA.replace("heaviest", "smallest")


def format_rows(*rows):
    return "\n".join(map(json.dumps, rows))


def create_history(clone):
    commit_files(clone, {"README.md": ""})
    return commit_files(clone, {"Shelf.java": JUDGE_ONLY_JAVA}), commit_files(clone, {"Shelf.java": CORRECTED})


def run_steps(directory, *arguments):
    return main([*arguments, *(f"--{name}={directory / name}" for name in ("data", "repos", "work"))])


def test_label_turns_sheets_into_labels_and_keeps_the_rows_that_got_no_answer(tmp_path, judge):
    wrong, corrected = create_history(tmp_path / "repos/vuejs+core")
    row = {"repo": "vuejs/core", "commit": wrong, "path": "Shelf.java", "line": 2, "kind": "summary"}
    row |= {"label": None, "text": JUDGE_ONLY_TEXT}
    fixed = {"commit": corrected, "line": 2, "text": JUDGE_ONLY_CORRECTION[2]}
    header = {"format": "tcid-labels", "version": 1}
    files = {
        "data/repositories.tsv": f"repo\tlanguage\tcommit\nvuejs/core\tjava\t{corrected}\n",
        "work/java-fixes-to-label.jsonl": format_rows(header, row | {"drawn": "fix", "fixed": fixed}),
    }
    write_files(tmp_path, files)
    judge.override_response = lambda _: ("", 401)
    assert run_steps(tmp_path, "label", f"--labels={tmp_path / 'labels'}") == 2
    assert (tmp_path / "work/java-fixes-to-label.jsonl").exists()

    judge.override_response, judge.corrections[JUDGE_ONLY_TEXT] = lambda _: None, JUDGE_ONLY_CORRECTION
    assert run_steps(tmp_path, "label", f"--labels={tmp_path / 'labels'}") == 0
    assert read_labels(tmp_path / "labels") == {
        PairLocation("vuejs/core", wrong, "Shelf.java", 2, "summary"): Label("W", "fix", ("heaviest",), ("smallest",)),
        PairLocation("vuejs/core", corrected, "Shelf.java", 2, "summary"): Label("C", "fix"),
    }
    assert list((tmp_path / "work").glob("*.jsonl")) == []


@pytest.mark.usefixtures("silent_shipped_model")
def test_evaluate_measures_the_judge_that_is_named(tmp_path, judge, capsys, monkeypatch):
    wrong, corrected = create_history(tmp_path / "host/acme/shop")
    fix = {
        "repo": "acme/shop",
        "commit": corrected,
        "path": "Shelf.java",
        "line": 2,
        "fixed_line": 2,
        "kind": "summary",
    }
    fix |= {"removed": ["heaviest"], "added": ["smallest"], "origin": {"commit": wrong, "line": 2}}
    write_files(tmp_path, {"data/dev-fixes.jsonl": format_rows({"format": "tcid-fixes", "version": 1}, fix)})

    def get_figures(model, *steps):
        monkeypatch.setenv("TCID_JUDGE_MODEL", model)
        assert run_steps(tmp_path, *steps, "evaluate", "--judge", f"--host={tmp_path / 'host'}") == 0
        rows = (tmp_path / "work/report/judge.md").read_text().splitlines()[4:7]
        return [row.split("|")[3].split()[0] for row in rows]

    assert get_figures("blind", "clone") == ["0/1", "0/1", "0/1"]
    judge.corrections = {JUDGE_ONLY_TEXT: JUDGE_ONLY_CORRECTION, JUDGE_ONLY_CORRECTION[2]: ("smallest", "top", None)}
    assert get_figures("eager") == ["1/1", "0/1", "1/1"]
    monkeypatch.delenv("TCID_JUDGE_URL")
    assert run_steps(tmp_path, "evaluate", "--judge") == 2
    assert "name a judge" in capsys.readouterr().err


@pytest.mark.usefixtures("silent_shipped_model", "judge")
def test_evaluate_counts_mistakes_found_without_the_judge(tmp_path):
    clone = tmp_path / "repos/acme+shop"
    commit_files(clone, {"README.md": ""})
    origin_commit = commit_files(clone, {"Scale.java": STALE_PARAM})
    fix_commit = commit_files(clone, {"Scale.java": STALE_PARAM.replace("weight", "grams")})
    fix = {"repo": "acme/shop", "commit": fix_commit, "path": "Scale.java", "line": 5, "fixed_line": 5, "kind": "param"}
    fix |= {"removed": ["weight"], "added": ["grams"], "origin": {"commit": origin_commit, "line": 5}}
    write_files(tmp_path, {"data/dev-fixes.jsonl": format_rows({"format": "tcid-fixes", "version": 1}, fix)})

    assert run_steps(tmp_path, "evaluate", "--judge") == 0
    assert "shipped model alone | none | 1/1" in (tmp_path / "work/report/judge.md").read_text()
