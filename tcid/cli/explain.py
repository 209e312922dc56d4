"""Explains why a pair was or was not reported.

This module makes no decision of its own. It reads the checker's result, and runs the checker again with other
settings to find those that would change the outcome.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..config.settings import BASELINE_NAME, Config
from ..core.formatting import describe_judge_usage, describe_unsupported_rule, format_count
from ..core.lines import Lines
from ..core.records import Finding, JudgeUsage, Pair
from ..errors import SkippedFile, TcidError
from ..languages.parsing import select_spans
from ..linter.result import FileResult
from ..project import git
from ..project.collector import collect_files
from ..project.options import CheckOptions
from ..project.project import Project
from ..project.runner import Runner
from ..project.targets import TargetFile
from ..rules import contradiction, non_informative_comment
from ..rules.registry import RULES
from ..scoring import SENSITIVITIES
from ..scoring.base import ParsedFile

_MAX_PAIRS = 20


class Explanation(NamedTuple):
    """The outcome for a pair, a line or a file."""

    heading: str
    notes: Sequence[str]
    finding: Finding | None = None


def explain_line(path: str, line: int, options: CheckOptions, *, use_judge: bool) -> list[Explanation]:
    """Return an explanation of each pair on `line` (1-based) of the file `path`, or of why there is none."""
    if Path(path).is_dir():
        raise TcidError(f"cannot explain {path}: it is a directory; write PATH:LINE with the path of a file")
    # A skip reason takes priority over an unchanged file, so the file is first collected without the base.
    (file,) = collect_files(Project(path, replace(options, base_ref=None)))
    try:
        file.read_source()
        project = Project(path, options)
        runner = Runner(project, use_judge=use_judge)
        if not runner.files:
            note = f"Not checked: it has not changed since the merge base with {options.base_ref}."
            return [Explanation(file.display_path, [note])]
        judge_usage = runner.attach_judge_answers()
        explainer = _Explainer(project, runner.files[0], judge_usage)
    except SkippedFile as reason:
        return [Explanation(file.display_path, [f"Skipped: {reason}."])]
    explanations = list(explainer.explain_line(line))
    if git.is_work_tree(file.root) and git.is_ignored(file.root, file.relative_path):
        explanations.insert(0, Explanation(file.display_path, ["Checked only when passed explicitly: git ignores it."]))
    return explanations


class _Explainer:
    """Explains the lines of one file. Raises `SkippedFile` if the file cannot be checked."""

    def __init__(self, project: Project, file: TargetFile, judge_usage: JudgeUsage | None) -> None:
        self._project, self._file, self._judge_usage = project, file, judge_usage
        self._source = file.read_source()
        self._lines = Lines(self._source)
        self._get_result = cache(self._check_with_config)
        self._result = self._get_result(file.config)

    def explain_line(self, line: int) -> Iterator[Explanation]:
        """Yield an explanation of each pair on `line`. Raises `TcidError` if `line` is past the end of the file."""
        pairs, path = self._result.pairs, self._file.display_path
        if line > (line_count := self._get_line(len(self._source) - 1)):
            raise TcidError(f"cannot explain line {line}: {path} has only {format_count(line_count, 'line')}")
        if comments := self._find_unchecked_comments(line):
            for comment in comments:
                yield Explanation(self._format_heading(comment), ["Not reported.", *self._describe_settings(comment)])
            return
        indices = self._find_pair_indices(line)
        for index in indices[:_MAX_PAIRS]:
            notes = list(self._describe_outcome(index))
            yield Explanation(self._format_heading(pairs[index]), notes, self._result.findings.get(index))
        location = f"{path}:{line}"
        if (omitted_count := len(indices) - _MAX_PAIRS) > 0:
            note = f"This line has {format_count(omitted_count, 'more description')}; `tcid pairs` lists all of them."
            yield Explanation(location, [note])
        elif not pairs:
            note = "The file has no test (Jest, JUnit) with a title and a body, and no Javadoc or JSDoc on a function."
            yield Explanation(location, [note])
        elif not indices:
            sorted_pairs = sorted(pairs, key=lambda pair: pair.line)
            preceding = [pair for pair in sorted_pairs if pair.line < line]
            following = [pair for pair in sorted_pairs if pair.line > line]
            headings = map(self._format_heading, preceding[-1:] + following[:1])
            yield Explanation(
                location, ["This line has no description, and no described code. The nearest:", *headings]
            )

    def _check_with_config(self, config: Config) -> FileResult:
        checker = self._project.create_checker(replace(self._file, config=config))
        return checker.analyze_file(self._file.display_path, self._source, self._file.previous_source)

    def _check_with_all_rules(self, sensitivity: str) -> FileResult:
        config = replace(self._file.config, rules=frozenset(RULES), sensitivity=sensitivity)
        try:
            return self._get_result(config)
        except SkippedFile:  # With its comments, the file exceeds the maximum pair count.
            return self._get_result(replace(config, rules=config.rules - {non_informative_comment.RULE}))

    def _get_line(self, offset: int) -> int:
        return self._lines.get_line_number(offset)

    def _is_description_on_line(self, pair: Pair, line: int) -> bool:
        return pair.line <= line <= self._get_line(pair.segments[-1].span.start)

    def _find_unchecked_comments(self, line: int) -> list[Pair]:
        """Return the comments on `line` that a disabled rule would report, unless a description is on `line`."""
        if any(self._is_description_on_line(pair, line) for pair in self._result.pairs):
            return []
        result = self._check_with_all_rules(self._file.config.sensitivity)
        reported_pairs = (result.pairs[index] for index in result.findings)
        return [pair for pair in reported_pairs if self._is_description_on_line(pair, line)][:_MAX_PAIRS]

    def _find_pair_indices(self, line: int) -> list[int]:
        """Return the indices of the descriptions on `line`, or else of those of the innermost code around `line`."""
        pairs = self._result.pairs
        if indices := [index for index, pair in enumerate(pairs) if self._is_description_on_line(pair, line)]:
            return indices
        code_sizes = {}
        for index, pair in enumerate(pairs):
            spans = (pair.segments[0].span, pair.code, *pair.regions.get("doc", ()), *pair.regions.get("table", ()))
            if self._get_line(min(spans).start) <= line <= self._get_line(pair.code.end - 1):
                code_sizes[index] = pair.code.end - pair.code.start
        min_size = min(code_sizes.values(), default=0)
        return [index for index, size in code_sizes.items() if size == min_size]

    def _format_heading(self, pair: Pair) -> str:
        return f"{self._file.display_path}:{pair.line}: {pair.kind}: {pair.text}"

    def _describe_outcome(self, index: int) -> Iterator[str]:
        result, pair = self._result, self._result.pairs[index]
        if finding := result.findings.get(index):
            reporter = f"{'the judge, under ' if finding.by_judge else ''}the rule {finding.rule}"
            if index in result.matched_entries:
                yield f"Not reported: {BASELINE_NAME} holds this finding of {reporter}. --no-baseline shows it."
            else:
                yield f"Reported by {reporter}."
            if finding.rule == pair.description_type.rule_id and pair.kind != "comment":
                yield from self._describe_score(index)
        elif index not in result.selected_indices:
            yield "Not reported: the change touches neither the description nor its code."
        elif pair.is_suppressed:
            yield "Not reported: a `tcid-ignore` comment suppresses it."
        elif pair.has_syntax_error:
            yield "Not reported: its code has a syntax error."
        else:
            yield "Not reported."
            if pair.kind != "comment":
                yield from self._describe_score(index)
            yield from self._describe_settings(pair)
            if self._judge_usage:
                yield f"The judge adds no finding. {describe_judge_usage(self._judge_usage)}"

    def _describe_score(self, index: int) -> Iterator[str]:
        sensitivity, pair = self._file.config.sensitivity, self._result.pairs[index]
        scorer, parsed_file = self._project.get_scorer(), ParsedFile(self._source, self._result.pairs)
        if (type_id := pair.description_type.id) not in scorer.type_ids:
            yield f"It has no score: {describe_unsupported_rule(pair.description_type.rule_id)}."
            return
        if (full_prediction := scorer.predict_pairs(parsed_file, [index], exhaustive=True).get(index)) is None:
            yield "The model reads only English, and this description or most of its file was detected as non-English."
            return
        prediction = self._result.predictions.get(index, full_prediction)
        threshold = scorer.get_threshold(type_id, sensitivity)
        threshold_note = f'the threshold at sensitivity "{sensitivity}" is {threshold:g}'
        if prediction.is_screened_out:
            yield f"The model's screening stage clears it with a score of {prediction.probability:g}."
            yield f"The full model would score it {full_prediction.probability:g}; {threshold_note}."
        else:
            yield f"The model scores it {prediction.probability:g}; {threshold_note}."
        diagnosis = prediction.diagnosis or full_prediction.diagnosis
        if diagnosis and prediction.probability >= scorer.get_threshold(type_id, "high"):
            yield f"The likeliest error: {contradiction.describe_diagnosis(pair, diagnosis)}"

    def _describe_settings(self, pair: Pair) -> Iterator[str]:
        """Yield the settings with which `pair`, or the comment that contains it, would be reported."""
        config, described_rules = self._file.config, set[str]()
        for sensitivity in SENSITIVITIES[SENSITIVITIES.index(config.sensitivity) :]:
            result = self._check_with_all_rules(sensitivity)
            rules = {
                finding.rule
                for index, finding in result.findings.items()
                if select_spans([pair.extent], result.pairs[index].extent)
            }
            for rule in sorted(rules - described_rules):
                described_rules.add(rule)
                requirements = []
                if rule not in config.rules:
                    requirements.append(f"the rule {rule}, which is disabled (--enable {rule})")
                if sensitivity != config.sensitivity:
                    requirements.append(f'sensitivity = "{sensitivity}"')
                if requirements:
                    yield f"It would be reported with {' and '.join(requirements)}."
                else:
                    yield f"The rule {rule} reports the comment that contains it."
        if not described_rules:
            yield "No rule or sensitivity would report it."
