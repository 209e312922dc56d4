"""Compares the two answers about each pair, and turns those that agree into labels."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sklearn.metrics import cohen_kappa_score

from tcid.core.formatting import format_count
from tcid.errors import TcidError

from ...common.hashing import hash_text
from ...common.jsonl import write_rows
from ...common.run_config import RunConfig
from ...datasets.labels import HEADER, LABEL_VALUES, parse_location
from .assignment import read_key
from .reader import Answer, read_answers


def collect_answers(config: RunConfig, sheets: Path) -> str:
    """Write or replace the label file of the spreadsheets in `sheets`, and report the agreement."""
    if not config.user_labels_directory:
        raise TcidError("collect needs --labels DIRECTORY, the output directory for the labels")
    key_rows = read_key(sheets)
    ids = sorted(answer_id for row in key_rows for answer_id in row["ids"].values())
    answers = read_answers(sheets, set(ids))
    pair_answers = [
        {name: answers[answer_id] for name, answer_id in row["ids"].items() if answer_id in answers} for row in key_rows
    ]
    lines = []
    for name, assigned_count in sorted(Counter(name for row in key_rows for name in row["ids"]).items()):
        answered = [answers_by_labeller for answers_by_labeller in pair_answers if name in answers_by_labeller]
        answer_pairs = [
            (answers_by_labeller[name], answer)
            for answers_by_labeller in answered
            for other_name, answer in answers_by_labeller.items()
            if other_name != name
        ]
        lines.append(f"  {name} answered {len(answered):,} of {assigned_count:,}; {describe_agreement(answer_pairs)}")
    complete_rows = [
        (row, (*answers_by_labeller.values(),))
        for row, answers_by_labeller in zip(key_rows, pair_answers, strict=True)
        if len(answers_by_labeller) == 2
    ]
    if not complete_rows:
        raise TcidError("\n".join([f"no pair has both its answers yet; put the filled-in sheets in {sheets}", *lines]))
    labels = [
        parse_location(row).to_row() | {"label": value, "drawn": row["drawn"]}
        for row, answer_pair in complete_rows
        if (value := resolve_label(*answer_pair))
    ]
    path = config.user_labels_directory / f"people-{hash_text(' '.join(ids)) % 16**8:08x}.jsonl"
    write_rows(path, [HEADER | {"by": "people"}, *labels])
    label_counts = Counter(label["label"] for label in labels)
    label_summary = ", ".join(f"{label_counts[value]:,} {value}" for value in LABEL_VALUES)
    agreement_summary = describe_agreement([answer_pair for _, answer_pair in complete_rows])
    dropped_summary = format_count(len(complete_rows) - len(labels), "disagreement")
    heading = f"{len(complete_rows):,} of {format_count(len(key_rows), 'pair')} have both answers; {agreement_summary}"
    return "\n".join(
        [
            heading,
            *lines,
            f"{format_count(len(labels), 'label')} ({label_summary}) in {path}; {dropped_summary} dropped",
        ]
    )


def resolve_label(first: Answer, second: Answer) -> str | None:
    """Return the label for `first` and `second`, or None if they disagree on the first question.

    A "No" alone may mean wrong (W, a positive example) or vague (V, a negative one), so a guess could invert the
    target. Unless both labellers specify the same one, the label is X, which training ignores.
    """
    if first.explains != second.explains:
        return None
    if first.explains:
        return "C"
    if first.contradicted is None or first.contradicted != second.contradicted:
        return "X"
    return "W" if first.contradicted else "V"


def describe_agreement(answers: Sequence[Sequence[Answer]]) -> str:
    """Return the raw agreement and Cohen's kappa of the pairs in `answers`, on the first question."""
    if not answers:
        return "nothing to compare"
    first_answers, second_answers = (
        [answer_pair[labeller_index].explains for answer_pair in answers] for labeller_index in (0, 1)
    )
    agreement_count = sum(first == second for first, second in zip(first_answers, second_answers, strict=True))
    # With a single distinct answer, the expected agreement is 1 and kappa is 0/0.
    kappa = (
        f"{cohen_kappa_score(first_answers, second_answers):.2f}"
        if len({*first_answers, *second_answers}) > 1
        else "undefined"
    )
    return f"agreement {agreement_count:,}/{len(answers):,} = {agreement_count / len(answers):.0%}, kappa {kappa}"
