"""Declares every key of `.tcid.toml`, for both validation and the JSON schema. `Config` holds the defaults."""

from collections.abc import Mapping
from typing import Any

from ..errors import ConfigError
from ..rules.registry import RULES
from ..scoring import SENSITIVITIES
from .choices import require_choice
from .fields import Boolean, Choice, Count, Field, FunctionNames, IgnorePatterns, String, Table, Version

COMMANDS = ("check", "fix", "ignore")
_MAX_PREFIX_LENGTH = 50

SETTINGS: Mapping[str, Field] = {
    "version": Version("The format version of this file.", supported=1),
    "ignore": IgnorePatterns("Paths to exclude, as patterns of a .gitignore beside this file, with / as separator."),
    "sensitivity": Choice("A higher value reports more findings, and more false positives.", SENSITIVITIES),
    "max-comments": Count("The maximum number of findings that the bot comments on in a pull request.", maximum=50),
    "test-functions": FunctionNames("Custom functions that declare a JavaScript test from a title and a body."),
    "rules": Table(
        "Enables or disables each rule.", {name: Boolean(f"{rule.summary}.") for name, rule in RULES.items()}
    ),
    "commands": Table(
        "Enables or disables each of the bot's commands.",
        {name: Boolean(f"Accept the command /tcid {name}.") for name in COMMANDS},
    ),
    "fixes": Table(
        "When the bot opens fix pull requests automatically, and how it commits.",
        {
            "on-install": Boolean("Open one when the App is installed. Defaults to on-push."),
            "on-push": Boolean(
                "Open or update one on each push to the default branch. Enabled unless the installation is large."
            ),
            "branch-prefix": String(
                "The prefix of its branch name: letters, digits, -, _ and /.",
                max_length=_MAX_PREFIX_LENGTH,
                # Valid at the start of a git ref. The bot parses `pull-NUMBER-` as the target pull request.
                pattern=r"^(?!.*pull-[0-9]+-$)(?:[A-Za-z0-9][A-Za-z0-9_-]*/)*(?:[A-Za-z0-9][A-Za-z0-9_-]*)?$(?!\n)",
                error_template="{name} {value!r} must be up to {max_length} letters, digits, -, _ and /, "
                "as in 'bots/tcid-'",
            ),
            "commit-prefix": String(
                "The prefix of its title and commit message, with no @, #, <, > or link.",
                max_length=_MAX_PREFIX_LENGTH,
                # A commit message or a title must not mention a user, or link to or close an issue.
                pattern=r"[\x00-\x1f\x7f@#<>]|://|[Gg][Hh]-[0-9]",
                is_negated=True,
                error_template="{name} must be one line of up to {max_length} characters, with no @, #, <, > or link",
            ),
            "sign-off": Boolean("End the commit message with the App's Signed-off-by."),
        },
    ),
    "feedback": Table(
        "What the bot may do with the responses to its findings.",
        {
            "record": Boolean("Record the outcome of each finding, and mark the comments of fixed findings."),
            "export": Boolean("Let the operator export those records as labels. Enabled if the repository is public."),
        },
    ),
    "judge": Table(
        "What a judge may read, if the operator of tcid has configured one.",
        {
            "enabled": Boolean("If false, no code is sent to any judge."),
            "private": Boolean("Let the bot send this private repository's code to its operator's judge."),
        },
    ),
}
TABLES = {name: field for name, field in SETTINGS.items() if isinstance(field, Table)}


def validate_settings(document: Mapping[str, Any]) -> None:
    """Raise `ConfigError` for the first invalid key or value in the parsed TOML `document`."""
    if "version" in document:  # It is validated first, since another version may have other keys.
        SETTINGS["version"].validate_value("version", document["version"])
    for key, value in document.items():
        _find_field(key).validate_value(key, value)
        if key in TABLES:
            for nested_key, nested_value in value.items():
                _find_field(nested_key, key).validate_value(f"{key}.{nested_key}", nested_value)


def _find_field(key: str, table_name: str | None = None) -> Field:
    """Return the field `key` of the table `table_name`, or of the top level. Raises `ConfigError` with a hint."""
    fields = TABLES[table_name].fields if table_name else SETTINGS
    if key not in fields:
        if key in SETTINGS and key not in TABLES:
            raise ConfigError(f"{key} is not a [{table_name}] setting; move it above the first [table]")
        if expected_table := next((name for name, table in TABLES.items() if key in table.fields), None):
            raise ConfigError(f"{key} belongs under [{expected_table}]")
    return fields[require_choice(f"[{table_name}] setting" if table_name else "setting", key, fields)]
