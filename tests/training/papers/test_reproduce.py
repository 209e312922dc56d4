"""The thesis's choices in the pipeline, and `reproduce`, on made-up repositories and a made-up encoder."""

import csv
import json
import shutil
from itertools import count, islice
from random import Random

import numpy as np
import pytest
from transformers import BertConfig, BertModel, BertTokenizer

from tcid_training.cli import main
from tcid_training.corpus.repositories import Repository, get_split, list_repositories
from tcid_training.models.lexical.examples import load_weak
from tcid_training.papers import datasets
from tcid_training.papers.config import NETWORKS, STRATEGIES, ExperimentConfig, PaperConfig
from tcid_training.papers.cross_validation import THESIS, ExperimentResult, Metrics
from tcid_training.papers.datasets import DECLUTTER_FILE, THESIS_FILE
from tcid_training.papers.ensemble import experiment
from tcid_training.papers.souza2023 import steps
from tcid_training.papers.souza2023.dataset import HELD_OUT_FOLD, load_corpus, load_labelled
from tests.support.git import commit_files, write_files

from ..repositories import FORMS, NOUNS, format_source


def format_rows(rows):
    return "\n".join(map(json.dumps, rows))


def iterate_names(fold):
    found = (Repository(f"owner{n}/box", "jest", "") for n in count())
    return (each.name for each in found if get_split(each.name) == "train" and each.fold == fold)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """For each language: a held-out repository with labels, four weak ones, one without a clone, and a fix."""
    directory, random = tmp_path_factory.mktemp("papers"), Random(0)
    rows, labels = ["repo\tlanguage\tcommit"], [{"format": "tcid-labels", "version": 1}]
    fixes, by_fold = [{"format": "tcid-fixes", "version": 1}], [iterate_names(fold) for fold in range(4)]
    for language, (path, kind, *_) in FORMS.items():
        for fold in (HELD_OUT_FOLD, 1, 1, 2, 2):
            name = next(by_fold[fold])
            orders = [random.sample(NOUNS, len(NOUNS)) for _ in range(2)]
            said = [[f"{noun} of the {' '.join(random.sample(NOUNS, 2))}" for noun in order] for order in orders]
            files = {f"{n}/{path}": format_source(language, said[n], order) for n, order in enumerate(orders)}
            if fold == HELD_OUT_FOLD:
                files[f"1/{path}"] = format_source(language, said[1], orders[1][::-1])
            head = commit_files(directory / "clones" / name, files)
            rows.append(f"{name}\t{language}\t{head}")
            location = {"repo": name, "commit": head, "kind": kind, "drawn": "alarm"}
            for n, label in enumerate("CW" if fold == HELD_OUT_FOLD else ""):
                labels += [location | {"path": f"{n}/{path}", "line": line, "label": label} for line in range(2, 14)]
        rows.append(f"{next(by_fold[3])}\t{language}\t{'0' * 40}")
        pasted = [*NOUNS[:4], NOUNS[3], *NOUNS[5:]]
        parent, fixed = (
            commit_files(directory / "clones/dev" / language, {path: format_source(language, said, NOUNS)})
            for said in (pasted, NOUNS)
        )
        fix = {"repo": f"dev/{language}", "commit": fixed, "parent": parent, "path": path, "kind": kind}
        fixes.append(fix | {"line": 6, "fixed_line": 6})
    files = {
        "repositories.tsv": "\n".join(rows),
        "labels/a.jsonl": format_rows(labels),
        "dev-fixes.jsonl": format_rows(fixes),
    }
    write_files(directory / "data", files)
    write_files(directory, {f"papers/{THESIS_FILE}": "Description,Test,Label\n"})
    with (directory / "papers" / THESIS_FILE).open("a", newline="") as file:
        for noun in NOUNS:
            body = f"expect(box.{noun}).toBe(1);"
            csv.writer(file).writerows([["Box\nworks", body, 0], [f"Box\nreturns the {noun}", body, 1]])
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "returns", "works", *NOUNS]
    BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(directory / "encoder")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(directory / "encoder")
    return directory


