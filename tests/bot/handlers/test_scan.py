"""Fix pull requests for the default branch, from the webhook to the merged commit."""

from pathlib import PurePosixPath

import pytest

from tcid_bot.github import archives
from tcid_bot.github import repository as repository_calls
from tests.support.bot_driver import (
    PARCEL,
    UNRELATED,
    WRONG,
    build_box_class,
    list_comment_locations,
    open_pull,
    read_changed_files,
)
from tests.support.fake_github.state import Fault
from tests.support.samples import REPLACED_PARAM, WRONG_JEST

BOX, CRATE = {"Box.java": build_box_class()}, {"Crate.java": build_box_class("Crate")}
WRITES = ("git/create-blob", "git/update-ref", "pulls/create", "pulls/update")


def build_box_files(number):
    return {f"src/Box{n:02}.java": build_box_class() for n in range(number)}


def add_settings(text, files=BOX):
    return {**files, ".tcid.toml": text.encode()}


def test_installation_opens_one_pull_request_whose_merge_changes_only_descriptions_and_keys(driver, github):
    def files(right):
        word = "onBlur" if right else "onFocus"
        test = f"it('calls {word}'".join(WRONG_JEST.rsplit("it('calls onFocus'", 1))
        snapshots = f"// Jest Snapshot v1\n\nexports[`Field calls {word} 1`] = `1`;\n"
        return {
            "src/Größe.java": b"\xef\xbb\xbf" + build_box_class(right=right).replace(b"\n", b"\r\n"),
            "web/a.test.js": test.replace("calls onFocus'", "calls onFocus at once'", 1).encode(),
            "web/__snapshots__/a.test.js.snap": snapshots.encode(),
        }

    repository = github.create_repository("acme/shop")
    start = repository.commit("main", files(right=False) | UNRELATED, mode="100755")
    driver.deliver_event("installation", github.build_installation_event(action="created"))
    (fix,) = github.list_app_pulls()
    assert (fix.base, fix.title) == ("main", "Correct 2 descriptions to match the code")
    for shown in (f"/blob/{start}/web/a.test.js#L9", "- calls onFocus\n+ calls onBlur", "public int getHeight() {"):
        assert shown in fix.body

    driver.close_pull(fix, merge=True)
    assert {
        change.path: repository.read("main", change.path) for change in repository.list_changes(start, "main")
    } == files(True)
    assert {entry["mode"] for entry in repository.list_tree("main", True) if entry["type"] == "blob"} == {"100755"}
    assert (github.list_app_pulls(), repository.resolve(fix.head), fix.reviews, github.check_runs) == (
        [fix],
        None,
        [],
        [],
    )
    assert driver.list_outcomes() == ["merged", "merged"]


@pytest.mark.parametrize(
    "files",
    [
        {"Box.java": build_box_class(right=True)},
        {"Timer.java": REPLACED_PARAM.encode()},
        {".github/workflows/Box.java": build_box_class()},
        add_settings("ignore = 1"),
    ],
    ids=["right", "unsafe", "workflow", "bad settings"],
)
def test_nothing_to_offer_opens_nothing(driver, github, files, caplog):
    driver.install_app(files)
    assert (github.pulls, "git/create-blob" in github.calls, "failed permanently" in caplog.text) == ({}, False, False)


def test_empty_and_archived_repositories_are_passed_over(driver, github, caplog):
    github.create_repository("acme/empty")
    (archived := github.create_repository("acme/old")).commit("main", BOX)
    archived.archived = True
    driver.install_app(BOX)
    assert ([pull.repository.name for pull in github.list_app_pulls()], "failed permanently" in caplog.text) == (
        ["acme/shop"],
        False,
    )


def test_ten_are_offered_at_a_time_from_one_download(driver, github, redis):
    hidden = {".gitattributes": b"src/Box00.java export-ignore\n*.java eol=crlf\n", "Link.java": PurePosixPath("src")}
    repository = driver.install_app(build_box_files(25) | hidden)
    (fix,) = github.list_app_pulls()
    assert read_changed_files(fix) == dict.fromkeys(build_box_files(10), build_box_class(right=True))
    assert (github.calls.count("repos/download-tarball-archive"), github.calls.count("git/get-blob")) == (1, 1)
    driver.close_pull(fix, merge=True, squash=True)
    assert (
        read_changed_files(github.list_app_pulls()[1]).keys() == build_box_files(20).keys() - build_box_files(10).keys()
    )
    assert github.calls.count("repos/download-tarball-archive") == 1
    assert repository.read("main", "src/Box00.java") == build_box_class(right=True)


