"""Shows the findings one at a time, and applies the user's choice for each at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rich.text import Text

from ..core.formatting import escape_unprintable
from ..core.records import Finding, Report
from ..errors import UnsafeEdit
from ..project.project import Project
from ..project.targets import TargetFile
from ..reporters.grouping import get_group_key
from ..reporters.text import format_copies, format_finding, open_console, print_lines, print_summary
from .file_state import FileState
from .terminal import discard_typed_input, read_choice, read_description

_CHOICES = {
    "y": ("accept", "write the correction"),
    "a": ("accept all", "write the correction here and in the listed copies"),
    "e": ("edit", "write a description of your own, in VISUAL or EDITOR if one is set"),
    "n": ("skip", "leave this finding for later"),
    "d": ("skip all", "leave this finding and the listed copies for later"),
    "i": ("ignore", "add a tcid-ignore comment, so that this description is not reported again"),
    "q": ("quit", "stop; the edits made so far are already saved"),
}
_OUTCOME_WARNING = "if the code is the bug, a correction hides it: skip this finding and fix the code"
_UNSAFE_WARNING = "the code does not determine this correction, so read it before you accept it"


def run_session(report: Report, project: Project, files: Iterable[TargetFile]) -> Report:
    """Prompt for each finding of `report`, which covers `files` of `project`. Return the remaining findings."""
    findings_by_path = defaultdict[str, list[Finding]](list)
    for finding in report.findings:
        findings_by_path[finding.path].append(finding)
    states = {
        file.display_path: FileState(project, file, findings)
        for file in files
        if (findings := findings_by_path[file.display_path])
    }
    session = _Session(states)
    discard_typed_input()
    session.prompt_all()
    for state in states.values():
        state.refresh()
    report = replace(
        report,
        findings=[finding for state in states.values() for finding in state.findings],
        skipped=report.skipped + [state.skipped_file for state in states.values() if state.skipped_file],
    )
    if states:
        print(", ".join(f"{session.action_counts[action]:,} {action}" for action in ("accepted", "edited", "ignored")))
    print_summary(open_console(), report, None)
    return report


class _Session:
    def __init__(self, states: dict[str, FileState]) -> None:
        self._states, self._console = states, open_console()
        self.action_counts = Counter[str]()

    def prompt_all(self) -> None:
        """Prompt for each pending finding until none is left or the user quits. Copies follow one another."""
        group: list[Finding] = []
        while group := self._find_next_group(group):
            choice = self._prompt_group(group)
            if choice != "q":
                self._apply_choice(choice, group)
            print()
            if choice == "q":
                return

    def _find_next_group(self, previous_group: Sequence[Finding]) -> list[Finding]:
        """Return what is left of `previous_group`, or else the first pending finding with its copies."""
        for state in self._states.values():
            state.refresh()
        pending = [finding for state in self._states.values() for finding in state.get_pending()]
        for key in map(get_group_key, [*previous_group[:1], *pending[:1]]):
            if group := [finding for finding in pending if get_group_key(finding) == key]:
                return group
        return []

    def _prompt_group(self, group: Sequence[Finding]) -> str:
        finding, *copies = group
        revision = self._states[finding.path].build_revision([finding])
        pending_count = sum(len(state.get_pending()) for state in self._states.values())
        lines = [Text(f"({pending_count:,} left)", "bold"), *format_finding(finding), *format_copies(copies, {})]
        lines += [Text.assemble(("cannot accept", "bold"), f": {reason}") for _, reason in revision.refused]
        if finding.is_outcome or (revision.made and not finding.is_safe):
            warning = _OUTCOME_WARNING if finding.is_outcome else _UNSAFE_WARNING
            lines.append(Text.assemble(("caution", "bold red"), f": {warning}"))
        print_lines(self._console, lines)
        # Each copy of an outcome finding may be a separate bug, so each needs its own answer.
        is_available = {"y": revision.made, "a": revision.made and copies and not finding.is_outcome, "d": copies}
        return read_choice({key: choice for key, choice in _CHOICES.items() if is_available.get(key, True)})

    def _apply_choice(self, choice: str, group: Sequence[Finding]) -> None:
        findings_by_path = defaultdict[str, list[Finding]](list)
        for finding in group if choice in ("a", "d") else group[:1]:
            findings_by_path[finding.path].append(finding)
        for path, findings in findings_by_path.items():
            state = self._states[path]
            try:
                match choice:
                    case "y" | "a":
                        revision = state.apply_suggestions(findings)
                        self.action_counts["accepted"] += len(revision.made)
                        for finding, reason in revision.refused:
                            self._print_failure(finding, reason)
                    case "e":
                        self._edit_description(state, findings[0])
                    case "i":
                        state.suppress_finding(findings[0])
                        self.action_counts["ignored"] += 1
                    case _:
                        state.skip_findings(findings)
            except UnsafeEdit as error:
                self._print_failure(findings[0], str(error))

    def _edit_description(self, state: FileState, finding: Finding) -> None:
        print_lines(self._console, [Text.assemble(("description", "bold"), f": {escape_unprintable(finding.text)}")])
        text = read_description(finding.suggestion or finding.text)
        if text and text != finding.text:
            try:
                state.apply_text(finding, text)
            except UnsafeEdit:
                print(f"you wrote: {escape_unprintable(text)}")  # The editor's temporary file is already deleted.
                raise
            self.action_counts["edited"] += 1

    def _print_failure(self, finding: Finding, reason: str) -> None:
        message = escape_unprintable(f" {finding.path}:{finding.line}: {reason}")
        print_lines(self._console, [Text.assemble(("not changed", "bold red"), message)])
