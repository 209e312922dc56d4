"""Checks one file's bytes. The command line, the library, the editor server and the bot all use this pipeline."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from ..config.exclusion import find_exclusion
from ..config.settings import Config
from ..core.changes import find_changed_indices
from ..core.fingerprints import normalize_text
from ..core.records import Pair, Question, Report, Skipped
from ..errors import SkippedFile
from ..judge import validation
from ..judge.questions import MAX_TEXT_CHARACTERS, build_question
from ..judge.request_queue import Answers, JudgeRequestQueue
from ..languages import is_supported
from ..languages.parsing import select_spans
from ..languages.source_filter import read_pairs_or_empty, read_source
from ..rules.base import RuleContext, Violation
from ..rules.registry import RULES, get_checked_type_ids, load_rule_functions
from ..scoring.base import ParsedFile, Prediction, Scorer
from .baseline import Baseline
from .findings import build_findings
from .result import FileResult

_ALWAYS_COUNTED_TYPE_IDS = frozenset({"jest", "javadoc"})
"""A report's pair count includes these description types even when their rules are disabled."""


class Checker:
    """Checks the files of one repository."""

    def __init__(
        self, config: Config, scorer: Scorer, answers: Answers | None = None, baseline: Baseline | None = None
    ) -> None:
        """Each of the judge's `answers` with label W adds a finding. `baseline` suppresses the accepted findings."""
        self._config, self._scorer, self._answers = config, scorer, answers
        self._baseline = baseline or Baseline()

    def should_check(self, path: str) -> bool:
        """Return whether to check the file at `path`, which is relative to the repository and uses `/`."""
        return is_supported(path) and not find_exclusion(self._config, path)

    def check(
        self,
        path: str,
        source: bytes,
        previous_source: bytes | None = None,
        judge_queue: JudgeRequestQueue | None = None,
    ) -> Report:
        """Return the report of `analyze_file`, or a report that lists `path` as skipped."""
        try:
            return self.analyze_file(path, source, previous_source, judge_queue).build_report()
        except SkippedFile as error:
            return Report(skipped=[Skipped(path, str(error))])

    def analyze_file(
        self,
        path: str,
        source: bytes,
        previous_source: bytes | None = None,
        judge_queue: JudgeRequestQueue | None = None,
    ) -> FileResult:
        """Check the pairs of `source`, or only those that changed since `previous_source`. Raises `SkippedFile`.

        The checked pairs are added to `judge_queue`.
        """
        type_ids = _ALWAYS_COUNTED_TYPE_IDS | get_checked_type_ids(self._config.rules)
        pairs, unparsed_spans = read_source(path, source, type_ids, self._config.test_functions)
        file, previous_file = ParsedFile(source, pairs), None
        selected_indices: Sequence[int] = range(len(pairs))
        if previous_source and pairs:
            previous_pairs = read_pairs_or_empty(path, previous_source, type_ids, self._config.test_functions)
            if previous_pairs:
                previous_file = ParsedFile(previous_source, previous_pairs)
                selected_indices = find_changed_indices(source, pairs, previous_source, previous_pairs)
        result = FileResult(path, source, pairs, selected_indices, self._baseline, unparsed_spans=unparsed_spans)
        if not (indices := {index for index in selected_indices if _is_checkable(pairs[index])}):
            return result

        result.predictions = self._predict_pairs(file, indices, previous_file)
        violations = self._run_rules(file, indices, result.predictions)
        if self._config.judge.enabled and (judge_queue is not None or self._answers is not None):
            if judge_queue is not None:
                for index, question in self._build_questions(file, indices):
                    judge_queue.add_question(question, result.predictions.get(index))
            for violation in self._get_judge_violations(file, indices):
                _merge_judge_violation(violations, violation)
        else:
            self._record_unscored_pairs(result, indices)
        if violations:
            result.findings = dict(build_findings(path, source, pairs, _drop_overlapped_style(pairs, violations)))
        if duplicate_indices := _find_unchanged_duplicates(result):
            duplicates = self._run_rules(file, duplicate_indices, self._predict_pairs(file, duplicate_indices, None))
            result.unchanged_duplicates = {index: violation.rule for index, violation in duplicates.items()}
        return result

    def score_pairs(self, path: str, source: bytes) -> list[tuple[Pair, float]]:
        """Return every pair of `source` with the model's score, in line order. Raises `SkippedFile`."""
        pairs = read_source(path, source, test_functions=self._config.test_functions).pairs
        predictions = self._scorer.predict_pairs(ParsedFile(source, pairs), range(len(pairs)))
        scores = {index: prediction.probability for index, prediction in predictions.items()}
        return sorted(((pair, scores.get(index, 0.0)) for index, pair in enumerate(pairs)), key=lambda row: row[0].line)

    def _is_rule_enabled(self, pair: Pair) -> bool:
        """Return whether the rule of the description type of `pair` is enabled."""
        return pair.description_type.rule_id in self._config.rules

    def _predict_pairs(
        self, file: ParsedFile, indices: Collection[int], previous_file: ParsedFile | None
    ) -> Mapping[int, Prediction]:
        """Score the pairs among `indices` whose contradiction rule is enabled."""
        enabled_indices = [index for index in indices if self._is_rule_enabled(file.pairs[index])]
        return self._scorer.predict_pairs(
            file, enabled_indices, sensitivity=self._config.sensitivity, previous=previous_file
        )

    def _run_rules(
        self, file: ParsedFile, indices: Collection[int], predictions: Mapping[int, Prediction]
    ) -> dict[int, Violation]:
        """Return, for each of `indices` that violates an enabled rule, the violation with the highest precedence."""
        context = RuleContext(file.source, file.pairs, indices, predictions, self._config.rules)
        violations: dict[int, Violation] = {}
        for check_file in load_rule_functions(self._config.rules):
            for violation in check_file(context):
                violations.setdefault(violation.pair_index, violation)
        return violations

    def _build_questions(self, file: ParsedFile, indices: Collection[int]) -> Iterator[tuple[int, Question]]:
        """Yield the index and question of each pair among `indices` that the judge can check."""
        for index in sorted(indices):
            pair = file.pairs[index]
            if pair.kind != "comment" and self._is_rule_enabled(pair) and len(pair.text) <= MAX_TEXT_CHARACTERS:
                yield index, build_question(pair, file.source)

    def _get_judge_violations(self, file: ParsedFile, indices: Collection[int]) -> Iterator[Violation]:
        """Yield a violation for each pair among `indices` that has a valid answer with label W."""
        if not self._answers:
            return
        for index, question in self._build_questions(file, indices):
            if (
                (answer := self._answers.get(question))
                and answer.label == "W"
                and (violation := validation.build_violation(index, file.pairs[index], file.source, answer))
            ):
                yield violation

    def _record_unscored_pairs(self, result: FileResult, indices: set[int]) -> None:
        """Record in `result` why the model has no prediction for a pair among `indices` whose rule is enabled."""
        for index in indices - result.predictions.keys():
            if (pair := result.pairs[index]).kind != "comment" and self._is_rule_enabled(pair):
                is_supported_type = pair.description_type.id in self._scorer.type_ids
                (result.non_english_indices if is_supported_type else result.unsupported_indices).append(index)


