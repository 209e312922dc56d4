"""The steps from `mine` to `evaluate`, on a generated corpus with tiny networks."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tcid.errors import TcidError
from tcid.languages.source_filter import read_pairs
from tcid.scoring.base import ParsedFile
from tcid.scoring.encoding import TYPE_IDS
from tcid.scoring.loader import load_scorer
from tcid_training.common.artifacts import ArtifactStore
from tcid_training.models.cross_encoder import steps, tokenization
from tcid_training.models.cross_encoder.checkpoints import get_checkpoint
from tcid_training.models.cross_encoder.dataset import TRAIN, read_dataset
from tests.support.git import commit_files, write_files

from .repositories import LABELS_HEADER, NOUNS, TYPE_FORMS, format_rows, format_source, run_training

SHORT_BUDGETS = "--examples=100", "--finetune-examples=100", "--distill-examples=100"


@pytest.fixture
def run_directory(corpus_directory, tmp_path):
    """A directory whose `work/` has the mined and packed corpus, and nothing else."""
    for name in ("mine", "tokens", "dataset", "run"):
        shutil.copytree(corpus_directory / "work" / name, tmp_path / "work" / name)
    shutil.copy(corpus_directory / "work/descriptions.jsonl.zst", tmp_path / "work")
    return tmp_path


@pytest.mark.parametrize("type_id", TYPE_IDS)
def test_the_exported_model_reports_a_pasted_description_in_a_new_file(trained_model, type_id):
    source = format_source(type_id, [*NOUNS[:4], NOUNS[3], *NOUNS[5:]], NOUNS).encode()
    pairs = read_pairs(TYPE_FORMS[type_id][0], source)
    predictions = load_scorer(trained_model).predict_pairs(
        ParsedFile(source, pairs), range(len(pairs)), exhaustive=True
    )
    assert [pairs[index].line for index, prediction in predictions.items() if prediction.probability > 0.5] == [6]


def test_the_manifest_has_the_hash_of_its_files_and_the_training_device(trained_model):
    manifest = json.loads((trained_model / "config.json").read_text())
    content = b"".join((trained_model / name).read_bytes() for name in ("vocabulary.txt", *manifest["networks"]))
    assert manifest["networks"] == ["tiny.onnx", "small.onnx", "medium.onnx"]
    assert manifest["weights_hash"] == hashlib.sha256(content).hexdigest()
    assert manifest["provenance"]["device"] == "CPU"
    assert all(settings["thresholds"]["high"] <= 1 for settings in manifest["types"].values())


def test_the_report_has_the_plots_of_each_type(corpus_directory, trained_model):
    assert run_training(corpus_directory, "evaluate") == 0
    report_directory = corpus_directory / "work/report"
    names = re.findall(r"\]\((.*?)\)", (report_directory / "report.md").read_text())
    assert len(names) == 2 * len(TYPE_IDS)
    assert all((report_directory / name).read_bytes().startswith(b"\x89PNG") for name in names)


def test_all_on_a_cpu_starts_from_the_given_model_and_says_so(tmp_path, silent_model, capsys):
    commit_files(tmp_path / "shop", {"Box.java": format_source("javadoc", NOUNS, NOUNS)})
    write_files(tmp_path, {"data/repositories.tsv": "repo\tlanguage\tcommit\n"})
    assert run_training(tmp_path, "all", f"--add={tmp_path / 'shop'}", f"--model={silent_model}", *SHORT_BUDGETS) == 0
    output = capsys.readouterr().out
    assert f"examples on cpu, starting from {silent_model}" in output
    assert f"the thresholds of {silent_model} are kept for jest, javadoc, junit, jsdoc" in output
    assert load_scorer(tmp_path / "model").identity != load_scorer(silent_model).identity


def test_pretraining_on_a_cpu_needs_a_model_or_a_budget(corpus_directory, run_directory, capsys):
    assert run_training(corpus_directory, "pretrain", run_directory=run_directory) == 2
    assert "needs a version 3 --model" in capsys.readouterr().err


def test_the_same_seed_gives_the_same_weights(corpus_directory, run_directory, silent_model):
    hashes = []
    for job_count in (1, 2):
        assert run_training(corpus_directory, "mine", "weak", f"--jobs={job_count}", run_directory=run_directory) == 0
        arguments = "pretrain", "finetune", "distill", f"--model={silent_model}", *SHORT_BUDGETS
        assert run_training(corpus_directory, *arguments, run_directory=run_directory) == 0
        hashes.append(get_checkpoint(run_directory / "work", "tiny").compute_hash())
    assert hashes[0] == hashes[1]


def test_resuming_continues_pretraining_and_distillation(
    corpus_directory, run_directory, silent_model, monkeypatch, capsys
):
    def run(*arguments):
        return run_training(corpus_directory, *arguments, f"--model={silent_model}", run_directory=run_directory)

    def interrupt_halfway(save_checkpoint):
        def after_step(progress):
            if progress > 0.5:
                save_checkpoint(progress)
                raise KeyboardInterrupt

        return after_step

    with monkeypatch.context() as patch:
        patch.setattr(steps, "_throttle_calls", interrupt_halfway)
        assert run("pretrain", "--examples=800") == 130
    assert run("pretrain", "--examples=800", "--resume") == 0
    assert 200 < int(re.search(r"pretrain: (\d+) examples", capsys.readouterr().out)[1]) < 500
    assert run("pretrain", "finetune", "distill", "distill", "--resume", *SHORT_BUDGETS) == 0
    pretrain, _, first, second = capsys.readouterr().out.splitlines()
    assert "already complete" in pretrain
    assert f"starting from {silent_model}" in first
    assert "starting from their checkpoints" in second


def test_resuming_reuses_nothing_of_an_earlier_run(tmp_path):
    fresh, resumed = ArtifactStore(tmp_path), ArtifactStore(tmp_path, resume=True)
    resumed.start_run(0)
    resumed.save("embed", "a", 1)
    assert (fresh.has_result("embed", "a"), resumed.has_result("embed", "a")) == (False, True)
    os.utime(tmp_path / "embed/a.pickle", (1, 1))
    fresh.start_run(0)
    assert not resumed.has_result("embed", "a")
    with pytest.raises(TcidError, match="had --seed 0"):
        resumed.start_run(1)


def test_validation_repositories_stay_out_of_training(corpus_directory):
    dataset = read_dataset(corpus_directory / "work/dataset")
    wrong_ids = {row.unit_id for row in dataset.labels if row.label == "W"}
    assert {dataset.splits[unit_id] for unit_id in dataset.weak_ids} == {TRAIN} != set(dataset.splits)
    assert wrong_ids.isdisjoint(dataset.weak_ids)
    factories = steps.Sampler(dataset, 0).list_fine_tuning_epoch()
    rows = [factory.args[0] for factory in factories if hasattr(getattr(factory, "args", [0])[0], "unit_id")]
    assert {dataset.splits[row.unit_id] for row in rows} == {TRAIN}


def test_new_labels_need_no_tokenization(corpus_directory, run_directory, monkeypatch):
    row = json.loads((corpus_directory / "data/labels/all.jsonl").read_text().splitlines()[1])
    write_files(run_directory, {"labels/a.jsonl": format_rows([LABELS_HEADER, row | {"line": 7, "label": "C"}])})
    monkeypatch.delattr(tokenization, "tokenize_units")
    assert (
        run_training(corpus_directory, "weak", f"--labels={run_directory / 'labels'}", run_directory=run_directory) == 0
    )
    before, after = (read_dataset(directory / "work/dataset") for directory in (corpus_directory, run_directory))
    assert len(after.labels) == len(before.labels) + 1


def test_the_bots_feedback_is_used_where_a_clone_has_its_commit(corpus_directory, run_directory, capsys):
    reviewed = commit_files(run_directory / "Shop", {"Box.java": format_source("javadoc", NOUNS, NOUNS[::-1])})
    commit_files(run_directory / "Shop", {"Box.java": format_source("javadoc", NOUNS, NOUNS)})
    row = {"repo": "acme/shop", "commit": reviewed, "path": "Box.java", "line": 2, "kind": "summary"}
    row |= {"label": "W", "drawn": "alarm"}
    rows = [LABELS_HEADER, row, row | {"commit": "0" * 40}, row | {"repo": "acme/other"}]
    write_files(run_directory, {"labels/a.jsonl": format_rows(rows)})
    options = f"--add={run_directory / 'Shop'}", f"--labels={run_directory / 'labels'}", "--resume"
    assert run_training(corpus_directory, "mine", "weak", *options, run_directory=run_directory) == 0
    assert "2 labels of yours, in Shop/own-java, acme/other" in capsys.readouterr().out
    before, after = (read_dataset(directory / "work/dataset") for directory in (corpus_directory, run_directory))
    assert len(after.labels) == len(before.labels) + 1


def test_scores_of_another_data_set_are_refused(corpus_directory, run_directory, trained_model, capsys):
    shutil.copytree(corpus_directory / "work/scores", run_directory / "work/scores")
    assert run_training(corpus_directory, "weak", "thresholds", run_directory=run_directory) == 0
    assert run_training(corpus_directory, "weak", "thresholds", "--language=java", run_directory=run_directory) == 2
    assert "run `tcid-train rank` again" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("step", "expected_step"),
    [
        ("finetune", "pretrain"),
        ("distill", "finetune"),
        ("rank", "distill"),
        ("thresholds", "rank"),
        ("export", "distill"),
    ],
)
def test_a_step_out_of_order_names_the_one_to_run(corpus_directory, run_directory, capsys, step, expected_step):
    assert run_training(corpus_directory, step, run_directory=run_directory) == 2
    assert f"run `tcid-train {expected_step}` first" in capsys.readouterr().err


def test_the_gpu_steps_import_no_parser_stemmer_or_onnx():
    script = "import sys, tcid_training.cli, tcid_training.models.cross_encoder.steps; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"tree_sitter", "Stemmer", "onnx", "onnxruntime", "tcid_training.common.jsonl"}.isdisjoint(modules)
