"""Collects a file's questions for the judge, and sends those of all files in order of the shipped model's scores."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from ..core.records import Answer, JudgeUsage, Question
from ..scoring.base import Prediction
from .cache import Cache
from .settings import JudgeSettings

type Answers = Mapping[Question, Answer]


class _QueuedQuestion(NamedTuple):
    question: Question
    probability: float
    priority: float


class JudgeRequestQueue:
    """The questions of one file that have not been sent yet."""

    def __init__(self) -> None:
        self.entries: list[_QueuedQuestion] = []

    def add_question(self, question: Question, prediction: Prediction | None) -> None:
        """Add `question`, ranked by the shipped model's `prediction`. Without one, it ranks last."""
        rank = (prediction.probability, prediction.priority) if prediction else (0, -inf)
        self.entries.append(_QueuedQuestion(question, *rank))


def request_answers(
    queues: Sequence[JudgeRequestQueue], settings: JudgeSettings, cache: Cache, timeout: float | None = None
) -> tuple[list[Answers], JudgeUsage]:
    """Send the questions of `queues` under one token budget. Return each queue's answers with label W, and the usage.

    `timeout` is in seconds. A failure of the judge sets `usage.problem` instead of raising.
    """
    if not (entries := [entry for queue in queues for entry in queue.entries]):
        return [{} for _ in queues], JudgeUsage()
    from .session import run_judge  # Importing the HTTP client takes longer than checking a file.

    entries.sort(key=lambda entry: (entry.probability, entry.priority), reverse=True)
    answers, usage = run_judge({entry.question: entry.probability for entry in entries}, settings, cache, timeout)
    flagged = {question: answer for question, answer in answers.items() if answer.label == "W"}
    return [
        {entry.question: flagged[entry.question] for entry in queue.entries if entry.question in flagged}
        for queue in queues
    ], usage
