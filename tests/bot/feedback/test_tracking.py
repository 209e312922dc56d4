"""What becomes of findings, and `tcid-bot feedback`."""

import json

import pytest

from tcid_bot.cli import main
from tcid_bot.storage.repository_store import load_all_records
from tcid_training.datasets.labels import PairLocation, read_labels
from tests.core.rules.test_style_rules import SHELF, TESTS
from tests.support.bot_driver import PARCEL, UNRELATED, WRONG, build_box_class, open_pull
from tests.support.fake_github.processes import run_bot
from tests.support.fake_github.state import HUMAN_USER

BOX = {"Box.java": build_box_class()}
SECOND = b"/** Returns the width of the box. */\n    public int getHeight() {\n        return height;\n    }"


def replace_second_comment(replacement):
    return {"Box.java": build_box_class().replace(SECOND, replacement)}


@pytest.fixture
def feedback(redis_url, monkeypatch, tmp_path, capsys):
    """Run the command with no App's credentials, and return its table and its labels as training reads them."""

    def run():
        monkeypatch.setenv("TCID_REDIS_URL", redis_url)
        capsys.readouterr()
        assert main(["feedback", "--export", str(tmp_path / "labels/feedback.jsonl")]) == 0
        labels = read_labels(tmp_path / "labels")
        return capsys.readouterr().out, {location: label.value for location, label in labels.items()}

    return run


@pytest.mark.parametrize(
    ("files", "outcome", "notice"),
    [
        ({"Box.java": build_box_class(right=True)}, "applied", "now reads as suggested"),
        ({"Box.java": None, "lib/Box.java": build_box_class(right=True)}, "applied", "now reads as suggested"),
        (
            replace_second_comment(SECOND.replace(b"the width of the box", b"its height")),
            "description-changed",
            "rewritten",
        ),
        (
            replace_second_comment(SECOND.replace(b"Height", b"OuterWidth").replace(b"height", b"width + 2")),
            "code-changed",
            "code has",
        ),
        (replace_second_comment(b""), "removed", "No longer applies"),
        (replace_second_comment(SECOND.replace(b"/**", b"/*") + b"\n"), "removed", "No longer applies"),
        (replace_second_comment(b"// tcid-ignore\n    " + SECOND), "silenced", "a comment in the source"),
        (replace_second_comment(SECOND.replace(b"return height", b"return this.height")), "open", None),
        ({"Box.java": None, "lib/Carton.java": build_box_class()}, "open", None),
    ],
)
def test_the_outcome_of_a_push_is_recorded_and_shown_on_the_comment_until_it_is_undone(driver, files, outcome, notice):
    pull = driver.review_pull(BOX)
    (comment,) = pull.comments
    original = comment["body"]
    driver.push_to_pull(pull, files)
    assert driver.list_outcomes() == [outcome]
    assert notice in comment["body"].removesuffix(original) if notice else comment["body"] == original
    driver.push_to_pull(pull, BOX, parent="main")
    assert (driver.list_outcomes(), [comment["body"] for comment in pull.comments]) == (["open"], [original])


def test_a_merge_that_outruns_the_review_is_still_recorded(driver):
    pull = driver.review_pull(BOX | {PARCEL: WRONG}, {".tcid.toml": b"[fixes]\non-push = false"})
    pull.repository.commit("topic", {"Box.java": build_box_class(right=True)})
    pull.synchronize()
    driver.close_pull(pull, merge=True)
    assert driver.list_outcomes() == ["applied", "unanswered"]


def test_only_the_thumbs_of_writers_count_and_one_down_keeps_a_fix_away(driver, github, redis):
    pull = driver.review_pull(BOX)
    outside_user = {"content": "+1", "user": {"login": "eve"}}
    github.reactions[pull.comments[0]["id"]] += [
        outside_user,
        {"content": "-1", "user": HUMAN_USER},
        {"content": "eyes", "user": HUMAN_USER},
    ]
    driver.close_pull(pull, merge=True)
    (stored,) = load_all_records(redis)
    assert (stored.record.thumbs_up, stored.record.thumbs_down, github.list_app_pulls()) == (0, 1, [])


