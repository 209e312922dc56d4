"""Run pull requests through real bot processes under injected faults, and count what GitHub received.

The seed fixes the scenarios and faults. Which call a fault hits also depends on the machine's timing.
"""

import argparse
import socket
import sys
import tempfile
from pathlib import Path

from scripts.fault_harness.driver import Driver
from scripts.fault_harness.expectations import find_mismatches
from scripts.fault_harness.injection import FAULTS_PER_THOUSAND
from scripts.fault_harness.mutants import MUTANTS, build_environment
from scripts.fault_harness.scenarios import SCENARIOS_PER_THOUSAND
from tests.support.fake_github.processes import run_bot
from tests.support.fake_github.server import run_fake_github

MAX_RECOVERY_SECONDS = 120


def parse_arguments() -> argparse.Namespace:
    """Return the command-line options."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pulls", type=int, default=2000, help="the number of pull requests")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", default="3", help="the number of review workers")
    for option, rates in (("--scenarios", SCENARIOS_PER_THOUSAND), ("--faults", FAULTS_PER_THOUSAND)):
        parser.add_argument(option, nargs="*", choices=rates, default=list(rates), help="default: all")
    parser.add_argument("--mutant", choices=MUTANTS, help="run a defective bot, which must fail")
    parser.add_argument("--log", type=Path, help="write the bot's log to this file")
    return parser.parse_args()


def main() -> int:
    """Run the harness, print the counts, and return 1 if anything was lost, doubled or invalid."""
    options = parse_arguments()
    with socket.create_server(("127.0.0.1", 0)) as listener:  # A fixed port, so that a restarted receiver keeps it.
        arguments = "serve", "--workers", options.workers, "--port", str(listener.getsockname()[1])
    with (
        tempfile.TemporaryDirectory(prefix="tcid-faults-") as directory,
        run_fake_github(Path(directory)) as github,
        run_bot(github, *arguments, **build_environment(options.mutant)) as bot,
    ):
        github.is_validating = False  # The tests validate every call; here that would dominate the run time.
        driver = Driver(github, bot, options.seed)
        driver.run(options.pulls, options.scenarios, options.faults)
        expectations = driver.expectations.values()
        mismatches = [mismatch for expected in expectations for mismatch in find_mismatches(github, expected)]
        problems = [mismatch.message for mismatch in mismatches] + github.violations
        problems += [entry["message"] for entry in bot.find_log_entries("internal error (")]
        if (recovery_seconds := driver.get_max_recovery_seconds()) > MAX_RECOVERY_SECONDS:
            problems.append(f"a killed worker's job did not run again within {MAX_RECOVERY_SECONDS} s")
        if options.log:
            options.log.write_text(bot.log)
    counts = driver.counts + driver.injector.counts
    counts["unreviewed, as the App was removed"] = sum(
        expected.pull.repository.name not in github.installed and len(expected.pull.reviews) < expected.comment_count
        for expected in expectations
    )
    print(*(f"{count:5} {name}" for name, count in sorted(counts.items()) if count), sep="\n")
    print(
        f"GitHub received {sum(len(pull.reviews) for pull in github.pulls.values())} reviews, "
        f"{len(github.check_runs)} check runs and {len(github.list_app_pulls())} fix pull requests."
    )
    print(f"A killed worker's job ran again within {recovery_seconds:.0f} s.", *problems, sep="\n")
    lost, doubled = (
        len({mismatch.pull_number for mismatch in mismatches if mismatch.kind == kind}) for kind in ("lost", "doubled")
    )
    other_count = len(problems) - len(mismatches)
    suffix = f", {other_count} other violations" if other_count else ""
    print(f"{len(expectations)} pull requests, {lost} lost, {doubled} doubled{suffix}")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
