"""Our best models for the papers' data."""

import numpy as np
import pytest

from tcid_training.papers.config import PaperConfig
from tcid_training.papers.cross_validation import DECLUTTER
from tcid_training.papers.datasets import DeclutterComment, ThesisPair
from tcid_training.papers.ensemble.experiment import evaluate_on_declutter, evaluate_on_thesis
from tcid_training.papers.ensemble.stacking import StackedClassifier

from ..models.test_linear import NOUNS, format_source


def test_the_stack_learns_from_an_informative_view_and_never_reads_the_labels_that_it_answers_for():
    random = np.random.default_rng(0)
    labels = random.random(120) < 0.4
    informative, noise = (random.normal(size=(120, 4)) + shift * (labels[:, None] - 0.5) for shift in (2, 0))
    views, (train_indices, test_indices) = [informative @ informative.T, noise @ noise.T], DECLUTTER.split(labels, 0)[0]
    answers = StackedClassifier(views, noise, labels, "f1")(train_indices, test_indices, 0)
    assert (answers == labels[test_indices]).mean() > 0.85
    turned = np.where(np.isin(np.arange(120), test_indices), ~labels, labels)
    assert (StackedClassifier(views, noise, turned, "f1")(train_indices, test_indices, 0) == answers).all()


@pytest.mark.usefixtures("silent_shipped_model")
def test_our_best_rows_read_the_papers_rows_even_broken_ones(tmp_path):
    config, java = PaperConfig(tmp_path, tmp_path, tmp_path, resume=True), format_source("java", NOUNS * 2).encode()
    config.artifacts.save("run", "start", 0)
    titles = [(title, title == "works") for noun in NOUNS * 2 for title in ("works", f"keeps its {noun} when moved")]
    tests = [
        ThesisPair("Box", title, "expect(box).toBe(1);" if n else "cut(", vague)
        for n, (title, vague) in enumerate(titles)
    ]
    lines = [*java.decode().split("\n")[:39], "// past the end of its file"]
    comments = [
        DeclutterComment(line.partition("//")[2], "Line", "A.java", n if n < 40 else 99, java, n % 2 == 1)
        for n, line in enumerate(lines, start=1)
    ]
    for name in ("thesis texts", "thesis codes", "declutter texts", "declutter codes"):
        config.artifacts.save(
            "sentences", name, np.random.default_rng(0).normal(size=(40, 4))
        )  # The encoder is a download.
    assert evaluate_on_thesis(config, tests, [0]).compute_mean("f1") > 0.9
    assert evaluate_on_declutter(config, comments, [0]).compute_mean("macro_f1") > 0.9
