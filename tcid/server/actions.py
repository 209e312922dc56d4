"""Builds code actions: apply a correction, add `tcid-ignore`, or apply all safe corrections."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from ..core.records import Finding, Span
from ..editing.editor import Change, plan_edits
from ..editing.suppression import build_suppression
from ..errors import SkippedFile
from ..linter.fix_loop import fix_file
from ..project.filesystem import read_file_if_exists
from .analysis import Analysis
from .diagnostics import build_diagnostic
from .positions import PositionMap

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.tcid"


class Buffer(NamedTuple):
    """One version of a document that is open in the editor."""

    uri: str
    version: int
    source: bytes


class ClientFeatures(NamedTuple):
    """The capabilities of the client that affect diagnostics and code actions."""

    position_encoding: str
    supports_versioned_edits: bool
    supports_disabled_actions: bool


@dataclass
class ActionBuilder:
    """Builds the code actions for `buffer`, whose check gave `analysis`."""

    buffer: Buffer
    analysis: Analysis
    open_buffers: Mapping[Path, Buffer]
    """By real path. An open snapshot file is read from here, since it may have unsaved changes."""
    client: ClientFeatures

    def build_actions(self, selection: types.Range, context: types.CodeActionContext) -> list[types.CodeAction]:
        """Return the actions of the kinds `context.only` for the findings on the lines of `selection`."""
        findings = [finding for finding in self.analysis.findings if self._is_selected(finding, selection)]
        actions: list[types.CodeAction] = []
        if _is_requested(QUICK_FIX, context):
            for finding in findings:
                actions += [*self._build_correction(finding), *self._build_suppression(finding)]
        # Editors send an unfiltered request on every cursor move, and fixing all takes several checks.
        if _is_requested(FIX_ALL, context) and (findings or context.only):
            actions += self._build_fix_all()
        return actions

    @cached_property
    def _positions(self) -> PositionMap:
        return PositionMap(self.buffer.source, self.client.position_encoding)

    def _is_selected(self, finding: Finding, selection: types.Range) -> bool:
        return selection.start.line <= self._positions.convert_excerpt(finding.claim).start.line <= selection.end.line

    def _build_correction(self, finding: Finding) -> Iterator[types.CodeAction]:
        revision = plan_edits(self.analysis.file.display_path, self.buffer.source, [finding], self._read_snapshot)
        title = f'Change to "{finding.suggestion}"'
        title += " and rename its snapshots" if len(revision.changes) > 1 else ""
        action = self._build_quick_fix(title if finding.is_safe else f"{title} (if the code is right)", finding)
        if revision.made:
            action.edit, action.is_preferred = self._convert_changes(revision.changes), finding.is_safe
            yield action
        elif revision.refused and self.client.supports_disabled_actions:
            action.disabled = types.CodeActionDisabled(revision.refused[0].reason)
            yield action

    def _build_suppression(self, finding: Finding) -> Iterator[types.CodeAction]:
        file, pair = self.analysis.file, self.analysis.findings[finding]
        if edit := build_suppression(file.display_path, self.buffer.source, pair, file.config):
            action = self._build_quick_fix("Add tcid-ignore for this description", finding)
            text_edit = types.TextEdit(self._positions.convert_span(edit.span), edit.replacement)
            action.edit = self._build_workspace_edit({(self.buffer.uri, self.buffer.version): [text_edit]})
            yield action

    def _build_fix_all(self) -> Iterator[types.CodeAction]:
        if any(finding.is_safe for finding in self.analysis.findings):
            path, checker = self.analysis.file.display_path, self.analysis.project.create_checker(self.analysis.file)
            if changes := fix_file(checker, path, self.buffer.source, None, self._read_snapshot).changes:
                yield types.CodeAction("Apply all safe tcid corrections", FIX_ALL, edit=self._convert_changes(changes))

    def _build_quick_fix(self, title: str, finding: Finding) -> types.CodeAction:
        return types.CodeAction(title, QUICK_FIX, [build_diagnostic(finding, self.buffer.uri, self._positions)])

    def _read_snapshot(self, path: str) -> bytes | None:
        """Return the snapshot file at `path` as the editor has it or would load it. Raises `SkippedFile`."""
        content = read_file_if_exists(path)
        if buffer := self.open_buffers.get(Path(os.path.realpath(path))):
            return buffer.source
        try:
            return content and content.removeprefix(BOM_UTF8).decode().encode()
        except UnicodeDecodeError:
            raise SkippedFile("it is not UTF-8") from None

    def _convert_changes(self, changes: Mapping[str, Change]) -> types.WorkspaceEdit:
        edits: dict[tuple[str, int | None], list[types.TextEdit]] = {}
        for path, change in changes.items():
            if path == self.analysis.file.display_path:
                edits[self.buffer.uri, self.buffer.version] = self._positions.compute_line_edits(change.after)
                continue
            # A snapshot file is replaced whole: the editor may hold a version that it has not sent, and a partial
            # edit would corrupt that.
            real_path = Path(os.path.realpath(path))
            buffer = self.open_buffers.get(real_path)
            positions = PositionMap(change.before, self.client.position_encoding)
            text_edit = types.TextEdit(positions.convert_span(Span(0, len(change.before))), change.after.decode())
            edits[(buffer.uri, buffer.version) if buffer else (real_path.as_uri(), None)] = [text_edit]
        return self._build_workspace_edit(edits)

    def _build_workspace_edit(
        self, edits: Mapping[tuple[str, int | None], list[types.TextEdit]]
    ) -> types.WorkspaceEdit:
        """Return `edits`, which are keyed by URI and version, in the form that the client supports."""
        if not self.client.supports_versioned_edits:
            return types.WorkspaceEdit(changes={uri: text_edits for (uri, _), text_edits in edits.items()})
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, version), text_edits)
                for (uri, version), text_edits in edits.items()
            ]
        )


def _is_requested(kind: str, context: types.CodeActionContext) -> bool:
    return not context.only or any(f"{kind}.".startswith(f"{prefix}.") for prefix in context.only)