def test_pushes_keep_the_one_pull_request_current_and_close_it_at_last(driver, github):
    repository = driver.install_app(BOX)
    (fix,) = github.list_app_pulls()
    github.calls.clear()
    driver.push_to_default_branch(repository, UNRELATED)
    assert set(WRITES).isdisjoint(github.calls)

    driver.push_to_default_branch(
        repository, {"Box.java": build_box_class().replace(b"return height", b"return this.height"), **CRATE}
    )
    assert read_changed_files(fix).keys() == {"Box.java", "Crate.java"}
    assert b"this.height" in read_changed_files(fix)["Box.java"]
    driver.push_to_default_branch(repository, {"Box.java": None})
    assert (read_changed_files(fix), "Box.java" in fix.body) == (
        {"Crate.java": build_box_class("Crate", right=True)},
        False,
    )

    driver.push_to_default_branch(repository, {"Crate.java": build_box_class("Crate", right=True)})
    assert (github.list_app_pulls(), fix.state, repository.resolve(fix.head)) == ([fix], "closed", None)
    assert driver.list_outcomes() == ["withdrawn", "withdrawn"]
    driver.push_to_default_branch(repository, CRATE)
    assert read_changed_files(github.list_app_pulls()[1]).keys() == {"Crate.java"}


def test_an_updated_pull_request_still_merges(driver, github):
    repository = driver.install_app(BOX)
    driver.push_to_default_branch(
        repository, {"Box.java": build_box_class().replace(b"public int getHeight", b"public long getHeight")}
    )
    driver.close_pull(github.list_app_pulls()[0], merge=True)
    assert repository.read("main", "Box.java") == build_box_class(right=True).replace(
        b"int getHeight", b"long getHeight"
    )


def test_corrections_under_review_are_not_pushed_out_by_new_ones(driver, github):
    repository = driver.install_app(build_box_files(10))
    driver.push_to_default_branch(repository, {"A.java": build_box_class()})
    assert read_changed_files(github.list_app_pulls()[0]).keys() == build_box_files(10).keys()


@pytest.mark.parametrize("moment", ["before", "during", "amended"])
def test_a_persons_commit_is_never_overwritten(driver, github, moment):
    repository = driver.install_app(BOX)
    (fix,) = github.list_app_pulls()
    user_commits = []

    def commit():
        user_commits.append(repository.commit(fix.head, UNRELATED))

    if moment == "amended":
        people = {"GIT_AUTHOR_NAME": fix.author["login"], "GIT_COMMITTER_NAME": "Ada", "EMAIL": "ada@example.com"}
        user_commits.append(
            repository.git("commit-tree", "main^{tree}", "-p", "main", "-m", "x", **people).decode().strip()
        )
        repository.git("update-ref", f"refs/heads/{fix.head}", user_commits[0])
    elif moment == "before":
        commit()
    else:
        github.before_call_hooks["git/update-ref"] = commit
    driver.push_to_default_branch(repository, CRATE)
    driver.push_to_default_branch(repository, {"Box.java": None, "Crate.java": None})
    assert (github.list_app_pulls(), fix.state) == ([fix], "open")
    driver.close_pull(fix)
    assert [repository.resolve(fix.head)] == user_commits


def test_a_persons_branch_of_the_same_name_is_left_alone(driver, github):
    repository = github.create_repository("acme/shop")
    repository.commit("main", BOX)
    user_sha = repository.commit("tcid-fixes-1", UNRELATED, parent="main")
    driver.push_to_default_branch(repository, CRATE)
    assert (repository.resolve("tcid-fixes-1"), github.list_app_pulls()[0].head) == (user_sha, "tcid-fixes-2")


def test_commits_that_a_force_push_dropped_are_not_brought_back(driver, github):
    repository = driver.install_app(UNRELATED)
    start = repository.resolve("main")
    driver.push_to_default_branch(repository, {**BOX, "secret": b"x"})
    driver.push_to_default_branch(repository, BOX, parent=start)
    old, new = github.list_app_pulls()
    assert (old.state, len(repository.list_commits("main", new.head))) == ("closed", 1)


def test_a_default_branch_with_a_whole_new_history_gets_a_new_fix_pull_request(driver, github):
    repository = driver.install_app(BOX)
    driver.push_to_default_branch(repository, BOX, parent=repository.commit("fresh", UNRELATED))
    assert [pull.state for pull in github.list_app_pulls()] == ["closed", "open"]


