"""The whole pipeline, on a small corpus of made-up repositories."""

import json
import re
from itertools import count, islice
from random import Random

import pytest

from tcid.cli import main as tcid_main
from tcid.config.settings import Config
from tcid.linter.checker import Checker
from tcid.scoring.loader import load_scorer
from tcid_training.cli import main
from tcid_training.common.run_config import RunConfig
from tcid_training.corpus.repositories import get_split, list_repositories
from tcid_training.models.lexical import fitting
from tcid_training.models.lexical.finetune import load_known
from tcid_training.models.lexical.mine import load_files
from tests.support.git import commit_files, write_files

from ...repositories import FORMS, NOUNS, format_source

SYNONYMS = {"size": "length", "kind": "type", "name": "label", "count": "total"}


@pytest.fixture(scope="module")
def working_directory(tmp_path_factory):
    """Repositories under `host/`, whose files have one pasted description and some loose ones, and their labels."""
    directory, random = tmp_path_factory.mktemp("training"), Random(0)
    names = (name for n in count() if get_split(name := f"owner{n}/box") == "train")
    rows, labels = ["repo\tlanguage\tcommit"], [{"format": "tcid-labels", "version": 1}]
    rewrites = [{"format": "tcid-rewrites", "version": 1}]
    for language, (path, kind, *_) in FORMS.items():
        for name in islice(names, 10):
            orders = {f"{n}/{path}": random.sample(NOUNS, len(NOUNS)) for n in range(6)}
            files = {
                pasted: format_source(
                    language,
                    [*order[:-1], order[-2], *SYNONYMS],
                    [*order, *map(random.choice, SYNONYMS.items())],
                )
                for pasted, order in orders.items()
            }
            head = commit_files(directory / "host" / name, files)
            rows.append(f"{name}\t{language}\t{head}")
            place = {"repo": name, "commit": head, "kind": kind, "drawn": "alarm"}
            for pasted, order in list(orders.items())[1:]:
                edit = {"removed": order[-2:-1], "added": order[-1:]}
                labels.append(place | edit | {"path": pasted, "line": 13, "label": "W"})
                labels += [place | {"path": pasted, "line": line, "label": "C"} for line in range(14, 18)]
            edits = {"wrong": [12, 12 + len(order[0]), order[1]], "true": [0, 7, "gives"]}
            rewrites.append(place | edits | {"path": pasted, "line": 2})
    write_files(directory / "data", {"repositories.tsv": "\n".join(rows)})
    for name, lines in (("labels", labels), ("rewrites", rewrites)):
        write_files(directory / "data", {f"{name}/all.jsonl": "\n".join(map(json.dumps, lines))})
    return directory


def train(directory, *arguments, run="first"):
    places = {
        "data": "data",
        "repos": "clones",
        "host": "host",
        "work": f"{run}/work",
        "output": f"{run}/model",
    }
    return main(
        [
            *arguments,
            "--examples=6000",
            "--device=cpu",
            *(f"--{name}={directory / place}" for name, place in places.items()),
        ]
    )


@pytest.fixture(scope="module")
def trained(working_directory):
    assert train(working_directory, "clone", "all", "--jobs=1") == 0
    return working_directory / "first/model"


@pytest.mark.parametrize("language", FORMS)
def test_the_exported_model_finds_a_pasted_description_in_a_new_file(trained, language):
    checker, said = Checker(Config(), load_scorer(trained)), [*NOUNS[:4], NOUNS[3], *NOUNS[5:]]
    report = checker.check(FORMS[language][0], format_source(language, said, NOUNS).encode())
    assert [(finding.line, finding.evidence.line) for finding in report.findings] == [(6, 6)]


def test_the_same_seed_gives_the_same_model_in_other_processes_and_after_an_interruption(
    working_directory, trained, monkeypatch, capsys
):
    assert train(working_directory, "mine", "lexicon", "weak", "--jobs=2", run="second") == 0
    with monkeypatch.context() as patch:
        patch.setattr(fitting, "_CHECKPOINT_SECONDS", 0)
        patch.setattr(fitting, "track_progress", interrupted)
        assert train(working_directory, "pretrain", "--jobs=1", "--resume", run="second") == 130
    capsys.readouterr()
    steps = "pretrain", "finetune", "rank", "trees", "thresholds", "export"
    assert train(working_directory, *steps, "--jobs=1", "--resume", run="second") == 0
    assert "resumed" in capsys.readouterr().out.splitlines()[0]
    for name in ("config.json", "jest/network.onnx", "java/trees.onnx"):
        assert (working_directory / "second/model" / name).read_bytes() == (trained / name).read_bytes()


def interrupted(steps, *_):
    yield from islice(steps, 10)
    raise KeyboardInterrupt


def test_the_command_checks_with_the_trained_model(trained, tmp_path, capsys):
    write_files(tmp_path, {"Box.java": format_source("java", [*NOUNS[:4], NOUNS[3], *NOUNS[5:]], NOUNS)})
    scores = []
    for options in ([], ["--model", str(trained)]):
        assert tcid_main(["check", str(tmp_path), "--format=json", *options]) == 1
        scores.append([finding["score"] for finding in json.loads(capsys.readouterr().out)["findings"]])
    assert scores[0] != scores[1]


def test_the_report_has_each_language_with_its_plots(working_directory, trained):
    report = working_directory / "first/work/report"
    pictures = re.findall(r"\]\((.*?)\)", (report / "report.md").read_text())
    assert len(pictures) == 4
    assert all((report / name).read_bytes().startswith(b"\x89PNG") for name in pictures)


