"""The step `label`: has the judge label the queues that `select`, `history` and `changes` wrote."""

from collections.abc import Iterator, Mapping
from itertools import count

from tcid.core.formatting import describe_judge_usage
from tcid.core.records import Answer, Question
from tcid.errors import TcidError
from tcid.judge.cache import open_user_cache
from tcid.judge.questions import build_question
from tcid.judge.session import run_judge
from tcid.text.terms import TOKEN

from ..common.jsonl import Row, read_rows, write_rows
from ..common.languages import Language
from ..common.run_config import RunConfig
from ..corpus.repositories import list_repositories
from ..datasets.labels import HEADER, PairLocation, parse_location
from ..evaluation.judge import require_judge
from .queue import read_pairs_at


def label_queues(config: RunConfig, language: Language) -> str:
    """Move each queued row of `language` that the judge answers to a new label file. The others stay queued."""
    if not config.user_labels_directory:
        raise TcidError("label needs --labels DIRECTORY, the output directory for the labels")
    settings = require_judge()
    queues = {path: read_rows(path) for path in config.work_directory.glob(f"{language}-*to-label.jsonl")}
    if not queues:
        return f"no queue to label in {config.work_directory}; run `tcid-train select` first"
    rows = [row for _, *body in queues.values() for row in body if not row.get("label")]
    questions = dict(_build_questions(config, language, [location for row in rows for location in _get_locations(row)]))
    with open_user_cache() as cache:
        # Rows are queued because they look wrong, so a high rate of W answers does not indicate a faulty judge.
        answers, judge_usage = run_judge(dict.fromkeys(questions.values(), 1.0), settings, cache)
    answers_by_location = {
        location: answers[question] for location, question in questions.items() if question in answers
    }
    answered = [row for row in rows if answers_by_location.keys() >= set(_get_locations(row))]
    labels = [label for row in answered for label in _build_label_rows(row, answers_by_location)]
    if labels:
        paths = (config.user_labels_directory / f"judged-{language}-{number:03}.jsonl" for number in count(1))
        write_rows(next(path for path in paths if not path.exists()), [HEADER | {"by": "model"}, *labels])
    answered_ids = set(map(id, answered))
    for path, (header, *body) in queues.items():
        if remaining := [row for row in body if id(row) not in answered_ids]:
            write_rows(path, [header, *remaining])
        else:
            path.unlink()
    if judge_usage.problem and not answered:
        raise TcidError(f"the judge labelled nothing: {judge_usage.problem}")
    wrong_count = sum(label["label"] == "W" for label in labels)
    progress = f"{len(labels):,} labels, {wrong_count:,} of them wrong; {len(rows) - len(answered):,} rows left"
    return f"{progress}. {describe_judge_usage(judge_usage)}"


def _get_locations(row: Row) -> list[PairLocation]:
    """Return the location of `row` and, for a fix, that of its new text."""
    return [parse_location(row), parse_location(row | row["fixed"])] if "fixed" in row else [parse_location(row)]


def _build_questions(
    config: RunConfig, language: Language, locations: list[PairLocation]
) -> Iterator[tuple[PairLocation, Question]]:
    for repository in list_repositories(config, language):
        if repository_locations := [location for location in locations if location.repo == repository.name]:
            for location, pair, source in read_pairs_at(config, repository, repository_locations):
                yield location, build_question(pair, source)


def _build_label_rows(row: Row, answers_by_location: Mapping[PairLocation, Answer]) -> Iterator[Row]:
    location, *fixed_locations = _get_locations(row)
    answer = answers_by_location[location]
    if fixed_locations and (answer.label != "W" or answers_by_location[fixed_locations[0]].label == "W"):
        return  # The maintainer's change was not a correction.
    yield from (fixed_location.to_row() | {"label": "C", "drawn": "fix"} for fixed_location in fixed_locations)
    corrected_text = row["fixed"]["text"] if fixed_locations else answer.corrected_text
    edit = {}
    if answer.label == "W" and corrected_text:
        old_tokens, new_tokens = TOKEN.findall(row["text"]), TOKEN.findall(corrected_text)
        edit = {
            "removed": [word for word in old_tokens if word not in new_tokens],
            "added": [word for word in new_tokens if word not in old_tokens],
        }
    yield location.to_row() | {"label": answer.label, "drawn": row["drawn"]} | edit