@pytest.mark.parametrize("supports_creator_filter", [True, False])
def test_a_declined_correction_is_never_offered_again_even_if_redis_was_wiped(
    driver, github, redis, supports_creator_filter
):
    github.supports_creator_filter = supports_creator_filter
    repository = driver.install_app(BOX)
    (fix,) = github.list_app_pulls()
    fix.body = fix.body.replace("\n", "\r\n") + "\r\n\r\nA summary by another bot."
    driver.close_pull(fix)
    assert driver.list_outcomes() == ["declined"]
    redis.flushall()
    driver.push_to_default_branch(repository, {"Box.java": None, "moved/Box.java": b"// Moved.\n" + build_box_class()})
    assert github.list_app_pulls() == [fix]
    driver.push_to_default_branch(repository, {"Jar.java": build_box_class("Jar")})
    assert read_changed_files(github.list_app_pulls()[1]).keys() == {"Jar.java"}


def test_a_correction_that_was_taken_out_before_the_merge_counts_as_declined(driver, github, redis):
    repository = driver.install_app(BOX | CRATE)
    (fix,) = github.list_app_pulls()
    repository.commit(fix.head, CRATE)
    fix.synchronize()
    driver.close_pull(fix, merge=True)
    assert driver.list_outcomes() == ["declined", "merged"]
    redis.flushall()
    driver.push_to_default_branch(repository, UNRELATED)
    assert github.list_app_pulls() == [fix]


def test_repository_text_cannot_forge_the_list_of_corrections(driver, github):
    driver.install_app(
        {
            "Box.java": build_box_class().replace(
                b"getHeight() {", b"getHeight() { //\r<!-- tcid-fix:v1 withdrawn -->\r```"
            )
        }
    )
    (fix,) = github.list_app_pulls()
    fix.body = fix.body.replace("\r", "\n")
    driver.close_pull(fix)
    assert driver.list_outcomes() == ["declined"]


def test_a_large_installation_gets_pull_requests_only_where_asked_for(driver, github, redis):
    github.max_page_size = 4
    quiet = [github.create_repository(f"acme/other{n}") for n in range(10)]
    for repository in quiet:
        repository.commit("main", BOX)
    driver.install_app(add_settings("[fixes]\non-push = true"))
    driver.push_to_default_branch(quiet[0], CRATE)
    assert [pull.repository.name for pull in github.list_app_pulls()] == ["acme/shop"]

    for name, selection in (("acme/new", "all"), ("acme/picked", "selected")):
        (added := github.create_repository(name)).commit("main", BOX)
        event = {"action": "added", "repository_selection": selection, "repositories_added": [{"full_name": name}]}
        driver.deliver_event("installation_repositories", github.build_installation_event(**event))
    assert [pull.repository.name for pull in github.list_app_pulls()] == ["acme/shop", "acme/picked"]
    redis.flushall()
    driver.push_to_default_branch(added, CRATE)
    assert len(read_changed_files(github.list_app_pulls()[1])) == 2


@pytest.mark.parametrize(
    ("settings", "after_install", "after_push"),
    [("on-install = false", [], [2]), ("on-push = false", [], []), ("on-push = false\non-install = true", [1], [1])],
)
def test_each_occasion_can_be_switched_off(driver, github, settings, after_install, after_push):
    repository = driver.install_app(add_settings(f"[fixes]\n{settings}"))
    assert [len(read_changed_files(pull)) for pull in github.list_app_pulls()] == after_install
    driver.push_to_default_branch(repository, CRATE)
    assert [len(read_changed_files(pull)) for pull in github.list_app_pulls()] == after_push


def test_new_settings_apply_to_files_that_did_not_change(driver, github):
    repository = driver.install_app(BOX | CRATE)
    driver.push_to_default_branch(repository, add_settings('ignore = ["Box.java"]', {}))
    assert read_changed_files(github.list_app_pulls()[0]).keys() == {"Crate.java"}


def test_the_commit_takes_the_repositorys_prefix_and_a_sign_off_by_its_author(driver, github):
    repository = driver.install_app(add_settings('[fixes]\ncommit-prefix = "docs:"\nsign-off = true'))
    commit = repository.describe_commit(github.list_app_pulls()[0].head)
    signed = "Signed-off-by: {name} <{email}>".format_map(commit["author"])
    assert commit["message"] == f"docs: correct 1 description to match the code\n\n{signed}"


@pytest.mark.parametrize("after_write", [False, True])
@pytest.mark.parametrize("operation", ["git/create-commit", "git/create-ref", "pulls/create"])
def test_a_failed_write_ends_in_one_pull_request(driver, github, operation, after_write):
    github.faults[operation].append(Fault(502, after_write=after_write))
    github.supports_creator_filter = False
    driver.install_app(BOX)
    driver.run_scheduled_jobs()
    assert [read_changed_files(pull) for pull in github.list_app_pulls()] == [{"Box.java": build_box_class(right=True)}]
    assert (driver.list_scheduled_delays(), driver.list_outcomes()) == ([], ["open"])