def test_a_repository_of_ones_own_joins_the_corpus_with_its_labels(working_directory, trained, tmp_path):
    head = commit_files(tmp_path / "shop", {"Box.java": format_source("java", NOUNS, NOUNS)})
    place = {"repo": "shop/own-java", "commit": head, "path": "Box.java", "line": 2, "kind": "summary"}
    rows = [{"format": "tcid-labels", "version": 1}, place | {"label": "C", "drawn": "random"}]
    write_files(tmp_path, {"labels/a.jsonl": "\n".join(map(json.dumps, rows))})
    assert train(working_directory, "mine", "lexicon", f"--add={tmp_path / 'shop'}", "--jobs=1", run="own") == 0
    assert train(working_directory, "weak", "--jobs=1", run="own") == 0
    config = RunConfig(
        working_directory / "data",
        working_directory / "clones",
        working_directory / "own/work",
        user_labels_directory=tmp_path / "labels",
    )
    labelled, written = load_known(config, "java")
    assert (len(labelled.folds), len(written.folds)) == (10 * 5 * 5 + 1, 10 * 2)


def test_the_bots_feedback_is_fine_tuned_on_where_a_clone_has_its_commit(working_directory, trained, tmp_path, capsys):
    reviewed = commit_files(tmp_path / "Shop", {"Box.java": format_source("java", NOUNS, NOUNS[::-1])})
    commit_files(tmp_path / "Shop", {"Box.java": format_source("java", NOUNS, NOUNS)})
    row = {"repo": "acme/shop", "commit": reviewed, "path": "Box.java", "line": 2, "kind": "summary"}
    row |= {"label": "W", "drawn": "alarm"}
    rows = [{"format": "tcid-labels", "version": 1}, row, row | {"commit": "0" * 40}, row | {"repo": "acme/other"}]
    write_files(tmp_path, {"labels/a.jsonl": "\n".join(map(json.dumps, rows))})
    options = f"--add={tmp_path / 'Shop'}", f"--labels={tmp_path / 'labels'}", "--jobs=1", "--language=java"
    assert train(working_directory, "mine", "lexicon", *options, run="feedback") == 0
    assert "2 labels of yours, in Shop/own-java, acme/other" in capsys.readouterr().out
    places = working_directory / "data", working_directory / "clones", working_directory / "feedback/work"
    without, fed = (
        load_known(RunConfig(*places, user_labels_directory=own), "java")[0] for own in (None, tmp_path / "labels")
    )
    assert len(fed.folds) == len(without.folds) + 1
    assert fed.examples.wrong.sum() > without.examples.wrong.sum()


def test_changes_offers_code_that_lost_a_described_word_and_mine_reads_it_as_a_change(tmp_path):
    clone, said = tmp_path / "clones/vuejs+core", ["width", "left"]
    commit_files(clone, {"a.test.js": format_source("jest", said, said)})
    drift = commit_files(clone, {"a.test.js": format_source("jest", said, ["height", "left"])})
    head = commit_files(clone, {"a.test.js": format_source("jest", ["row", "left"], ["row", "left"])})
    write_files(tmp_path, {"data/repositories.tsv": f"repo\tlanguage\tcommit\nvuejs/core\tjest\t{head}\n"})
    assert train(tmp_path, "changes", "--language=jest") == 0
    sheet = (tmp_path / "first/work/jest-changes-to-label.jsonl").read_text()
    _, row = map(json.loads, sheet.splitlines())
    assert (row["commit"], row["line"], row["drawn"]) == (drift, 2, "change")
    write_files(tmp_path, {"data/labels/a.jsonl": sheet.replace('"label": null', '"label": "W"')})
    assert train(tmp_path, "mine", "--language=jest") == 0
    config = RunConfig(tmp_path / "data", tmp_path / "clones", tmp_path / "first/work")
    _, changed = load_files(config, list_repositories(config, "jest")[0])
    assert changed.readings[0].origin.left == {"width"}


def test_select_offers_the_unlabelled_mistakes_without_their_scores(working_directory, trained):
    assert train(working_directory, "select", "--language=java", "--count=10") == 0
    rows = [
        json.loads(line) for line in (working_directory / "first/work/java-to-label.jsonl").read_text().splitlines()[1:]
    ]
    assert len(rows) == 10
    assert sum((row["path"], row["line"]) == ("0/Box.java", 13) for row in rows) >= 8
    assert not any("score" in row or row["label"] for row in rows)
    assert train(working_directory, "select", "--language=java") == 2, (
        "a sheet may be half filled in, so it is never replaced"
    )


def test_a_step_out_of_order_names_the_one_to_run(working_directory, capsys):
    assert train(working_directory, "finetune", run="empty") == 2
    assert "run `tcid-train pretrain` first" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["distill"], "distill needs --network cross-encoder"),
        (["trees", "--network=cross-encoder"], "trees needs --network ours"),
        (["thresholds", "--scores=scores.jsonl"], "--scores needs --network cross-encoder"),
        (["pretrain", "--seconds=5"], "--seconds needs --network cross-encoder"),
    ],
)
def test_a_step_or_option_of_the_other_model_is_refused(tmp_path, capsys, arguments, message):
    assert train(tmp_path, *arguments) == 2
    assert message in capsys.readouterr().err


def test_all_for_one_language_leaves_out_the_steps_that_need_both(working_directory, capsys):
    assert train(working_directory, "clone", "--language=java") == 0
    capsys.readouterr()
    assert train(working_directory, "all", "--language=java", "--jobs=1", run="java") == 0
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert names == ["mine", "lexicon", "weak", "pretrain", "finetune", "rank", "trees", "thresholds"]
