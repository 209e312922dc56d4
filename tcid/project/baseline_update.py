"""Updates the baseline of each root from the findings of the checked files."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..config.settings import BASELINE_NAME
from ..core.records import JudgeUsage, Skipped
from ..editing.editor import Change
from ..errors import SkippedFile, TcidError, UnsafeEdit
from ..linter.baseline import MAX_BASELINE_BYTES, BaselineEntry, serialize_baseline
from ..rules.registry import RULES
from .atomic_write import save_changes
from .filesystem import get_display_path, read_baseline
from .project import Project
from .targets import TargetFile


class WrittenBaseline(NamedTuple):
    """A baseline file, its entry count, and the counts of added and dropped entries."""

    path: str
    entries: int
    added: int
    dropped: int


class BaselineUpdate(NamedTuple):
    """The result of `tcid.update_baseline`."""

    written: list[WrittenBaseline]
    skipped: list[Skipped]
    judge: JudgeUsage | None


class FileEntries(NamedTuple):
    """The baseline entries of one checked file."""

    root: Path
    relative_path: str
    enabled_rules: frozenset[str]
    """The entries of any other rule were not verified."""
    matched_entries: list[BaselineEntry]
    """The stored entries that match its pairs, under any path."""
    current_entries: list[BaselineEntry]
    added_count: int


def compute_file_entries(project: Project, file: TargetFile) -> FileEntries | Skipped:
    """Check `file` of `project`, and return its new baseline entries."""
    try:
        result = project.create_checker(file).analyze_file(file.display_path, file.read_source(), file.previous_source)
    except SkippedFile as reason:
        return Skipped(file.display_path, str(reason))
    # An unchanged pair keeps its entry even without a finding, which may have required a judge or a base.
    matches = result.matched_entries
    entries = {index: entry for index, entry in matches.items() if not result.pairs[index].is_suppressed}
    entries |= {index: result.candidate_entries[index] for index in result.findings}
    return FileEntries(
        root=file.root,
        relative_path=file.relative_path,
        enabled_rules=file.config.rules,
        matched_entries=list(matches.values()),
        current_entries=[entry._replace(path=file.relative_path) for entry in entries.values()],
        added_count=len(result.findings.keys() - matches.keys()),
    )


def save_baselines(project: Project, checked_files: Iterable[FileEntries]) -> list[WrittenBaseline]:
    """Write the baseline of each root of `project` that has one already, or has any of `checked_files`."""
    files_by_root = defaultdict[Path, list[FileEntries]](list)
    files_by_root |= {root: [] for root in project.targets_by_root if (root / BASELINE_NAME).exists()}
    for file in checked_files:
        files_by_root[file.root].append(file)
    targets = list(chain.from_iterable(project.targets_by_root.values()))
    drop_stale = project.options.base_ref is None
    return [
        _save_baseline(root, files, drop_stale=drop_stale, is_full_check=any(map(root.is_relative_to, targets)))
        for root, files in sorted(files_by_root.items())
    ]


def _save_baseline(
    root: Path, files: Sequence[FileEntries], *, drop_stale: bool, is_full_check: bool
) -> WrittenBaseline:
    """Merge `files` into the baseline of `root`.

    The entries of a deleted file are stale only if `is_full_check`, since its pairs may have moved to any other file.
    """
    baseline, old_content = read_baseline(root, merge=True)
    rules_by_path = {file.relative_path: file.enabled_rules for file in files}
    if is_full_check:  # The entries of a disabled rule were not searched for in the other files.
        rules_by_path |= dict.fromkeys(baseline.missing_paths, files[0].enabled_rules if files else frozenset(RULES))

    def is_stale(entry: BaselineEntry) -> bool:
        return drop_stale and entry.rule in rules_by_path.get(entry.path, ())

    unmatched_entries = Counter(baseline.entries) - Counter(entry for file in files for entry in file.matched_entries)
    entries = [entry for entry in unmatched_entries.elements() if not is_stale(entry)]
    entries += (entry for file in files for entry in file.current_entries)
    _write_file(path := root / BASELINE_NAME, old_content, serialize_baseline(entries))
    growth = len(entries) - len(baseline.entries)
    added_count = max(sum(file.added_count for file in files), growth)
    return WrittenBaseline(get_display_path(path), len(entries), added_count, added_count - growth)


def _write_file(path: Path, old_content: bytes | None, content: bytes) -> None:
    if old_content and b"\r\n" in old_content:
        content = content.replace(b"\n", b"\r\n")
    if len(content) > MAX_BASELINE_BYTES:
        raise TcidError(
            f"cannot update {get_display_path(path)}: it would be larger than the limit of {MAX_BASELINE_BYTES:,} "
            "bytes; disable a rule, or ignore some directories"
        )
    if content != old_content:
        if old_content is None:
            path.touch()  # An empty file is a valid baseline, and provides the file mode.
        try:
            save_changes({str(path): Change(old_content or b"", content)})
        except UnsafeEdit as reason:
            raise TcidError(f"cannot update {get_display_path(path)}: {reason}") from None
