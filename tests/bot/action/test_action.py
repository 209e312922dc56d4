"""The Action's entry point, run as a runner would against the fake GitHub."""

import os
import subprocess
import sys

import pytest

from tcid_bot.action import main
from tcid_bot.github import archives
from tcid_bot.github import repository as repository_calls
from tests.support.bot_driver import (
    PARCEL,
    RIGHT,
    UNRELATED,
    WRONG,
    add_baseline,
    build_class,
    build_method,
    list_comment_locations,
    open_pull,
    parse_suggestion,
)
from tests.support.fake_github.runner import Step, build_step_environment
from tests.support.fake_github.state import HUMAN_USER, WORKFLOW_USER, Fault
from tests.support.git import commit_files
from tests.support.samples import JUDGE_ONLY_CORRECTION, JUDGE_ONLY_JAVA, JUDGE_ONLY_TEXT

READS = {"contents": "read", "pull_requests": "read"}
WRITES = READS | {"pull_requests": "write"}
STRICT = {"fail_on_findings": "true"}
OTHER = "src/Other.java"
NO_COMMIT = "0" * 40


@pytest.fixture(autouse=True)
def runner_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(main, "BACKOFF_SECONDS", (0, 0))


@pytest.fixture
def run(github, capsys):
    def run(event, payload, commit="unused", permissions=WRITES, user=WORKFLOW_USER, **inputs):
        inputs = {"token": github.create_token(user, **permissions)} | inputs
        environment = {name: value for name, value in os.environ.items() if name.startswith("TCID_JUDGE_")}
        environment |= build_step_environment(github, event, payload, commit)
        environment |= {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        return Step(environment, main.main(environment), capsys.readouterr().out)

    return run


@pytest.fixture
def check(github, run):
    return lambda pull, event="pull_request", **fields: run(event, github.build_pull_event(pull, "opened"), **fields)


def build_push(github, repository, branch, before, **fields):
    payload = github.build_repository_event(repository, ref=f"refs/heads/{branch}", before=before, **fields)
    return "push", payload, repository.resolve(branch)


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_it_reviews_annotates_and_passes(github, check, event):
    step = check(pull := open_pull(github, {PARCEL: WRONG}), event)
    assert (step.exit_code, step.annotation_locations, step.outputs) == (0, [(PARCEL, 4)], {"findings": "1"})
    assert list_comment_locations(pull) == [(PARCEL, 4)]
    assert "@param newGrams" in parse_suggestion(pull.comments[0])
    assert step.summary.startswith("## tcid: 1 finding\n\nPosted a review of 1 new finding.")
    assert f"/blob/{pull.head_sha}/{PARCEL}#L4" in step.summary
    assert github.check_runs == []


def test_its_comments_are_the_bots_without_the_commands(github, driver, check):
    base, head = (
        {PARCEL: build_class(build_method(documented="old", parameter="old", gap=9))},
        build_class(build_method(documented="old", gap=9)),
    )
    pull = driver.review_pull({PARCEL: head, OTHER: WRONG}, base)
    bots, pull.comments, pull.reviews = pull.comments, [], []
    check(pull)
    assert len(bots) == len(pull.comments) == 2
    assert "/tcid fix" in bots[1]["body"]
    for theirs, ours in zip(bots, pull.comments, strict=True):
        kept = [part for part in theirs["body"].split("\n\n") if not part.startswith("Reply `/tcid fix`")]
        assert ours["body"] == "\n\n".join(kept).replace(" Reply `/tcid ignore` if this is wrong.", "")
        assert "/tcid" not in ours["body"]


@pytest.mark.parametrize("user", [WORKFLOW_USER, {"login": "helper[bot]", "type": "Bot"}, HUMAN_USER])
def test_no_token_posts_a_finding_twice(github, check, user):
    check(pull := open_pull(github, {PARCEL: WRONG}), user=user)
    pull.repository.commit("topic", {OTHER: WRONG})
    pull.synchronize()
    check(pull, user=user)
    again = check(pull, user=user)
    assert list_comment_locations(pull) == [(PARCEL, 4), (OTHER, 4)]
    assert len(again.annotation_locations) == 2
    assert "nothing new" in again.summary


def test_a_persons_marker_hides_nothing_and_a_bots_hides_only_the_comment(github, check):
    check(pull := open_pull(github, {PARCEL: WRONG}))
    for post in pull.reviews + pull.comments:
        post["user"] = HUMAN_USER
    check(pull)
    assert len(pull.comments) == 2
    pull.comments[1]["body"] = f"<!-- tcid-status:v1 ignored -->\nIgnored.\n\n{pull.comments[1]['body']}"
    step = check(pull, **STRICT)
    assert (step.exit_code, step.annotation_locations, len(pull.comments)) == (1, [(PARCEL, 4)], 2)


def test_a_fork_with_a_read_only_token_gets_annotations(github, check):
    repository, fork = github.create_repository("acme/shop"), github.create_repository("eve/shop", installed=False)
    repository.commit("main", UNRELATED)
    fork.git("fetch", "--quiet", str(repository.directory), "main:main")
    fork.commit("topic", {PARCEL: WRONG}, parent="main")
    step = check(pull := github.open_pull(repository, "main", "topic", fork=fork), permissions=READS)
    assert (step.exit_code, step.annotation_locations, pull.reviews) == (0, [(PARCEL, 4)], [])
    assert "the token cannot write. That is usual for a fork." in step.summary
    assert github.calls.count("pulls/create-review") == 1


@pytest.mark.parametrize(
    ("options", "inputs", "issue_comment"),
    [
        ({"draft": True}, {}, "No review was posted: the pull request is a draft."),
        ({"author": {"login": "dependabot[bot]", "type": "Bot"}}, {}, "opened by a bot"),
        ({}, {"review": "False"}, "## tcid: 1 finding\n\nChecked"),
        ({}, {"permissions": READS}, "Give the job `pull-requests: write`"),
    ],
)
def test_annotations_come_without_a_review(github, check, options, inputs, issue_comment):
    step = check(pull := open_pull(github, {PARCEL: WRONG}, **options), **inputs)
    assert (step.exit_code, step.annotation_locations, pull.reviews) == (0, [(PARCEL, 4)], [])
    assert issue_comment in step.summary


def test_settings_come_from_the_base_branch(github, check):
    head = {PARCEL: WRONG, OTHER: WRONG, "old/A.java": WRONG, ".tcid.toml": b'ignore = ["src/"]\n'}
    step = check(pull := open_pull(github, head, {".tcid.toml": b'max-comments = 1\nignore = ["old/"]\n'}))
    assert (step.annotation_locations, list_comment_locations(pull)) == ([(OTHER, 4), (PARCEL, 4)], [(OTHER, 4)])
    assert "left out 1 more finding; see the job's summary." in pull.reviews[0]["body"]


def test_the_base_branchs_baseline_lets_a_strict_step_pass(github, check, tmp_path):
    base = add_baseline(tmp_path / "base", {PARCEL: WRONG})
    step = check(open_pull(github, {PARCEL: WRONG.replace(b"weighStep", b"record")}, base), **STRICT)
    assert (step.exit_code, step.annotation_locations) == (0, [])
    assert "The baseline hides 1 finding." in step.summary


@pytest.mark.parametrize(("source", "code"), [(WRONG, 1), (RIGHT, 0)])
def test_findings_fail_the_step_on_request(github, check, source, code):
    step = check(open_pull(github, {PARCEL: source}), **STRICT)
    assert (step.exit_code, step.outputs, "::error" in step.log) == (code, {"findings": str(code)}, bool(code))


def test_a_partial_check_does_not_pass_a_strict_step(github, check):
    github.max_files = 1
    pull = open_pull(github, {"a.txt": b"a\n", PARCEL: WRONG})
    assert (check(pull).exit_code, (step := check(pull, **STRICT)).exit_code) == (0, 2)
    assert "partial" in step.summary


@pytest.mark.parametrize(
    ("base", "options", "cause"),
    [
        ({".tcid.toml": b'"x\\n::add-mask::y" = 1\n'}, {}, ".tcid.toml: unknown setting"),
        ({}, {"permissions": {"pull_requests": "write"}}, "The token needs `contents: read`"),
        ({}, {"token": "ghs_expired"}, "GitHub returned HTTP 401"),
    ],
)
def test_a_check_that_cannot_be_made_fails_only_a_strict_step(github, check, base, options, cause):
    pull = open_pull(github, {PARCEL: WRONG}, base)
    for inputs, code, level in (({}, 0, "warning"), (STRICT, 2, "error")):
        step = check(pull, **options, **inputs)
        (line,) = step.log.splitlines()
        assert (step.exit_code, step.outputs) == (code, {})
        assert line.startswith(f"::{level} title=tcid::Not checked: ")
        assert cause in step.summary


@pytest.mark.parametrize(
    ("inputs", "cause"), [({"fail_on_findings": "ture"}, "did you mean 'true'?"), ({"token": ""}, "`token` is empty")]
)
def test_a_bad_input_always_fails(github, check, inputs, cause):
    step = check(open_pull(github, UNRELATED), **inputs)
    assert (step.exit_code, github.calls) == (2, [])
    assert cause in step.log


def test_passing_faults_are_tried_again_without_a_second_review(github, check):
    github.faults["git/get-blob"] += [Fault(502), Fault(403, "Slow down", (("Retry-After", "0"),))]
    github.faults["pulls/create-review"].append(Fault(502, after_write=True))
    step = check(pull := open_pull(github, {PARCEL: WRONG}))
    assert (step.annotation_locations, len(pull.reviews)) == ([(PARCEL, 4)], 1)


def test_a_long_rate_limit_costs_the_review_but_not_the_annotations(github, check):
    github.faults["pulls/create-review"].append(Fault(403, "Slow down", (("Retry-After", "900"),)))
    step = check(open_pull(github, {PARCEL: WRONG}))
    assert (step.exit_code, step.annotation_locations) == (0, [(PARCEL, 4)])
    assert "No review was posted: GitHub returned HTTP 403: Slow down." in step.summary


@pytest.mark.parametrize("before", ["pulls/get", "pulls/list-files", "pulls/list-reviews"])
def test_a_replaced_head_is_still_checked_but_not_reviewed(github, check, before):
    pull = open_pull(github, {PARCEL: WRONG})
    github.before_call_hooks[before] = lambda: (pull.repository.commit("topic", {PARCEL: None}), pull.synchronize())
    step = check(pull, **STRICT)
    assert (step.exit_code, step.annotation_locations, pull.reviews) == (1, [(PARCEL, 4)], [])


@pytest.mark.parametrize("attributes", [b"", b"*.java eol=crlf\n", b"*.java export-ignore\n"])
def test_many_files_are_read_from_archives_where_those_hold_them(github, check, attributes):
    names = [f"src/P{number}.java" for number in range(archives.MAX_BLOB_REQUESTS + 1)]
    base = dict.fromkeys(names, WRONG) | {names[0]: RIGHT, ".gitattributes": attributes}
    pull = open_pull(github, dict.fromkeys(names, WRONG + b"// Changed.\n"), base)
    assert check(pull, review="false").annotation_locations == [(names[0], 4)]
    assert ("git/get-blob" in github.calls) == (b"export-ignore" in attributes)


def test_the_workflows_judge_reads_a_private_repository(github, check, judge):
    judge.corrections[JUDGE_ONLY_TEXT] = JUDGE_ONLY_CORRECTION
    pull = open_pull(github, {"Shelf.java": JUDGE_ONLY_JAVA.encode()})
    pull.repository.private = True
    assert check(pull).annotation_locations == [("Shelf.java", 2)]


def test_other_events_check_what_they_change(github, run):
    repository = github.create_repository("acme/shop")
    first = repository.commit("main", {"Old.java": WRONG})
    dropped = repository.commit("topic", {"Dropped.java": RIGHT}, parent="main")
    second = repository.commit("main", {PARCEL: WRONG})
    topic = repository.commit("topic", {OTHER: WRONG, "Old.java": None, "Moved.java": WRONG}, parent="main")
    repository.commit("orphan", {"Lone.java": WRONG})
    plain, group = github.build_repository_event(repository), {"base_sha": second, "head_sha": topic}
    for event, paths in (
        (build_push(github, repository, "main", first), [PARCEL]),
        (build_push(github, repository, "main", NO_COMMIT), ["Old.java", PARCEL]),
        (build_push(github, repository, "topic", NO_COMMIT), [OTHER]),
        (build_push(github, repository, "topic", dropped, forced=True), [OTHER]),
        (build_push(github, repository, "orphan", NO_COMMIT), ["Lone.java"]),
        (build_push(github, repository, "main", first, deleted=True), []),
        (("push", plain | {"ref": "refs/tags/v1", "before": NO_COMMIT}, second), []),
        (("merge_group", plain | {"merge_group": group}, topic), [OTHER]),
        (("schedule", plain, second), ["Old.java", PARCEL]),
        (("workflow_dispatch", plain, first), ["Old.java"]),
        (("issue_comment", plain, second), []),
    ):
        step = run(*event, permissions={"contents": "read"}, **STRICT)
        assert (step.exit_code, [path for path, _ in step.annotation_locations]) == (int(bool(paths)), paths), event
        assert step.outputs == {"findings": str(len(paths))}


def test_a_push_is_checked_past_the_end_of_githubs_list(github, run, monkeypatch):
    monkeypatch.setattr(repository_calls, "MAX_COMPARED_FILES", 1)
    github.max_compared_files, repository, stale = (
        1,
        github.create_repository("acme/shop"),
        build_class(build_method("carry")),
    )
    before = repository.commit("main", {"old/A.java": stale, OTHER: WRONG})
    files = {"a.txt": b"a\n", "old/A.java": None, "z/A.java": stale, OTHER: WRONG + b"\n", PARCEL: WRONG + b"\n\n"}
    repository.commit("main", files)
    assert run(*build_push(github, repository, "main", before)).annotation_locations == [(PARCEL, 4)]


def test_the_module_runs_without_the_servers_packages_and_inside_another_work_tree(github, tmp_path):
    pull = open_pull(github, {"src/Größe.java": WRONG})
    commit_files(tmp_path / "home", {"temp/file": ""})
    environment = build_step_environment(github, "pull_request", github.build_pull_event(pull, "opened"), "unused")
    environment |= {"INPUT_TOKEN": github.create_token(**WRITES)}
    absent = ["redis", "rq", "flask", "gunicorn", "dotenv", "yaml", "prometheus_client"]
    script = f"import runpy, sys; sys.modules |= dict.fromkeys({absent}); runpy.run_module('tcid_bot.action')"
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "home/temp", env=os.environ | environment, capture_output=True
    )
    assert (process.returncode, process.stderr) == (0, b"")
    assert (
        Step(environment, 0, process.stdout.decode()).annotation_locations
        == list_comment_locations(pull)
        == [("src/Größe.java", 4)]
    )


def test_a_draft_is_reviewed_when_it_is_marked_ready(github, run, check):
    check(pull := open_pull(github, {PARCEL: WRONG}, draft=True))
    assert pull.reviews == []
    pull.draft = False
    run("pull_request", github.build_pull_event(pull, "ready_for_review"))
    assert list_comment_locations(pull) == [(PARCEL, 4)]


def test_a_judge_that_reads_nothing_fails_only_a_strict_step(github, check, judge):
    judge.override_response = lambda _: ({"error": {"message": "bad request"}}, 400)
    pull = open_pull(github, {PARCEL: RIGHT})
    assert check(pull).exit_code == 0
    assert check(pull, **STRICT).exit_code == 2


def test_nested_refusal_keeps_code_from_the_judge(github, check, judge):
    head_files = {"open/Shelf.java": JUDGE_ONLY_JAVA.encode(), "secret/Parcel.java": WRONG}
    step = check(open_pull(github, head_files, {"secret/.tcid.toml": b"[judge]\nenabled = false"}))
    assert judge.list_descriptions() == [JUDGE_ONLY_TEXT]
    assert ("secret/Parcel.java", 4) in step.annotation_locations