def test_matters_of_taste_are_followed_up_but_are_no_contradictions_and_give_no_label(driver, github, feedback):
    settings = {".tcid.toml": b"[rules]\nvague-title = true\nnon-informative-comment = true\n"}
    pull = driver.review_pull({"Shelf.java": SHELF.encode(), "slug.test.js": TESTS.encode()}, settings)
    posted_text = "".join(comment["body"] for comment in pull.reviews + pull.comments)
    assert "could say more" in posted_text
    assert "```suggestion" in posted_text
    assert "contradict" not in posted_text
    assert "code is right" not in posted_text
    (repeating,) = (comment for comment in pull.comments if comment["line"] == 15)
    driver.post_comment(pull, "/tcid ignore", thread=pull.comments[-1])
    driver.push_to_pull(pull, {"Shelf.java": SHELF.replace("    // close the input stream\n", "").encode()})
    assert "No longer applies" in repeating["body"]
    assert {"ignored", "removed"} <= set(driver.list_outcomes())
    assert feedback()[1] == {}
    driver.close_pull(pull, merge=True)
    assert github.list_app_pulls() == []


def test_feedback_prints_acceptance_and_exports_labels_that_training_reads(driver, feedback):
    pull = driver.review_pull({**BOX, PARCEL: WRONG, "Crate.java": build_box_class("Crate")})
    first = pull.head_sha
    driver.post_comment(pull, "/tcid ignore", thread=pull.comments[2])
    driver.push_to_pull(pull, {"Box.java": build_box_class(right=True)})
    table, labels = feedback()
    rows = [line.split() for line in table.splitlines()]
    assert ["unknown-param", "1", "1", "0", "1", "0", "0%"] in rows
    assert ["all", "3", "1", "1", "0", "50%"] in rows
    assert labels == {
        PairLocation("acme/shop", first, "Box.java", 7, "summary"): "W",
        PairLocation("acme/shop", first, PARCEL, 4, "param"): "C",
    }


@pytest.mark.parametrize(
    ("private", "settings", "exported"),
    [(True, b"", 0), (True, b"export = true", 1), (False, b"export = false", 0), (False, b"record = false", 0)],
)
def test_export_needs_consent(driver, github, feedback, private, settings, exported):
    head = {**BOX, ".tcid.toml": b"[feedback]\nexport = true\n# Not the base's."}
    pull = open_pull(github, head, base={".tcid.toml": b"[feedback]\n" + settings})
    pull.repository.private = private
    driver.deliver_pull_event(pull)
    driver.push_to_pull(pull, {"Box.java": build_box_class(right=True)})
    assert len(feedback()[1]) == exported
    assert driver.list_outcomes() == ([] if b"record" in settings else ["applied"])


def test_a_repository_that_turns_private_or_withdraws_consent_takes_its_old_labels_along(driver, github, feedback):
    pull = driver.review_pull(BOX)
    driver.push_to_pull(pull, {"Box.java": build_box_class(right=True)})
    pull.repository.private = True
    driver.deliver_event("repository", github.build_repository_event(pull.repository, action="privatized"))
    assert feedback()[1] == {}
    driver.push_to_default_branch(pull.repository, {".tcid.toml": b"[feedback]\nexport = true"})
    assert len(feedback()[1]) == 1
    driver.push_to_default_branch(pull.repository, {".tcid.toml": None})
    assert feedback()[1] == {}


def test_consent_is_neither_assumed_nor_kept_through_broken_settings(driver, github, feedback):
    pull = open_pull(github, BOX)
    pull.repository.default_branch = "topic"
    driver.deliver_pull_event(pull)
    driver.push_to_pull(pull, {"Box.java": build_box_class(right=True)})
    assert feedback()[1] == {}
    pull.repository.default_branch = "main"
    driver.push_to_default_branch(pull.repository, UNRELATED)
    assert len(feedback()[1]) == 1
    driver.push_to_default_branch(pull.repository, {".tcid.toml": b"[feedback]\nexprot = false"})
    assert feedback()[1] == {}


