"""The detailed result of checking one file, from which its report is built."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..core.fingerprints import hash_contents, hash_location
from ..core.formatting import describe_unsupported_rule
from ..core.lines import Lines
from ..core.records import Finding, Pair, Report, Skipped, Span
from ..scoring.base import Prediction
from .baseline import Baseline, BaselineEntry

_MAX_LISTED_LINES = 10


@dataclass
class FileResult:
    """A file's pairs, and their results by pair index."""

    path: str
    source: bytes
    pairs: Sequence[Pair]
    selected_indices: Sequence[int]
    """The pairs to report on: those that changed since the previous version, or all without one."""
    baseline: Baseline
    predictions: Mapping[int, Prediction] = field(default_factory=dict)
    findings: Mapping[int, Finding] = field(default_factory=dict)
    """Includes the findings that the baseline suppresses."""
    unchanged_duplicates: Mapping[int, str] = field(default_factory=dict)
    """The violated rule of each unchanged pair that has the same description as a finding."""
    unparsed_spans: Sequence[Span] = ()
    """The start of each description that yields no pair because the grammar rejects its code."""
    non_english_indices: list[int] = field(default_factory=list)
    """The pairs of an enabled rule that the model declined to score as not English, and that no judge reads."""
    unsupported_indices: list[int] = field(default_factory=list)
    """The pairs of an enabled rule whose description type the model does not support, and that no judge reads."""

    @cached_property
    def candidate_entries(self) -> dict[int, BaselineEntry]:
        """The baseline entry that would record each pair. Pairs with a violation come first, so they match first."""
        rules = {**self.unchanged_duplicates, **{index: finding.rule for index, finding in self.findings.items()}}
        entries = [
            BaselineEntry(self.path, rules.get(index, ""), pair.text, hash_location(pair, self.source), content_hash)
            for index, (pair, content_hash) in enumerate(
                zip(self.pairs, hash_contents(self.pairs, self.source), strict=True)
            )
        ]
        return {index: entries[index] for index in (*rules, *range(len(entries)))}

    @cached_property
    def matched_entries(self) -> dict[int, BaselineEntry]:
        """The stored baseline entry of each pair that matches one."""
        return (
            self.baseline.match_entries(self.path, self.candidate_entries)
            if self.baseline.has_entries(self.path)
            else {}
        )

    def build_report(self) -> Report:
        """Return the report of the findings that are not in the baseline."""
        new_findings = [finding for index, finding in self.findings.items() if index not in self.matched_entries]
        return Report(
            new_findings,
            len(self.selected_indices),
            self._list_skipped(),
            hidden=len(self.findings) - len(new_findings),
        )

    def _list_skipped(self) -> list[Skipped]:
        """Return one entry that names the lines of the descriptions which were not checked, and why, if any."""
        selected_pairs = (self.pairs[index] for index in self.selected_indices)
        unparsed_lines = {pair.line for pair in selected_pairs if pair.has_syntax_error and not pair.is_suppressed}
        if self.unparsed_spans:
            unparsed_lines.update(map(Lines(self.source).get_line_number, (span.start for span in self.unparsed_spans)))
        unscored_lines = {self.pairs[index].line for index in self.non_english_indices if index not in self.findings}
        unsupported_pairs = [self.pairs[index] for index in self.unsupported_indices if index not in self.findings]
        unsupported_rules = " or ".join(sorted({pair.description_type.rule_id for pair in unsupported_pairs}))
        reasons = [
            f"only {_describe_lines(line_numbers)}: {cause}"
            for line_numbers, cause in (
                (unparsed_lines, "the code has a syntax error, or syntax that tcid cannot parse"),
                (unscored_lines, "the text does not seem to be English, so the model did not score it"),
                ({pair.line for pair in unsupported_pairs}, describe_unsupported_rule(unsupported_rules)),
            )
            if line_numbers
        ]
        return [Skipped(self.path, "; and ".join(reasons))] if reasons else []


def _describe_lines(line_numbers: Collection[int]) -> str:
    listed = ", ".join(map(str, sorted(line_numbers)[:_MAX_LISTED_LINES]))
    if len(line_numbers) > _MAX_LISTED_LINES:
        listed += f" and {len(line_numbers) - _MAX_LISTED_LINES:,} more"
    return f"the description at line {listed}" if len(line_numbers) == 1 else f"the descriptions at lines {listed}"