def _is_checkable(pair: Pair) -> bool:
    return not (pair.is_suppressed or pair.has_syntax_error)


def _merge_judge_violation(violations: dict[int, Violation], judge_violation: Violation) -> None:
    """Add `judge_violation` to `violations` if it supplies a contradiction or a correction that its pair lacks."""
    existing = violations.get(judge_violation.pair_index)
    if existing is None or RULES[existing.rule].is_style:
        violations[judge_violation.pair_index] = judge_violation
    elif judge_violation.correction and not existing.correction and existing.rule == judge_violation.rule:
        score = max(judge_violation.score, existing.score)
        violations[judge_violation.pair_index] = replace(judge_violation, score=score)


def _drop_overlapped_style(pairs: Sequence[Pair], violations: Mapping[int, Violation]) -> list[Violation]:
    """Return `violations` without the style violations of whole comments that contain a contradiction."""
    contradiction_spans = sorted(
        pairs[index].segments[0].span for index, violation in violations.items() if not RULES[violation.rule].is_style
    )
    return [
        violation
        for index, violation in violations.items()
        if not (RULES[violation.rule].is_style and select_spans(contradiction_spans, pairs[index].extent))
    ]


def _find_unchanged_duplicates(result: FileResult) -> set[int]:
    """Return the indices of the unchanged pairs in `result` whose normalized text equals that of a finding.

    Such a pair may own a baseline entry that would otherwise suppress the new finding.
    """
    has_unchanged_pairs = len(result.selected_indices) < len(result.pairs)
    if not (result.findings and has_unchanged_pairs and result.baseline.has_entries(result.path)):
        return set()
    finding_texts = {normalize_text(finding.text) for finding in result.findings.values()}
    return {
        index
        for index, pair in enumerate(result.pairs)
        if normalize_text(pair.text) in finding_texts and _is_checkable(pair)
    }.difference(result.selected_indices)
