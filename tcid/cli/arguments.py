"""Declares and parses the arguments of the `tcid` command. Imports no module that is slow to load."""

import argparse
import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

from ..config.choices import find_nearest_name, require_choice
from ..errors import ConfigError
from ..reporters import WRITERS
from ..rules.registry import RULES
from ..scoring import SENSITIVITIES

# The path is non-greedy, so that an editor's `:COLUMN` is not parsed as the line. A Windows drive has no digits.
_LOCATION = re.compile(r"(.+?):([1-9][0-9]{0,8})(?::[0-9]+)?:?", re.DOTALL)


def _parse_location(value: str) -> tuple[str, int]:
    if not (match := _LOCATION.fullmatch(value)):
        raise ConfigError(f"{value!r} has no line number; write PATH:LINE, such as src/Box.java:7")
    return match[1], int(match[2])


def _declare_flag(help_text: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help_text}


def _declare_negative_flag(destination: str, help_text: str) -> dict[str, Any]:
    return {"action": "store_false", "dest": destination, "help": help_text}


_ARGUMENTS: dict[str, dict[str, Any]] = {
    "location": {"type": _parse_location, "metavar": "PATH:LINE", "help": "a line of a description or of its code"},
    "paths": {"nargs": "*", "metavar": "PATH", "help": "files or directories (default: .), or - for standard input"},
    "--stdin-filename": {
        "metavar": "PATH",
        "help": "the path to assume for standard input, which selects its language and settings",
    },
    "--base": {"metavar": "REF", "help": "report only what has changed since the merge base with REF"},
    "--enable": {
        "action": "append",
        "default": [],
        "type": partial(require_choice, "rule", choices=RULES),
        "metavar": "RULE",
        "help": f"enable a rule: {', '.join(RULES)}",
    },
    "--sensitivity": {
        "type": partial(require_choice, "sensitivity", choices=SENSITIVITIES),
        "choices": SENSITIVITIES,
        "help": "override the settings: high reports more findings, and more false positives",
    },
    "--no-judge": _declare_negative_flag("judge", "do not query the judge at TCID_JUDGE_URL"),
    "--no-baseline": _declare_negative_flag("baseline", "report the findings in the baseline too"),
    "--model": {"metavar": "DIRECTORY", "help": "use a model that tcid-train wrote instead of the shipped model"},
    "--no-cache": _declare_negative_flag("cache", "do not read or write cached scores"),
    "--format": {
        "type": partial(require_choice, "format", choices=WRITERS),
        "choices": WRITERS,
        "default": "text",
        "help": "the output format (default: text)",
    },
    "--statistics": _declare_flag("print counts for each rule instead of the findings"),
    "--pre-commit": _declare_flag(
        "for the hooks: report what the commit or push changes, unless pre-commit passes all files"
    ),
    "--fix": _declare_flag("apply the safe corrections, and report the remaining findings"),
    "--interactive": _declare_flag("accept, edit, skip or ignore each finding in turn"),
    "--diff": _declare_flag("print what --fix would change, as a patch"),
    "--update-baseline": _declare_flag("record the findings in the baseline, so that later checks hide them"),
    "--unsafe-fixes": _declare_flag("with --fix or --diff, include corrections that may be false or hide a bug"),
}
"""The keyword arguments of `add_argument` for each argument."""
_EXCLUSIVE_OPTIONS = ("--fix", "--interactive", "--diff", "--update-baseline")
_CHECK_OPTIONS = ("--base", "--enable", "--sensitivity", "--no-judge", "--no-baseline", "--model", "--no-cache")
_OUTPUT_OPTIONS = ("--format", "--statistics")


class _Command(NamedTuple):
    summary: str
    argument_names: Sequence[str]
    examples: str


_DESCRIPTION = "Find Jest and JUnit test titles, Javadoc and JSDoc that contradict their code."
_EXAMPLES = """
  tcid check                       everything in the current directory
  tcid check --base origin/main    what this branch changes, as the bot reviews it
  tcid explain src/Box.java:7      why that description was or was not reported
  tcid check --help                a command's options and examples"""
