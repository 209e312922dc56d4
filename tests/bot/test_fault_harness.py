"""The fault harness passes the bot and fails each mutant."""

import subprocess
import sys
from pathlib import Path

import pytest


def run_harness(arguments):
    command = [sys.executable, "-m", "scripts.faults", *arguments.split()]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_bot_passes_every_scenario_under_faults():
    result = run_harness("--pulls 20")
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith("\n20 pull requests, 0 lost, 0 doubled\n")
    assert all(name in result.stdout for name in ("receiver-killed", "write-then-502", "duplicate delivery"))


@pytest.mark.parametrize(
    ("mutant", "scenario", "faults", "expected_message", "expected_counts"),
    [
        ("double-comment", "deleted-fork", "", "review comments: expected 1, got 2", "0 lost, 1 doubled"),
        ("double-reply", "check-command", "", "replies: expected 1, got 2", "0 lost, 1 doubled"),
        ("no-retry", "deleted-fork", "422-abuse", "reviews: expected 1, got 0", "1 lost, 0 doubled"),
        ("stale-branch", "fix-merged", "", "fix branches: expected 0, got 1", "0 lost, 1 doubled"),
        ("stale-diff", "fix-force-push", "", "changes more than descriptions in ['secret.env'", "1 lost, 1 doubled"),
    ],
)
def test_mutant_fails(mutant, scenario, faults, expected_message, expected_counts):
    result = run_harness(f"--pulls 1 --workers 1 --mutant {mutant} --scenarios {scenario} --faults {faults}")
    assert result.returncode == 1, result.stdout + result.stderr
    assert expected_message in result.stdout
    assert expected_counts in result.stdout.splitlines()[-1]
