"""Real git work trees for tests."""

import subprocess

from .tools import MINIMAL_ENVIRONMENT


def run_git(directory, *arguments):
    """Run git in `directory` without the user's configuration, and return its standard output."""
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]
    environment = MINIMAL_ENVIRONMENT | {"GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *settings, "-C", directory, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()


def write_files(directory, files):
    for path, text in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(text.encode())


def commit_files(directory, files):
    """Write and commit `files` in `directory`, initializing a repository if necessary, and return the SHA."""
    write_files(directory, files)
    run_git(directory, "init")
    run_git(directory, "add", "--all")
    run_git(directory, "commit", "--message", "Change")
    return run_git(directory, "rev-parse", "HEAD")
