"""The Redis store and the backup that release 17fa763 wrote."""

import json
import os

import pytest

from tcid.judge.questions import build_question
from tcid.judge.session import run_judge
from tcid.judge.settings import read_judge_settings
from tcid_bot.cli import backup, feedback
from tcid_bot.github.types import RepositoryInfo
from tcid_bot.review.outcomes import FileDigests, FindingRecord
from tcid_bot.storage import metrics
from tcid_bot.storage.repository_store import RepositoryStore, load_all_records
from tcid_bot.storage.serialization import ScanState

from .fixtures import (
    FIXTURE_DIRECTORY,
    find_pair,
    load_redis_dump,
    read_json,
    read_json_lines,
    read_source,
    select_stored_keys,
)

INSTALLATION_ID, SHOP_ID, SITE_ID = 77, 1, 14
BOX_CORRECTION, FIELD_CORRECTION = "04ac1a24d0e7:f418fa943e200294669e", "bcf0906841fc:6072db81c08c1f494d48"


@pytest.fixture(autouse=True)
def load_store(redis):
    load_redis_dump(redis, "redis-store.json")


def open_store(redis, repository_id):
    return RepositoryStore(redis, INSTALLATION_ID, RepositoryInfo(repository_id, "acme/any", "", "main", False, False))


def get_key(repository_id, suffix):
    return f"tcid:v1:installation:{INSTALLATION_ID}:repository:{repository_id}:{suffix}"


def test_record_has_every_field(redis):
    assert open_store(redis, SITE_ID).load_records(2)["bcf0906841fc:882934dd0fe11e49ff74"] == FindingRecord(
        published_in="fix",
        commit="2359216ac220263b5244628cc691c99a52e0e1ec",
        path="web/Field.test.jsx",
        line=17,
        kind="test",
        rule="test-title",
        score=0.976,
        correction_key=FIELD_CORRECTION,
        digests=["dc6f1c4d8aca939204c8", "6ce32f7522224d9d7007", "8a15603ca1085d6b8118"],
        occurrence_counts=[2, 0],
        outcome="declined",
    )


@pytest.mark.parametrize(("repository_id", "pull_number"), [(SHOP_ID, 1), (SITE_ID, 2), (SITE_ID, 3)])
def test_records_are_rewritten_without_loss(redis, repository_id, pull_number):
    store, key = open_store(redis, repository_id), get_key(repository_id, f"pull:{pull_number}")
    expected = {field: json.loads(value) for field, value in redis.hgetall(key).items()}
    records = store.load_records(pull_number)
    redis.delete(key)
    store.save_records(pull_number, records)
    actual = {field: json.loads(value) for field, value in redis.hgetall(key).items()}
    assert select_stored_keys(actual, expected) == expected


def test_record_digests_match_the_unchanged_sources(redis):
    records = open_store(redis, SHOP_ID).load_records(1).values()
    versions = [FileDigests(record.path, read_source(record.path), comments=False) for record in records]
    assert list(map(FileDigests.determine_outcome, versions, records, strict=False)) == ["open"] * 7


def test_scan_state_has_every_field(redis):
    assert open_store(redis, SITE_ID).load_scan_state() == ScanState(
        settings_digest="fba80c9c51cdf2c8bb57",
        commit="916fa62e8425632ec077d81e8b2141e02ebdc10d",
        pending_paths=set(),
        safe_corrections={"src/Box.java": {BOX_CORRECTION: 0.989}, "web/Field.test.jsx": {FIELD_CORRECTION: 0.976}},
        rejected_count_at_update=2,
    )


def test_scan_state_is_rewritten_without_loss(redis):
    store, key = open_store(redis, SITE_ID), get_key(SITE_ID, "survey")
    expected = json.loads(redis.get(key))
    store.save_scan_state(store.load_scan_state())
    assert select_stored_keys(json.loads(redis.get(key)), expected) == expected


def test_rejected_corrections_are_read(redis):
    assert open_store(redis, SITE_ID).load_rejected_corrections() == {BOX_CORRECTION: 2, FIELD_CORRECTION: 2}
    assert open_store(redis, SHOP_ID).load_rejected_corrections() == {BOX_CORRECTION: 0}


def test_opt_in_and_cooldown_are_read(redis):
    assert open_store(redis, SITE_ID).is_opted_in()
    assert open_store(redis, SITE_ID).is_in_scan_cooldown()
    assert not open_store(redis, SHOP_ID).is_in_scan_cooldown()


def test_encrypted_judge_cache_answers_without_a_request(redis, proxied_judge):
    question = build_question(find_pair("src/Shelf.java", 2, "summary"), read_source("src/Shelf.java"))
    answers, _ = run_judge(
        {question: 0.0}, read_judge_settings(os.environ), open_store(redis, SHOP_ID).open_judge_cache(1)
    )
    assert answers[question].corrected_text == "Puts the smallest parcel on top."
    assert proxied_judge.request_bodies == []


def test_counters_are_exported(redis):
    expected_lines = (FIXTURE_DIRECTORY / "metrics.txt").read_text().splitlines()
    assert set(expected_lines) <= set(metrics.render_metrics(redis).decode().splitlines())


def test_feedback_export_has_the_same_labels(redis, tmp_path):
    feedback.report_feedback(redis, output_path := tmp_path / "labels.jsonl")
    assert list(map(json.loads, output_path.read_text().splitlines())) == read_json_lines("labels/feedback.jsonl")


def test_backup_restores_every_persistent_hash(redis):
    expected_records = list(load_all_records(redis))
    redis.flushall()
    backup.restore_backup(redis, FIXTURE_DIRECTORY / "backup.jsonl")
    for key, entry in read_json("redis-store.json").items():
        if key.startswith("tcid:v1:installation:") and (entry["type"], entry["ttl"]) == ("hash", -1):
            assert {field.decode(): value.decode() for field, value in redis.hgetall(key).items()} == entry["value"]
    assert len(expected_records) == 10
    assert sorted(map(repr, load_all_records(redis))) == sorted(map(repr, expected_records))


def test_new_backup_has_the_stored_format(redis, tmp_path):
    backup.write_backup(redis, output_path := tmp_path / "backup.jsonl")
    assert list(map(json.loads, output_path.read_text().splitlines())) == read_json_lines("backup.jsonl")
