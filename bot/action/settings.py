"""Read and validate the Action's inputs and the event from the runner's environment."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tcid.config.choices import require_choice
from tcid.errors import ConfigError
from tcid.judge.settings import JudgeSettings, read_judge_settings

_RUNNER_VARIABLES = (
    "GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_SHA", "GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH",
    "GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class ActionSettings:
    """The inputs and the event of one run of the Action."""

    token: str = field(repr=False)
    should_review: bool
    fail_on_findings: bool
    judge: JudgeSettings | None
    api_url: str
    repository: str
    commit: str
    event: str
    payload: Mapping[str, Any] = field(repr=False)
    summary_path: Path
    output_path: Path


def read_action_settings(environment: Mapping[str, str]) -> ActionSettings:
    """Return the settings in `environment`, or raise a `ConfigError` that names the invalid input."""
    if missing_names := [name for name in _RUNNER_VARIABLES if not environment.get(name)]:
        raise ConfigError(f"{missing_names[0]} is not set. This runs in GitHub Actions; elsewhere, use `tcid check`")
    token = environment.get("INPUT_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise ConfigError("the input `token` is empty or malformed. Note that a run from a fork gets no secrets")
    return ActionSettings(
        token,
        should_review=_read_boolean_input(environment, "review", default=True),
        fail_on_findings=_read_boolean_input(environment, "fail-on-findings", default=False),
        judge=read_judge_settings(environment),
        api_url=environment["GITHUB_API_URL"].rstrip("/"),
        repository=environment["GITHUB_REPOSITORY"],
        commit=environment["GITHUB_SHA"],
        event=environment["GITHUB_EVENT_NAME"],
        payload=json.loads(Path(environment["GITHUB_EVENT_PATH"]).read_bytes()),
        summary_path=Path(environment["GITHUB_STEP_SUMMARY"]),
        output_path=Path(environment["GITHUB_OUTPUT"]),
    )


def _read_boolean_input(environment: Mapping[str, str], name: str, *, default: bool) -> bool:
    value = environment.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip() or str(default)
    return require_choice(f"`{name}` value", value.lower(), ("true", "false")) == "true"