@pytest.mark.parametrize("merge", [False, True])
def test_an_outsiders_answer_counts_beyond_their_pull_request_only_once_it_is_merged(driver, github, feedback, merge):
    repository, eve = driver.install_app(BOX), {"login": "eve", "type": "User"}
    fork = github.create_repository("eve/shop", installed=False)
    fork.git("fetch", str(repository.directory), "main:main")
    fork.commit("main", replace_second_comment(SECOND.replace(b"return height", b"return this.height")))
    driver.deliver_pull_event(pull := github.open_pull(repository, "main", "main", fork=fork, author=eve))
    driver.post_comment(pull, "/tcid ignore", eve, thread=pull.comments[0])
    closed = github.close_pull(pull, merge=merge)
    driver.push_to_default_branch(repository, UNRELATED)  # The push is handled first.
    driver.deliver_event(*closed)
    assert (github.list_app_pulls()[0].state, [*feedback()[1].values()]) == (
        ("closed", ["C"]) if merge else ("open", [])
    )


def dump_redis(redis):
    read = {b"hash": redis.hgetall, b"string": redis.get}
    return {key: repr(read[redis.type(key)](key)) for key in redis.keys("tcid:v1:installation:*")}


def test_no_source_is_stored_and_all_goes_with_its_repository_or_installation(driver, github, redis):
    pull = driver.review_pull({PARCEL: WRONG}, base=BOX)
    driver.post_comment(pull, "/tcid ignore", thread=pull.comments[0])
    driver.install_app(BOX, "acme/other")
    stored = " ".join(dump_redis(redis).values())
    assert PARCEL in stored
    assert not any(word in stored for word in ("width", "eight", "Grams", "reading"))

    removed = github.build_installation_event(action="removed", repositories_removed=[{"id": pull.repository.id}])
    driver.deliver_event("installation_repositories", removed)  # Late: it has been added again.
    assert len({stored_record.repository for stored_record in load_all_records(redis)}) == 2
    github.installed.pop("acme/shop")
    driver.deliver_event("installation_repositories", removed)
    assert {stored_record.repository for stored_record in load_all_records(redis)} == {"acme/other"}
    redis.set(late := f"tcid:v1:installation:77:repository:{pull.repository.id}:facts", "by a job that was running")
    driver.run_scheduled_jobs()
    assert not redis.exists(late)
    redis.set("tcid:v1:installation:771:writes:60", 1)
    github.suspended.add(77)  # No token is to be had any more.
    driver.deliver_event("installation", github.build_installation_event(action="deleted"))
    assert redis.keys("tcid:v1:installation:*") == [b"tcid:v1:installation:771:writes:60"]
    redis.set("tcid:v1:installation:77:written-by-a-job-that-was-running", 1)
    driver.run_scheduled_jobs()
    assert len(redis.keys("tcid:v1:installation:*")) == 1


def test_a_record_of_a_later_format_is_refused(driver, redis, redis_url, monkeypatch, capsys):
    driver.review_pull(BOX)
    (key,) = redis.keys("tcid:*:pull:*")
    redis.hset(key, "later", json.dumps({"version": 2}))
    monkeypatch.setenv("TCID_REDIS_URL", redis_url)
    assert main(["feedback"]) == 2
    assert "store format 1, not 2" in capsys.readouterr().err


def test_the_private_store_is_read_while_serve_runs_and_after_it_has_stopped(github, monkeypatch, capsys):
    monkeypatch.setenv("TCID_REDIS_URL", "")
    monkeypatch.setenv("TCID_DATA_DIR", str(github.directory / "data"))
    assert main(["feedback"]) == 2
    assert "Set TCID_DATA_DIR" in capsys.readouterr().err
    pull = open_pull(github, BOX, base=UNRELATED)
    with run_bot(github, "serve", "--port", "0") as bot:
        github.webhook_url = bot.wait_for_webhook_url()
        github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened"))
        bot.wait_until(lambda: "reviewed" in bot.log)
        assert main(["feedback"]) == 0
    assert main(["feedback"]) == 0
    assert capsys.readouterr().out.count("Outcomes: open 1.") == 2
