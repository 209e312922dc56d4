"""The editor's settings, in its `tcid` section. They stand in for the options of `tcid check`."""

from dataclasses import dataclass
from pathlib import Path

from ..config.choices import require_choice
from ..errors import ConfigError

SECTION = "tcid"
_TYPES = {"baseline": bool, "enable": list, "judge": bool, "model": str}
_TYPE_NAMES = {bool: "true or false", list: "a list of rule names", str: "a string"}
_CLIENT_KEYS = ("path", "trace")
"""Keys that only the VS Code extension reads."""


@dataclass(frozen=True, slots=True)
class EditorSettings:
    """The validated settings of one document."""

    enabled_rules: tuple[str, ...]
    model_directory: Path | None
    use_baseline: bool
    use_judge: bool


def get_section(configuration: object) -> object:
    """Return the `tcid` section of a client's whole `configuration`, or None."""
    return configuration.get(SECTION) if isinstance(configuration, dict) else None


def parse_settings(section: object) -> EditorSettings:
    """Validate the JSON value `section`, in which null selects a default. Raises `ConfigError`."""
    if not isinstance(section := section or {}, dict):
        raise ConfigError(f"the editor setting {SECTION} must be an object, not {section!r}")
    values = {key: value for key, value in section.items() if value is not None and key not in _CLIENT_KEYS}
    for key, value in values.items():
        expected_type = _TYPES[require_choice("editor setting", key, _TYPES)]
        if not isinstance(value, expected_type):
            raise ConfigError(f"the editor setting {SECTION}.{key} must be {_TYPE_NAMES[expected_type]}, not {value!r}")
    model_directory = Path(values["model"]) if values.get("model") else None
    if model_directory and not model_directory.is_absolute():
        raise ConfigError(f"the editor setting {SECTION}.model must be an absolute path, not {values['model']!r}")
    enabled_rules = tuple(map(str, values.get("enable", ())))
    return EditorSettings(enabled_rules, model_directory, values.get("baseline", True), values.get("judge", False))
