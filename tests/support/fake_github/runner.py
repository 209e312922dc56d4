"""The environment and output files of a GitHub Actions step."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from .openapi import Json
from .state import FakeGitHub


def build_step_environment(github: FakeGitHub, event: str, payload: Json, commit: str) -> dict[str, str]:
    """Return the runner's variables for a step triggered by `event` at `commit`, with empty output files."""
    (directory := github.directory / f"step-{next(github.ids)}").mkdir()
    files = {"GITHUB_EVENT_PATH": json.dumps(payload), "GITHUB_STEP_SUMMARY": "", "GITHUB_OUTPUT": ""}
    for name, content in files.items():
        (directory / name).write_text(content)
    return {name: str(directory / name) for name in files} | {
        "GITHUB_API_URL": github.url,
        "GITHUB_REPOSITORY": payload["repository"]["full_name"],
        "GITHUB_SHA": commit,
        "GITHUB_EVENT_NAME": event,
    }


@dataclass
class Step:
    """A completed step."""

    environment: dict[str, str]
    exit_code: int
    log: str

    @property
    def summary(self) -> str:
        return Path(self.environment["GITHUB_STEP_SUMMARY"]).read_text("utf-8")

    @property
    def outputs(self) -> dict[str, str]:
        return dict(line.split("=", 1) for line in Path(self.environment["GITHUB_OUTPUT"]).read_text().splitlines())

    @property
    def annotation_locations(self) -> list[tuple[str, int]]:
        """The path and line of each warning annotation that has a location."""
        return [(path, int(line)) for path, line in re.findall(r"(?m)^::warning file=([^,]*),line=(\d+)", self.log)]