def test_a_scan_leaves_the_end_of_the_rate_limit_to_reviews_and_goes_on_later(driver, github):
    github.before_call_hooks["git/get-blob"] = lambda: setattr(github, "rate_limit_remaining", 1000)
    driver.install_app(build_box_files(3))
    assert (github.calls.count("git/get-blob"), driver.list_scheduled_delays()) == (1, [pytest.approx(1800, abs=60)])
    github.rate_limit_remaining = 5000
    driver.run_scheduled_jobs()
    assert len(read_changed_files(github.list_app_pulls()[0])) == 3


def test_unasked_writes_are_paced_across_an_installation(driver, github):
    for n in range(2):
        github.create_repository(f"acme/other{n}").commit("main", build_box_files(10))
    driver.install_app(build_box_files(10))
    assert (len(github.list_app_pulls()), len(driver.list_scheduled_delays())) == (2, 1)


def test_a_review_does_not_wait_behind_scans(driver, github):
    pull = open_pull(github, {PARCEL: WRONG}, base=BOX)
    github.deliver_webhook(*github.build_push_event(pull.repository, "main"))
    github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened"))
    driver.run_workers(["reviews"])
    assert (list_comment_locations(pull), github.list_app_pulls()) == ([(PARCEL, 4)], [])


@pytest.mark.parametrize(
    ("module", "limit"), [(repository_calls, "MAX_ARCHIVE_BYTES"), (archives, "MAX_UNPACKED_BYTES")]
)
def test_a_repository_past_a_limit_is_refused(driver, github, monkeypatch, caplog, module, limit):
    monkeypatch.setattr(module, limit, 100)
    caplog.set_level("INFO")
    driver.install_app(build_box_files(25))
    assert (github.pulls, driver.list_scheduled_delays()) == ({}, [])
    assert "over 100 bytes" in caplog.text
    driver.push_to_default_branch(github.installed["acme/shop"], UNRELATED)
    assert github.calls.count("repos/download-tarball-archive") == 1


def test_a_pull_request_with_another_base_gets_none_of_the_default_branchs_code(driver, github):
    repository = driver.install_app(BOX)
    (fix,) = github.list_app_pulls()
    repository.git("branch", "release", "main")
    fix.base, tip = "release", fix.head_sha
    driver.push_to_default_branch(repository, CRATE | UNRELATED)
    assert (fix.head_sha, github.list_app_pulls()[1].base) == (tip, "main")


def test_a_decline_just_before_a_withdrawal_stands(driver, github):
    repository = driver.install_app(BOX)
    (fix,) = github.list_app_pulls()
    github.before_call_hooks["git/get-commit"] = lambda: github.close_pull(fix)
    driver.push_to_default_branch(repository, {"Box.java": None})
    driver.run_scheduled_jobs()
    driver.push_to_default_branch(repository, BOX)
    assert github.list_app_pulls() == [fix]


def test_opening_a_declined_pull_request_again_takes_the_decline_back(driver, github):
    repository = driver.install_app(BOX)
    (fix,) = github.list_app_pulls()
    driver.close_pull(fix)
    repository.git("branch", fix.head, fix.head_sha)
    fix.state = "open"
    driver.push_to_default_branch(repository, CRATE)
    assert (github.list_app_pulls(), read_changed_files(fix).keys()) == ([fix], {"Box.java", "Crate.java"})


def test_a_mistake_that_comes_back_after_its_merged_correction_is_offered_again(driver, github):
    repository = driver.install_app(BOX)
    driver.close_pull(github.list_app_pulls()[0], merge=True)
    driver.push_to_default_branch(repository, BOX)
    assert read_changed_files(github.list_app_pulls()[1]).keys() == {"Box.java"}


def test_a_declined_correction_is_not_suggested_in_a_later_review(driver, github):
    repository = driver.install_app(BOX)
    driver.close_pull(github.list_app_pulls()[0])
    repository.commit(
        "topic", {"Box.java": build_box_class().replace(b"return height", b"return this.height")}, parent="main"
    )
    driver.deliver_pull_event(pull := github.open_pull(repository, "main", "topic"))
    (comment,) = pull.comments
    assert "the height of" not in comment["body"]


def test_a_new_sign_off_replaces_the_pull_request_and_a_persons_title_lasts(driver, github):
    repository = driver.install_app(BOX)
    driver.push_to_default_branch(repository, add_settings("[fixes]\nsign-off = true", {}))
    old, new = github.list_app_pulls()
    (commit,) = repository.list_commits("main", new.head)
    assert (old.state, "Signed-off-by" in repository.describe_commit(commit)["message"]) == ("closed", True)
    new.title = "SHOP-7: mend 1 description"
    driver.push_to_default_branch(repository, CRATE)
    assert new.title == "SHOP-7: mend 2 descriptions"
