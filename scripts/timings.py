"""Print the CPU time of each other way to run tcid, on three inputs. Run it as `make timings`. It needs Linux."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from tcid.cli import exit_codes
from tcid.errors import TcidError
from tcid.reporters import WRITERS
from tests.support.samples import WRONG_JAVA

from .inputs import JODA, SINGLE_FILE_PATHS, Files, create_repository, read_source_files, write_files
from .load import run_service
from .measuring import Command, build_tcid_command, measure_command, print_table

FINDING_COUNT = 1000


def time_in_repository(command: Command, files: Files) -> float:
    with tempfile.TemporaryDirectory(prefix="tcid-timings-") as directory:
        return measure_command(command, create_repository(write_files(Path(directory), files))).cpu_seconds


def time_scan(files: Files) -> float:
    """Return the CPU seconds of the bot's installation scan of `files`, excluding the fake GitHub's."""
    with run_service() as (github, bot, _):
        (repository := github.create_repository("acme/scanned")).commit("main", dict(files))
        root_process = psutil.Process(bot.process.pid)

        def get_cpu_seconds() -> float:
            return sum(
                sum(process.cpu_times()[:4]) for process in (root_process, *root_process.children(recursive=True))
            )

        added = {"repositories_added": [github.describe_repository(repository)], "repository_selection": "selected"}
        start_seconds = get_cpu_seconds()
        if (
            github.deliver_webhook(
                "installation_repositories", github.build_installation_event(action="added", **added)
            )
            != 202
        ):
            raise TcidError("the webhook receiver did not accept the installation event with HTTP 202")
        bot.wait_until(lambda: bot.find_log_entries(": scanned: "))
        return get_cpu_seconds() - start_seconds


def time_mining(files: Files) -> float:
    with tempfile.TemporaryDirectory(prefix="tcid-timings-") as directory:
        data = write_files(Path(directory), {"repositories.tsv": b"repo\tlanguage\tcommit\n"})
        options = ("--language", "java", "--add", ".", "--data", data, "--work", data / "work")
        script = "import sys; from tcid_training.cli import main; sys.exit(main())"
        return time_in_repository(
            Command((sys.executable, "-c", script, "mine", *options), expected_output="pairs from 1 "), files
        )


def main() -> int:
    joda = read_source_files(JODA)
    inputs = {
        "`Days.java`": {SINGLE_FILE_PATHS[JODA]: joda[SINGLE_FILE_PATHS[JODA]]},
        "joda-time": joda,
        f"{FINDING_COUNT:,} files with a finding each": {
            f"{n}/Box.java": WRONG_JAVA.encode() for n in range(FINDING_COUNT)
        },
    }
    check = build_tcid_command("check", "--no-judge")
    commands = {f"`check --format {name}`": check.with_arguments("--format", name) for name in WRITERS}
    commands |= {
        f"`check {option}`": check.with_arguments(option) for option in ("--diff", "--fix", "--update-baseline")
    }
    commands["`pairs`"] = build_tcid_command("pairs")
    commands["`tcid.check()`"] = Command((sys.executable, "-c", "import tcid; tcid.check(judge=False)"))
    measurements: dict[str, Callable[[Files], float]] = {
        name: partial(time_in_repository, command) for name, command in commands.items()
    }
    measurements |= {"installation scan": time_scan, "`tcid-train mine`": time_mining}
    rows = []
    for name, measure in measurements.items():
        rows.append((name, *(f"{measure(files):.1f} s" for files in inputs.values())))
        print(*rows[-1], file=sys.stderr)
    print_table(("Path", *inputs), *rows)
    return exit_codes.CLEAN


if __name__ == "__main__":
    sys.exit(exit_codes.run_command("timings", main))
