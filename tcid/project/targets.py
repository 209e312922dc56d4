"""A file that is selected for a check."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..config.settings import Config
from ..core.records import Answer, Question
from ..errors import SkippedFile
from ..languages.source_filter import is_generated
from .filesystem import read_source_bytes


@dataclass(frozen=True, slots=True)
class TargetFile:
    """A file and its settings. It refers to no `Project`, so it is cheap to send to a worker process."""

    display_path: str
    """The path in reports: relative to the current directory, with `/`."""
    root: Path
    relative_path: str
    """Relative to `root`, with `/`."""
    config: Config
    skip_reason: str | None = None
    is_explicit: bool = False
    """Whether the user named the file itself, so that a reason to skip it is reported."""
    source: bytes | None = None
    """Replaces the content on disk."""
    previous_source: bytes | None = None
    """The content at the merge base."""
    answers: Mapping[Question, Answer] | None = None
    """The judge's answers for this file."""

    def read_source(self) -> bytes:
        """Return the content of the file. Raises `SkippedFile`."""
        if self.skip_reason:
            raise SkippedFile(self.skip_reason)
        source = read_source_bytes(self.root / self.relative_path) if self.source is None else self.source
        if self.is_explicit and is_generated(source):
            raise SkippedFile("the file's header comment says that it is generated")
        return source
