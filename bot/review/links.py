"""Markdown links to source lines on GitHub."""

from typing import NamedTuple
from urllib.parse import quote

from tcid.core.formatting import format_code_span
from tcid.core.records import Finding

from ..github.types import RepositoryInfo


class CommitLinks(NamedTuple):
    """Formats links to the files of one commit."""

    repository: RepositoryInfo
    commit: str

    def format_line_link(self, path: str, line: int, label: str | None = None) -> str:
        """Return a link to `line` of `path`. The default `label` is the line number."""
        return f"[{label or f'line {line}'}]({self.repository.url}/blob/{self.commit}/{quote(path)}#L{line})"

    def format_finding_link(self, finding: Finding) -> str:
        """Return a link to the description of `finding`, labeled with its path and line."""
        return self.format_line_link(finding.path, finding.line, format_code_span(f"{finding.path}:{finding.line}"))