def run_steps(directory, *arguments, work="work"):
    paths = {"data": "data", "repos": "clones", "work": work, "tables": "tables", "encoder": "encoder"}
    small = "--tokens=6 --search=1 --epochs=1 --finetune-search=1 --finetune-epochs=1 --seeds=1 --jobs=1 --device=cpu"
    return main([*(f"--{name}={directory / location}" for name, location in paths.items()), *small.split(), *arguments])


def create_config(directory, work="work", **choices):
    return PaperConfig(
        directory / "data",
        directory / "clones",
        directory / work,
        only_cloned=True,
        experiment=ExperimentConfig(**choices),
    )


def reproduce(directory, *arguments):
    return run_steps(
        directory, "reproduce", "--only=thesis", "--present", f"--papers={directory / 'papers'}", *arguments
    )


@pytest.fixture(scope="module")
def report(directory, silent_model):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tcid.scoring.loader.SHIPPED_MODEL", silent_model)
        assert reproduce(directory) == 0
    return (directory / "tables/thesis.md").read_text("utf-8")


def parse_table(report, heading):
    section = next(section for section in report.split("\n## ") if section.startswith(heading))
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line.startswith("|"))
    return {name: cells for name, *cells in islice(rows, 2, None)}


def test_each_network_stands_beside_its_published_figures_and_the_baselines(report):
    for heading in ("Jest", "Java"):
        rows = parse_table(report, heading)
        assert len(rows) == 2 * len(NETWORKS) + 2
        assert all(0 <= float(cell) <= 1 for cells in rows.values() for cell in cells[:4])
        assert rows["Flag everything"] == ["0.500", "0.500", "1.000", "0.667", ""]
    jest = parse_table(report, "Jest")
    assert jest["LSTM, fine-tuned"][4] == "0.73 / 0.75 / 0.72 / 0.74"
    assert jest["Length alone"][3] == "1.000"


def test_the_report_compares_weak_labels_measures_fixes_and_names_the_encoder(directory, report):
    assert list(parse_table(report, "Weak labels")) == list(STRATEGIES.values())
    assert parse_table(report, "Maintainers' fixes: Java")["Shipped"][:2] == ["0/1 = 0.0%", "0/1 = 0.0%"]
    assert f"BOW on `{directory / 'encoder'}`" in report


def test_resuming_trains_nothing_again(directory, report, capsys):
    assert reproduce(directory, "--resume") == 0
    assert "pretrain" not in capsys.readouterr().out
    assert (directory / "tables/thesis.md").read_text("utf-8") == report


def test_our_best_rows_need_no_corpus_and_join_the_parts_that_are_kept(directory, report, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "JABREF_COMMIT", commit_files(tmp_path / "jabref", {"A.java": "class A {}"}))
    rows = (f"{noun},Line,x/blob/master/A.java,1,{label}" for noun, label in zip(NOUNS, ["yes", "no"] * 6, strict=True))
    write_files(
        directory / "papers",
        {DECLUTTER_FILE: "\n".join(["comment,type,path_to_file,begin_line,non-information", *rows])},
    )
    monkeypatch.setattr(
        experiment,
        "evaluate_on_thesis",
        lambda *_: ExperimentResult("Best", [Metrics(0, 0, 0, f1, 0) for f1 in (0.5, 1)]),
    )
    monkeypatch.setattr(
        experiment, "evaluate_on_declutter", lambda *_: ExperimentResult("Best", [Metrics(0, 0, 0, 0, 0.25)])
    )
    shutil.copytree(directory / "work/reproduce", tmp_path / "work/reproduce")
    shutil.copytree(directory / "work/run", tmp_path / "work/run")
    paths = {"jabref": "jabref", "repos": "none", "work": "work", "tables": "tables"}
    options = "--only=best", *(f"--{name}={tmp_path / location}" for name, location in paths.items())
    for resume in (True, False):
        assert reproduce(directory, *options, *["--resume"] * resume) == 0
        jest = parse_table((tmp_path / "tables/thesis.md").read_text("utf-8"), "Jest")
        assert (jest["Best"][3], bool(jest["SEQ, weak only"][3])) == ("0.750 ± 0.354", resume)
    assert "| Best | 0.250 |" in (tmp_path / "tables/declutter.md").read_text("utf-8")
    figures = json.loads((tmp_path / "tables/papers.json").read_text())
    assert figures == {"version": 1, "tcid_f1": 0.75, "declutter_macro_f1": 0.25}


