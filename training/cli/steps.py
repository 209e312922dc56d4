"""The registry of steps."""

from typing import NamedTuple


class Step(NamedTuple):
    """A function that takes the run's configuration and returns a one-line summary."""

    function: str
    """Its dotted name within this package. It is imported late, as each step needs different libraries."""
    purpose: str
    options: tuple[str, ...] = ()
    """The command-line options that it takes as keyword arguments."""
    per_language: bool = False
    """Whether it runs once for each language, which is its second argument."""


_TRAINING = "models.cross_encoder.steps"
_THESIS = "papers.souza2023.steps"
_LEXICAL = "models.lexical"

CROSS_ENCODER_PIPELINE = {
    "mine": Step("datasets.mining.mine_corpus", "extract the corpus's descriptions and code", per_language=True),
    "embed": Step(
        "papers.souza2023.dataset.embed_corpus",
        "clean the corpus and train fastText on it, for the thesis's methods",
        per_language=True,
    ),
    "weak": Step(
        "models.cross_encoder.dataset_builder.build_dataset",
        "tokenize the corpus, and pack it with the labels and the tables for weak supervision",
        ("language",),
    ),
    "pretrain": Step(
        f"{_TRAINING}.run_pretraining",
        "train the teacher on synthetic errors",
        ("pretrain_budget", "model", "rate_factor"),
    ),
    "finetune": Step(
        f"{_TRAINING}.run_fine_tuning",
        "train the teacher on the labels",
        ("finetune_budget", "finetune_epochs", "rate_factor"),
    ),
    "distill": Step(
        f"{_TRAINING}.run_distillation",
        "train the cross-encoder's three small networks on its teacher",
        ("distill_budget", "rate_factor"),
    ),
    "rank": Step(f"{_TRAINING}.run_ranking", "score the corpus with each network"),
    "thresholds": Step(
        "evaluation.calibration.choose_thresholds",
        "fit the calibration, gates and thresholds of each type",
        ("scores",),
    ),
    "export": Step("models.cross_encoder.model_directory.export_model", "write the model directory", ("output",)),
    "evaluate": Step("evaluation.report.write_report", "write the report, with its plots", ("scores",)),
}
LEXICAL_PIPELINE = {
    "mine": Step(f"{_LEXICAL}.mine.mine", "extract the corpus's descriptions and code", per_language=True),
    "lexicon": Step(f"{_LEXICAL}.lexicons.build_lexicons", "count how the corpus uses each word", per_language=True),
    "embed": CROSS_ENCODER_PIPELINE["embed"],
    "weak": Step(f"{_LEXICAL}.examples.plant", "pack the examples for weak supervision", per_language=True),
    "pretrain": Step(f"{_LEXICAL}.pretrain.pretrain", "train on synthetic errors", ("examples",), True),
    "finetune": Step(f"{_LEXICAL}.finetune.finetune", "train on the labels", per_language=True),
    "rank": Step(f"{_LEXICAL}.ranking.rank", "score the corpus with the trained networks", per_language=True),
    "trees": Step(f"{_LEXICAL}.trees.grow_trees", "train and cross-validate the boosted trees", per_language=True),
    "thresholds": Step(
        f"{_LEXICAL}.thresholds.choose_thresholds", "fit the calibration and the thresholds", per_language=True
    ),
    "export": Step(f"{_LEXICAL}.export.export", "write the model directory", ("output",)),
    "evaluate": Step(f"{_LEXICAL}.evaluation.evaluate", "write the report, with its plots"),
}
MODEL_STEPS = {
    "ours": {
        **LEXICAL_PIPELINE,
        "select": Step(
            "annotation.lexical_selection.select_pairs", "write out the pairs to label next", ("count",), True
        ),
    },
    "cross-encoder": {
        **CROSS_ENCODER_PIPELINE,
        "select": Step(
            "annotation.active_learning.select_pairs", "write out the pairs to label next", ("count", "scores"), True
        ),
    },
}
"""The steps that depend on the model, by `--network`. `all` runs them in this order, except `select`."""
COMMON_STEPS = {
    "adapt": Step(
        "models.cross_encoder.adaptation.adapt_model",
        "fine-tune a version 3 --model on your own clones and labels, without the corpus",
        ("pretrain_budget", "model", "rate_factor", "output"),
    ),
    "clone": Step("corpus.clone.clone_corpus", "clone the repositories that are missing", ("host",), True),
    "history": Step(
        "annotation.description_fixes.find_fixes", "write out past changes to descriptions that may be fixes", (), True
    ),
    "changes": Step(
        "annotation.code_changes.find_changes", "write out past changes to code that removed a described word", (), True
    ),
    "label": Step(
        "annotation.llm_labelling.label_queues",
        "have the judge label what select, history and changes wrote, into --labels",
        (),
        True,
    ),
    "assign": Step(
        "annotation.spreadsheets.assignment.assign_pairs",
        "write spreadsheets for people to label, from both ends of a model's ranking",
        ("labeller", "sample", "sheets", "model", "language", "host"),
    ),
    "collect": Step(
        "annotation.spreadsheets.agreement.collect_answers",
        "read those back into --labels, with agreement",
        ("sheets",),
    ),
    "prevalence": Step(
        "papers.prevalence.measure_prevalence",
        "count the commits that change a description alone",
        ("projects", "commits"),
        True,
    ),
    "taste": Step("models.linear.fit_rule_weights", "fit the weights of the two opt-in rules", ("output",), True),
    "reproduce": Step(
        "papers.reproduce.reproduce_papers",
        "rebuild the two papers' systems, and write their tables",
        ("only", "jabref", "tables", "declutter"),
    ),
}
JUDGE_STEPS = {
    "clone": COMMON_STEPS["clone"]._replace(function="evaluation.judge.clone_fix_repositories"),
    "evaluate": Step("evaluation.judge.evaluate_judge", "measure the judge", ("count",)),
}
"""What the steps do with `--judge`."""
THESIS_NETWORK_STEPS = {
    "mine": CROSS_ENCODER_PIPELINE["mine"],
    "embed": CROSS_ENCODER_PIPELINE["embed"],
    "weak": Step(f"{_THESIS}.create_weak_labels", "make wrong descriptions", per_language=True),
    "pretrain": Step(f"{_THESIS}.pretrain_network", "train on the weak labels", per_language=True),
    "finetune": Step(f"{_THESIS}.fine_tune_network", "cross-validate on the labels", per_language=True),
}
"""What the steps do with one of the thesis's networks."""
THESIS_WEAK_LABEL_STEPS = {
    "ours": {"weak": LEXICAL_PIPELINE["weak"]._replace(function="papers.souza2023.lexical.pack_weak_examples")},
    "cross-encoder": {
        "pretrain": CROSS_ENCODER_PIPELINE["pretrain"]._replace(
            function="papers.souza2023.cross_encoder.pretrain_cross_encoder",
            options=(*CROSS_ENCODER_PIPELINE["pretrain"].options, "language"),
        )
    },
}
"""The steps that one of the thesis's `--weak` strategies replaces, by `--network`."""
