"""Show the review and the fix pull request that the bot posts to a fake GitHub. Run it as `make demo`."""

import argparse
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tcid.core.formatting import escape_unprintable
from tests.support.fake_github.openapi import Json
from tests.support.fake_github.processes import run_bot
from tests.support.fake_github.repository import Repository
from tests.support.fake_github.server import run_fake_github
from tests.support.fake_github.state import FakeGitHub, Pull

SAMPLE_DIRECTORY = Path(__file__).with_name("sample")
BASE_BRANCH, HEAD_BRANCH = "main", "change"


class DemoError(Exception):
    """An error that prevents the demo from showing a review."""


def commit_sample(repository: Repository) -> None:
    """Create the sample's two branches in `repository`. `head/` holds the files that the pull request changes."""
    for branch, directory in ((BASE_BRANCH, SAMPLE_DIRECTORY / "base"), (HEAD_BRANCH, SAMPLE_DIRECTORY / "head")):
        paths = (path for path in directory.rglob("*") if path.is_file())
        files = {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}
        repository.commit(branch, files, parent=BASE_BRANCH)


def import_branches(repository: Repository, directory: Path, base: str, head: str) -> None:
    """Create the two branches from the revisions `base` and `head` of the repository in `directory`, read-only."""

    def query_git(*arguments: str, error_message: str) -> str:
        process = subprocess.run(["git", "-C", directory, *arguments], capture_output=True, text=True)
        if process.returncode:
            raise DemoError(f"{error_message}\n{process.stderr}".strip())
        return process.stdout.removesuffix("\n")

    git_dir = query_git("rev-parse", "--git-common-dir", error_message=f"REPO: {directory} is not a git repository")
    repository.add_alternate((directory / git_dir).resolve())
    commits = []
    for setting, branch, revision in (("BASE", BASE_BRANCH, base), ("HEAD", HEAD_BRANCH, head)):
        missing_message = f"{setting}: {directory} has no commit {revision}"
        commits.append(
            query_git("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}", error_message=missing_message)
        )
        repository.git("update-ref", f"refs/heads/{branch}", commits[-1])
    if query_git("merge-base", *commits, error_message=f"{base} and {head} share no history") == commits[1]:
        raise DemoError(f"{head} has no commit that {base} lacks. Only committed changes are reviewed.")


def deliver_events(github: FakeGitHub, pull: Pull) -> None:
    """Run the bot until it has reviewed `pull`, and scanned the default branch after `pull` is pushed to it."""
    with run_bot(github, "serve", "--port", "0") as bot:

        def deliver_event(progress_message: str, event: str, payload: Json, log_verb: str) -> None:
            status = github.deliver_webhook(event, payload)
            print(f"{progress_message} The webhook answered {status}.")
            if status == 202:
                bot.wait_until(
                    lambda: re.search(f": (?:(?:not )?{log_verb}|failed permanently)", bot.log) or github.violations
                )
            if status != 202 or github.violations or "failed permanently" in bot.log:
                raise DemoError("\n".join(["The bot failed.", *github.violations, bot.log]))

        github.webhook_url = bot.wait_for_webhook_url()
        print("Started the bot: receiver, Redis and workers.")
        opened = f"Opened a pull request (changed files: {len(pull.compute_diff()[1])})."
        deliver_event(opened, "pull_request", github.build_pull_event(pull, "opened"), "reviewed")
        pull.repository.git("update-ref", f"refs/heads/{BASE_BRANCH}", pull.head_sha)
        deliver_event(
            "Pushed it to the default branch as it was.",
            *github.build_push_event(pull.repository, BASE_BRANCH),
            "scanned",
        )


def print_post(heading: str, markdown: str = "") -> None:
    """Print `heading`, then `markdown` without its marker, HTML tags and link targets."""
    text = re.sub(r"\[(line \d+|`.*?`)\]\(https://\S+?\)", r"\1", markdown)
    text = re.sub(r"(?m)^<!-- tcid.*|^<sub>|</sub>$", "", text).strip()
    lines = ["", heading, *(f"    {line}" for line in text.split("\n") if text)]
    print(*map(escape_unprintable, lines), sep="\n")


def run_demo(directory: Path, options: argparse.Namespace) -> None:
    """Open the pull request on a fake GitHub stored in `directory`, and print what the bot posts."""
    with run_fake_github(directory) as github:
        repository = github.create_repository("demo/project")
        if options.repo:
            import_branches(repository, Path(options.repo).expanduser(), options.base, options.head or "HEAD")
        else:
            commit_sample(repository)
        pull = github.open_pull(repository, BASE_BRANCH, HEAD_BRANCH)
        deliver_events(github, pull)
        fixes = [
            (fix, repository.git("diff", BASE_BRANCH, fix.head).decode(errors="replace"))
            for fix in github.list_app_pulls()
        ]
    for review in pull.reviews:
        print_post(f"Review by {review['user']['login']}", review["body"])
    for comment in pull.comments:
        print_post(f"{comment['path']}:{comment['line']}", comment["body"])
    if not pull.reviews:
        print_post("The bot posted no review.")
    (run,) = github.check_runs
    print_post(f"Check run ({run['conclusion']}): {run['output']['title']}", run["output"]["summary"])
    for fix, diff in fixes:
        print_post(f"Fix pull request #{fix.number}: {fix.title}", fix.body)
        print_post("Its diff", diff)
    if not fixes:
        print_post("The bot opened no fix pull request.")


def main() -> str | None:
    """Run the demo, and return the error to exit with, if any."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repo", help="a git repository, instead of the sample project")
    parser.add_argument("--base", help="the base revision of the pull request")
    parser.add_argument("--head", help="the head revision (default: the commit that is checked out)")
    options = parser.parse_args()
    if (options.repo or options.base or options.head) and not (options.repo and options.base):
        return "demo: name both a repository and a base: make demo REPO=PATH BASE=REF [HEAD=REF]"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory(prefix="tcid-demo-") as directory:
            run_demo(Path(directory), options)
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace")
        return f"demo: git cannot read these commits, as happens in a partial clone.\n{cause}"
    except (DemoError, ChildProcessError) as error:
        return f"demo: {error}"
    except KeyboardInterrupt:
        return "demo: interrupted"
    return None


if __name__ == "__main__":
    sys.exit(main())