def test_labelled_pairs_come_from_outside_the_weak_corpus(directory, report):
    config = create_config(directory)
    held_out = {repository.name for repository in list_repositories(config, "java") if repository.fold == HELD_OUT_FOLD}
    assert held_out
    assert held_out.isdisjoint(location.repo for location in load_corpus(config, "java"))
    assert np.bincount(load_labelled(config, "java")[1]).tolist() == [12, 12]


def test_a_fold_neither_teaches_nor_chooses_the_network_that_answers_for_it(directory, report, monkeypatch):
    seen, train = [], steps.train_best_epoch
    monkeypatch.setattr(
        steps,
        "train_best_epoch",
        lambda *given: seen.append({*given[2].train_indices, *given[2].validation_indices}) or train(*given),
    )
    config = create_config(directory, network="bow", weak="random", finetune_search=2, finetune_epochs=1, seeds=1)
    steps.fine_tune_network(config, "java")
    folds = THESIS.split(load_labelled(config, "java")[1], 0)
    assert seen[:-2] == [set(known) for known, _ in folds for _ in range(2)]


def test_fine_tuning_learns_what_the_labels_show(directory, report):
    scale = {"finetune_search": 1, "finetune_epochs": 10, "seeds": 1}
    config = create_config(directory, network="bow", weak="random", papers=directory / "papers", **scale)
    steps.fine_tune_network(config, "jest")
    assert steps.load_fine_tuned(config, "jest").result.compute_mean("accuracy") > 0.9


def test_all_runs_the_steps_that_a_network_of_the_thesis_needs(directory, capsys):
    choices = "--network=lstm", "--weak=same-file", "--search=2", "--language=jest"
    assert run_steps(directory, "all", "--present", *choices, work="lstm") == 0
    ran = dict(line.split(" jest: ") for line in capsys.readouterr().out.splitlines())
    assert list(ran) == ["mine", "embed", "weak", "pretrain", "finetune"]
    assert "best of 2 configurations" in ran["pretrain"]


def test_the_cross_encoder_takes_the_thesiss_weak_labels(directory, silent_model, capsys):
    options = "--present", "--weak=random", "--language=java", "--examples=50", f"--model={silent_model}"
    assert (
        run_steps(
            directory, "mine", "embed", "weak", "pretrain", "--network=cross-encoder", *options, work="cross-encoder"
        )
        == 0
    )
    assert "negatives of --weak random" in capsys.readouterr().out


def test_the_lexical_model_takes_the_thesiss_weak_labels(directory):
    options = "--present", "--weak=random", "--language=java", "--examples=200"
    assert run_steps(directory, "mine", "lexicon", "embed", "weak", "pretrain", *options, work="ours") == 0
    _, real_indices, usable_indices = load_weak(create_config(directory, "ours"), "java")
    assert len(usable_indices) == 2 * len(real_indices) > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("export --network=lstm", "export needs our own network"),
        ("mine rank --network=seq", "rank needs our own network"),
        ("pretrain --network=lstm", "run `tcid-train weak` first"),
        ("weak --network=lstm --weak=random", "run `tcid-train embed` first"),
        ("mine", "no clone of"),
        ("mine --present --repos={}/papers", "has no clone of the jest corpus"),
        ("reproduce", "needs --papers"),
        ("reproduce --papers={}/papers", "needs --jabref"),
        ("reproduce --papers={}/data --only=thesis", "all_labeled_pairs.csv is missing"),
        ("reproduce --papers={0}/papers --only=thesis --encoder={0}/data", "--encoder: cannot load"),
        ("reproduce --papers={0}/papers --only=thesis --repos={0}/data", "run `tcid-train clone --judge`"),
        ("reproduce --network=lstm", "drop --network"),
    ],
)
def test_what_is_missing_or_impossible_is_named(directory, capsys, arguments, cause):
    assert run_steps(directory, *(each.format(directory) for each in arguments.split()), work="empty") == 2
    assert cause in capsys.readouterr().err