_COMMANDS = {
    "check": _Command(
        "report test titles and doc comments that contradict their code",
        (
            *("paths", "--stdin-filename", *_CHECK_OPTIONS, *_OUTPUT_OPTIONS),
            *("--pre-commit", *_EXCLUSIVE_OPTIONS, "--unsafe-fixes"),
        ),
        """
  tcid check                       everything in the current directory
  tcid check --base origin/main    what this branch changes, as the bot reviews it
  tcid check --diff                safe corrections as a patch; --fix applies them
  tcid check --interactive         decide on each finding, as in git add -p
  tcid check --update-baseline     accept the current findings, to see only new ones
  tcid check - --stdin-filename src/Box.java < draft.txt

exit status: 0 with no findings, 1 with findings, 2 on an error""",
    ),
    "explain": _Command(
        "show why a description was or was not reported",
        ("location", *_CHECK_OPTIONS),
        """
  tcid explain src/Box.java:7      any line of a description or of its code
  tcid explain src/Box.java:7 --base origin/main""",
    ),
    "pairs": _Command(
        "print every description with its score, as JSON lines",
        ("paths", "--stdin-filename", "--model", "--no-cache"),
        """
  tcid pairs src/Box.java          the descriptions of one file
  tcid pairs > pairs.jsonl         those of the current directory""",
    ),
    "schema": _Command(
        "print the JSON schema of .tcid.toml, for editors",
        (),
        """
  tcid schema > tcid.schema.json   then begin .tcid.toml with the line
                                   #:schema ./tcid.schema.json""",
    ),
    "server": _Command(
        "run the language server on standard input and output",
        (),
        """
  tcid server                      the command for your editor's LSP client""",
    ),
}


class _VersionAction(argparse.Action):
    """Looks the version up only when it is requested, since the lookup is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("tcid", version("tcid"))
        parser.exit()


class _Parser(argparse.ArgumentParser):
    """Raises `ConfigError` instead of exiting. Rejects abbreviations, whose meaning a new option could change."""

    def __init__(self, prog: str, description: str, examples: str) -> None:
        super().__init__(
            prog,
            description=description,
            epilog=f"examples:{examples}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise ConfigError(f"{message}; see `{self.prog} --help`")

    def reject_unknown(self, unknown_arguments: Sequence[str], known_names: Collection[str]) -> None:
        """Raise `ConfigError` for the first of `unknown_arguments`, and suggest the nearest option in `known_names`."""
        for argument in unknown_arguments:
            if not argument.startswith("-") or argument == "-":
                self.error(f"unexpected argument {argument!r}")
            option = argument.partition("=")[0]
            known_options = [name for name in (*known_names, "--help") if name.startswith("--")]
            if nearest_option := find_nearest_name(option, known_options):
                raise ConfigError(f"unknown option {option!r}; did you mean {nearest_option!r}?")
            self.error(f"unknown option {option!r}")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Return the values in `argv`, and the `command`. Raises `ConfigError`, or exits after the help or the version."""
    if argv and argv[0] == "--":
        argv = argv[1:]
    if not argv or argv[0].startswith("-"):
        _handle_global_options(argv or ["--help"])
    name = require_choice("command", argv[0], _COMMANDS)
    command = _COMMANDS[name]
    parser = _build_command_parser(name, command)
    arguments, unknown_arguments = parser.parse_known_intermixed_args(argv[1:], argparse.Namespace(command=name))
    parser.reject_unknown(unknown_arguments, command.argument_names)
    return arguments


def _handle_global_options(argv: Sequence[str]) -> NoReturn:
    """Print the help or the version and exit, or raise `ConfigError`."""
    parser = _Parser("tcid", _DESCRIPTION, _EXAMPLES)
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=argparse.ArgumentParser)
    for name, command in _COMMANDS.items():
        subparsers.add_parser(name, help=command.summary, add_help=False)
    parser.reject_unknown(parser.parse_known_args(argv)[1], ["--version"])
    parser.error("the command is missing")


def _build_command_parser(name: str, command: _Command) -> _Parser:
    parser = _Parser(f"tcid {name}", f"{command.summary[0].upper()}{command.summary[1:]}.", command.examples)
    exclusive_group = parser.add_mutually_exclusive_group()
    for argument_name in command.argument_names:
        container = exclusive_group if argument_name in _EXCLUSIVE_OPTIONS else parser
        container.add_argument(argument_name, **_ARGUMENTS[argument_name])
    return parser
