"""The options of a check, validated once for the library, the command line and the language server."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..config.choices import require_choice
from ..rules.registry import RULES
from ..scoring import SENSITIVITIES

type StrPath = str | os.PathLike[str]
type BaselineMode = Literal["ignore", "hide", "merge"]
"""`merge` is `hide`, but accepts a merge conflict in the baseline and uses the entries of both sides."""


@dataclass(frozen=True, slots=True)
class CheckOptions:
    """The options that apply to every file of a check."""

    base_ref: str | None
    enabled_rules: frozenset[str]
    """Added to the rules of every settings file."""
    sensitivity: str | None
    """Overrides the `sensitivity` of every settings file."""
    model_directory: Path | None
    use_cache: bool
    baseline_mode: BaselineMode


def build_options(
    *,
    base: str | None = None,
    enable: Iterable[str] = (),
    sensitivity: str | None = None,
    model: StrPath | None = None,
    cache: bool = True,
    baseline: bool = True,
) -> CheckOptions:
    """Validate the parameters of `tcid.check` that have these names. Raises `ConfigError`."""
    return CheckOptions(
        base_ref=base,
        enabled_rules=frozenset(require_choice("rule", rule, RULES) for rule in enable),
        sensitivity=None if sensitivity is None else require_choice("sensitivity", sensitivity, SENSITIVITIES),
        model_directory=None if model is None else Path(model).absolute(),
        use_cache=cache,
        baseline_mode="hide" if baseline else "ignore",
    )
