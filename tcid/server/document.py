"""Keeps the diagnostics of one open document up to date."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from lsprotocol import types

from ..core.formatting import describe_judge_usage
from ..errors import TcidError
from ..judge.request_queue import Answers, JudgeRequestQueue
from ..languages import is_supported
from ..project.project import Project
from ..project.targets import TargetFile
from .actions import Buffer, ClientFeatures
from .analysis import (
    Analysis,
    ConfigStamp,
    ScorerProvider,
    analyze_source,
    load_file,
    query_judge,
    read_config_stamp,
)
from .diagnostics import build_diagnostic, build_error_diagnostic
from .positions import PositionMap
from .settings import EditorSettings, parse_settings

# One thread runs every check, because the checker's caches and parsers are not thread-safe.
_CHECK_EXECUTOR = ThreadPoolExecutor(1, "check")
_JUDGE_EXECUTOR = ThreadPoolExecutor(1, "judge")
_LOGGER = logging.getLogger(__name__)


async def run_in_check_thread[*Arguments, Result](
    function: Callable[[*Arguments], Result], *arguments: *Arguments
) -> Result:
    """Return `function(*arguments)` without blocking the event loop."""
    return await asyncio.wrap_future(_CHECK_EXECUTOR.submit(function, *arguments))


class Client(Protocol):
    """What a document needs from the connection to the editor."""

    @property
    def client_features(self) -> ClientFeatures:
        """The capabilities that the editor declared."""

    async def fetch_settings(self, uri: str) -> object:
        """Return the `tcid` section of the editor's settings for the document `uri`."""

    def publish_diagnostics(self, uri: str, version: int | None, diagnostics: list[types.Diagnostic]) -> None:
        """Replace the diagnostics of the document `uri`."""

    def log_message(self, message: str) -> None:
        """Write `message` to the editor's log."""

    def show_warning(self, message: str) -> None:
        """Show `message` to the user."""


class Document:
    """An open document. Edits that arrive during a check are coalesced, and a superseded result is discarded."""

    def __init__(self, client: Client, path: Path, buffer: Buffer, get_scorer: ScorerProvider) -> None:
        self.path, self.buffer = path, buffer
        self._client, self._get_scorer = client, get_scorer
        self._analysis: Analysis | None = None
        self._loaded: tuple[EditorSettings, Project, TargetFile] | None = None
        self._config_stamp: ConfigStamp | None = None
        self._answers: Answers | None = None
        self._is_stale = self._needs_reload = self._needs_judge = False
        self._check_task: asyncio.Task[None] | None = None
        self._judge_task: asyncio.Task[None] | None = None

    def schedule_check(self, *, reload: bool = False, use_judge: bool = False) -> None:
        """Check the current buffer. `reload` reads all settings again; `use_judge` queries the judge if enabled."""
        if not is_supported(self.path.name):
            return
        self._is_stale = True
        self._needs_reload |= reload
        self._needs_judge |= use_judge
        if not self._check_task or self._check_task.done():
            self._check_task = asyncio.create_task(self._check_until_current())

    def poll_config(self) -> None:
        """Schedule a check if a settings or baseline file has changed since it was read."""
        if self._config_stamp is not None and self._config_stamp != read_config_stamp(self.path):
            self.schedule_check(reload=True)

    async def wait_for_analysis(self) -> Analysis | None:
        """Return the analysis of the current buffer, or None if its check failed or the document was closed."""
        while self._check_task and not self._check_task.done():
            await asyncio.wait([self._check_task])  # Cancelling this wait does not cancel the check.
        return self._analysis

    def close(self) -> None:
        """Cancel pending work, and clear the diagnostics."""
        self._analysis = None
        for task in filter(None, (self._check_task, self._judge_task)):
            task.cancel()
        self._client.publish_diagnostics(self.buffer.uri, None, [])

    async def _check_until_current(self) -> None:
        while self._is_stale:
            self._is_stale = False
            try:
                diagnostics = await self._check_buffer()
            except Exception as error:
                if not isinstance(error, TcidError | OSError):
                    _LOGGER.exception("checking %s failed", self.path)
                self._analysis, diagnostics = None, [build_error_diagnostic(error)]
            if not self._is_stale:
                self._client.publish_diagnostics(self.buffer.uri, self.buffer.version, diagnostics)

    async def _check_buffer(self) -> list[types.Diagnostic]:
        settings, project, file = await self._load_settings()
        if not settings.use_judge:
            self._answers = None
            if self._judge_task:
                self._judge_task.cancel()
        judge_queue = JudgeRequestQueue() if settings.use_judge and self._needs_judge else None
        self._needs_judge, buffer = False, self.buffer
        analysis = await run_in_check_thread(analyze_source, project, file, buffer.source, self._answers, judge_queue)
        if judge_queue:
            if self._judge_task:
                self._judge_task.cancel()
            self._judge_task = asyncio.create_task(self._query_judge(judge_queue))
        if analysis.skip_reason and not (self._analysis and self._analysis.skip_reason):
            self._client.log_message(f"{self.path}: skipped: {analysis.skip_reason}")
        self._analysis = analysis
        positions = PositionMap(buffer.source, self._client.client_features.position_encoding)
        return [build_diagnostic(finding, buffer.uri, positions) for finding in analysis.findings]

    async def _load_settings(self) -> tuple[EditorSettings, Project, TargetFile]:
        if self._needs_reload or not self._loaded:
            self._needs_reload, self._loaded = False, None
            self._config_stamp = read_config_stamp(self.path)
            settings = parse_settings(await self._client.fetch_settings(self.buffer.uri))
            project, file = await run_in_check_thread(load_file, self.path, settings, self._get_scorer)
            self._loaded = settings, project, file
        return self._loaded

    async def _query_judge(self, judge_queue: JudgeRequestQueue) -> None:
        """Store the judge's answers. They are keyed by a pair's content, so they survive edits to other pairs."""
        try:
            answers, usage = await asyncio.wrap_future(_JUDGE_EXECUTOR.submit(query_judge, judge_queue))
        except (TcidError, OSError) as error:
            self._client.show_warning(f"tcid did not query the judge: {error}")
            return
        if usage is None:
            self._client.show_warning("tcid.judge is true, but TCID_JUDGE_URL is not set in the editor's environment")
            return
        report_usage = self._client.show_warning if usage.has_failed else self._client.log_message
        report_usage(f"{self.path}: {describe_judge_usage(usage)}")
        if answers != self._answers:
            self._answers = answers
            self.schedule_check()
