"""Sends as many questions as the token budget allows, and stops if the judge is unreliable."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from ..core.records import Answer, JudgeUsage, Question
from . import prompts
from .cache import Cache
from .client import BudgetExhaustedError, Endpoint, EndpointUnavailableError, UnusableReplyError
from .settings import JudgeSettings

_MAX_BATCH_SIZE = 16
_EMPTY_PROMPT = prompts.build_classification_prompt([])
_MAX_BATCH_TOKENS = (
    prompts.CONTEXT_WINDOW_TOKENS
    - prompts.MIN_REASONING_TOKENS
    - _EMPTY_PROMPT.input_tokens
    - _EMPTY_PROMPT.reply_tokens
)
_CLASSIFICATION_BUDGET_FRACTION = 0.85
_MAX_CONSECUTIVE_FAILURES = 3
_MIN_RELIABILITY_SAMPLE_SIZE = 20
_LOW_SCORE = 0.2


class _UnreliableJudgeError(Exception):
    """All answers of this run must be discarded."""


def run_judge(
    scores: Mapping[Question, float], settings: JudgeSettings, cache: Cache, timeout: float | None = None
) -> tuple[dict[Question, Answer], JudgeUsage]:
    """Return the answers to the questions in `scores`, and the usage. A judge failure sets `usage.problem`.

    `scores` maps each question to the shipped model's score, in descending priority. `timeout` is in seconds.
    """
    session = _Session(scores, settings, cache)
    if _is_in_event_loop():  # The library was called from a notebook or a coroutine.
        with ThreadPoolExecutor(1) as executor:
            executor.submit(asyncio.run, session.request_answers(timeout)).result()
    else:
        asyncio.run(session.request_answers(timeout))
    return session.answers, session.usage


def _is_in_event_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


class _Session:
    def __init__(self, scores: Mapping[Question, float], settings: JudgeSettings, cache: Cache) -> None:
        self._settings, self._cache = settings, cache
        self._selected_questions = list(
            _select_within_budget(scores, settings.max_tokens * _CLASSIFICATION_BUDGET_FRACTION)
        )
        self._scores = scores
        self._labels: dict[Question, str] = {}
        self._low_score_label_counts = Counter[str]()
        """Counts the labels of the questions that the shipped model scores below `_LOW_SCORE`."""
        self._consecutive_failure_count = 0
        self.answers: dict[Question, Answer] = {}
        self.usage = JudgeUsage()

    async def request_answers(self, timeout: float | None) -> None:
        try:
            endpoint = Endpoint(self._settings, self.usage)
            async with endpoint.client, asyncio.timeout(timeout):
                await self._process_questions(endpoint)
        except TimeoutError:
            self.usage.problem = f"the judge had not finished after {timeout:.0f} s"
        except EndpointUnavailableError as error:
            self.usage.problem, self.usage.is_unavailable = str(error), True
        except _UnreliableJudgeError as error:
            self.usage.problem, self.answers = str(error), {}
        except Exception as error:  # Such as a proxy setting that the client rejects. Its text could hold the key.
            self.usage.problem = (
                f"the HTTP client failed ({type(error).__name__}); check the proxy and certificate settings"
            )
            self.usage.is_unavailable = True
        self.usage.read = len(self.answers)
        self.usage.unread = len(self._scores) - len(self.answers)

    async def _process_questions(self, endpoint: Endpoint) -> None:
        for question in self._selected_questions:
            if label := self._cache.get(self._build_cache_key(prompts.build_classification_prompt([question]))):
                self._record_label(question, label)
                self.usage.cached += 1
        uncached_questions = [question for question in self._selected_questions if question not in self._labels]
        # The first batch is the cached questions, which need no classification. The workers share this iterator.
        batches = iter([list(self._labels), *_build_batches(uncached_questions)])

        async def process_batches() -> None:
            for batch in batches:
                if batch and batch[0] not in self._labels:
                    await self._classify_batch(endpoint, batch)
                for question in batch:
                    await self._verify_label(endpoint, question)

        workers = [
            asyncio.create_task(process_batches())
            for _ in range(min(self._settings.concurrency, len(self._selected_questions)))
        ]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _classify_batch(self, endpoint: Endpoint, batch: Sequence[Question]) -> None:
        if not (reply := await self._request_reply(endpoint, prompts.build_classification_prompt(batch))):
            return
        if reply.root.keys() != set(question_ids := prompts.get_question_ids(batch)):
            self._record_failure("the judge's replies do not cover the descriptions in the request")
            return
        self._consecutive_failure_count = 0
        for question_id, question in zip(question_ids, batch, strict=True):
            self._record_label(question, reply.root[question_id])
            self._cache.put(
                self._build_cache_key(prompts.build_classification_prompt([question])), reply.root[question_id]
            )

    def _record_label(self, question: Question, label: str) -> None:
        self._labels[question] = label
        if self._scores[question] < _LOW_SCORE:
            self._low_score_label_counts[label] += 1

    async def _verify_label(self, endpoint: Endpoint, question: Question) -> None:
        if (label := self._labels.get(question)) != "W":
            if label:
                self.answers[question] = Answer(label)
            return
        if _MIN_RELIABILITY_SAMPLE_SIZE <= self._low_score_label_counts.total() < 2 * self._low_score_label_counts["W"]:
            raise _UnreliableJudgeError("the judge calls most descriptions wrong")
        prompt, reply = prompts.build_verification_prompt(question), None
        with suppress(ValidationError):
            reply = prompts.VerificationReply.model_validate_json(self._cache.get(self._build_cache_key(prompt)) or "")
        if not (reply := reply or await self._request_reply(endpoint, prompt)):
            return
        answer = Answer(reply.label, reply.words or "", reply.evidence or "", reply.corrected)
        self._consecutive_failure_count = 0
        self._cache.put(self._build_cache_key(prompt), reply.model_dump_json())
        if answer.label != "W" or _are_quotes_valid(answer, question):
            self.answers[question] = answer
        else:
            self.usage.problem = "the judge quotes words or code that are not in the pair"

    async def _request_reply[Reply: BaseModel](self, endpoint: Endpoint, prompt: prompts.Prompt[Reply]) -> Reply | None:
        try:
            return await endpoint.request_reply(prompt)
        except UnusableReplyError as error:
            self._record_failure(str(error))
        except BudgetExhaustedError:
            pass
        return None

    def _record_failure(self, problem: str) -> None:
        self.usage.problem, self._consecutive_failure_count = problem, self._consecutive_failure_count + 1
        if self._consecutive_failure_count >= _MAX_CONSECUTIVE_FAILURES:
            raise _UnreliableJudgeError(problem)

    def _build_cache_key[Reply: BaseModel](self, prompt: prompts.Prompt[Reply]) -> bytes:
        return ascii((self._settings.url, self._settings.model, prompt.system, prompt.user)).encode()


def _are_quotes_valid(answer: Answer, question: Question) -> bool:
    """Return whether `answer` quotes its flagged words from the description and its evidence from the code."""
    words, evidence, code = (
        " ".join(text.split()) for text in (answer.flagged_words, answer.evidence, question.context.code)
    )
    return (
        bool(words)
        and words in " ".join(question.text.split())
        and any(map(str.isalnum, evidence))
        and evidence in code
    )


def _select_within_budget(questions: Iterable[Question], token_budget: float) -> Iterator[Question]:
    """Yield the leading `questions` that fit in `token_budget`. Cached ones count, so a rerun selects the same ones."""
    counted_contexts = set()
    for question in questions:
        question_tokens = _estimate_question_tokens(question, shares_code=question.context in counted_contexts)
        token_budget -= question_tokens + _EMPTY_PROMPT.input_tokens / (_MAX_BATCH_SIZE / 2)
        if token_budget < 0:
            return
        counted_contexts.add(question.context)
        yield question


def _build_batches(questions: Sequence[Question]) -> Iterator[list[Question]]:
    """Yield `questions` in batches, in order except that questions with the same context are adjacent."""
    questions_by_context: dict[object, list[Question]] = {}
    for question in questions:
        questions_by_context.setdefault(question.context, []).append(question)
    batch: list[Question] = []
    batch_tokens = 0
    for question in (question for group in questions_by_context.values() for question in group):
        question_tokens = _estimate_question_tokens(question, bool(batch) and batch[-1].context == question.context)
        if batch and (len(batch) == _MAX_BATCH_SIZE or batch_tokens + question_tokens > _MAX_BATCH_TOKENS):
            yield batch
            batch, batch_tokens, question_tokens = [], 0, _estimate_question_tokens(question, shares_code=False)
        batch.append(question)
        batch_tokens += question_tokens
    if batch:
        yield batch


def _estimate_question_tokens(question: Question, shares_code: bool) -> int:
    """Return the tokens that `question` adds to a request and its reply. `shares_code` excludes its code."""
    return 24 + prompts.estimate_tokens(question.text if shares_code else prompts.serialize_questions([question]))
