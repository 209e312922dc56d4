"""Project settings, baselines, editor settings and the judge, and changes to each."""

import threading

import pytest

import tcid
from tests.support.git import run_git, write_files

from .client import TIMEOUT_SECONDS, Client
from .samples import MODEL_RULES_OFF, STALE_PARAM, STALE_TITLE


def test_changes_to_nested_settings_apply_without_a_notification(client, project):
    path = project / "legacy" / "Scale.java"
    assert client.open_document(path, STALE_PARAM)
    write_files(project, {"legacy/.tcid.toml": "[rules]\nunknown-param = false\n"})
    assert client.wait_for_diagnostics(path) == []
    assert client.open_document(project / "Scale.java", STALE_PARAM)
    (project / "legacy/.tcid.toml").unlink()
    assert client.wait_for_diagnostics(path)


@pytest.mark.parametrize("name", ["old/Scale.java", "vendor/Scale.java"])
def test_excluded_file_has_no_diagnostics(client, project, name):
    write_files(project, {".tcid.toml": 'ignore = ["old/"]'})
    assert client.open_document(project / name, STALE_PARAM) == []


@pytest.mark.parametrize("name", [".tcid.toml", ".tcid-baseline.jsonl"])
def test_invalid_project_file_is_an_error_until_it_is_corrected(client, project, name):
    write_files(project, {name: "not valid"})
    (error,) = client.open_document(path := project / "Scale.java", STALE_PARAM)
    assert error["severity"] == 1
    assert name in error["message"]
    assert client.list_actions(path, error["range"]) == []
    (project / name).unlink()
    assert [item["code"] for item in client.wait_for_diagnostics(path)] == ["unknown-param"]


def test_baseline_hides_old_findings_but_not_a_pasted_copy(client, project):
    write_files(project, {"Scale.java": STALE_PARAM})
    path = project / "Scale.java"
    assert client.open_document(path, STALE_PARAM)
    tcid.update_baseline(project)
    assert client.wait_for_diagnostics(path) == []
    (diagnostic,) = client.change_document(path, STALE_PARAM + STALE_PARAM.replace("Scale", "Copy"))
    assert diagnostic["range"]["start"]["line"] == 12
    client.settings[project] = {"baseline": False}
    client.notify("workspace/didChangeConfiguration", {"settings": None})
    assert len(client.wait_for_diagnostics(path)) == 2


def test_each_workspace_folder_has_its_own_settings(client, project, tmp_path):
    write_files(other := tmp_path / "other", {".tcid.toml": MODEL_RULES_OFF + "unknown-param = false\n"})
    run_git(other, "init")
    assert client.open_document(project / "Scale.java", STALE_PARAM)
    assert client.open_document(other / "Scale.java", STALE_PARAM) == []
    client.settings[other] = {"enable": ["unknown-param"]}
    event = {"added": [{"uri": other.as_uri(), "name": "other"}], "removed": []}
    client.notify("workspace/didChangeWorkspaceFolders", {"event": event})
    assert client.wait_for_diagnostics(other / "Scale.java")


def test_client_without_configuration_requests_pushes_settings(project):
    write_files(project, {".tcid.toml": MODEL_RULES_OFF + "unknown-param = false\n"})
    with Client(project, {}, initializationOptions={"tcid": {"enable": ["unknown-param"]}}) as client:
        path = project / "Scale.java"
        assert client.open_document(path, STALE_PARAM)
        client.notify("workspace/didChangeConfiguration", {"settings": {"tcid": {}}})
        assert client.wait_for_diagnostics(path) == []


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("on", "tcid must be an object"),
        ({"judge": "false"}, "tcid.judge must be true or false"),
        ({"jugde": True}, "did you mean 'judge'?"),
        ({"enable": ["vague"]}, "did you mean 'vague-title'?"),
        ({"model": "relative"}, "must be an absolute path"),
    ],
)
def test_invalid_editor_setting_is_an_error(client, project, settings, expected):
    client.settings[project] = settings
    (error,) = client.open_document(project / "Scale.java", STALE_PARAM)
    assert expected in error["message"]


def test_model_setting_selects_the_model_directory(client, project):
    client.settings[project] = {"model": str(project / "missing-model")}
    (error,) = client.open_document(project / "Scale.java", STALE_PARAM)
    assert "missing-model" in error["message"]


def test_judge_in_the_environment_is_not_queried_by_default(judge, project):
    with Client(project) as client:
        client.open_document(path := project / "field.test.js", STALE_TITLE)
        client.save_document(path)
        assert judge.request_bodies == []
        client.settings[project] = {"judge": True}
        client.change_document(path, STALE_TITLE.replace("onFocus", "onClick"))
        client.save_document(path)
        client.wait_for_notification("window/logMessage")
    assert judge.list_descriptions() == ["calls onClick"]


def test_judge_reads_saves_only_and_its_findings_survive_other_edits(judge_client, judge, project):
    judge.corrections["adds numbers"] = ("adds", "first", None)
    text = "it('adds numbers', () => {\n  expect(add(first, second)).toBe(3);\n});\n"
    judge_client.open_document(path := project / "sum.test.js", text)
    assert len(judge_client.wait_for_diagnostics(path)) == 1
    assert len(judge_client.change_document(path, text + text.replace("numbers", "values"))) == 1
    assert judge.list_descriptions() == ["adds numbers"]
    judge_client.wait_for_notification("window/logMessage")
    judge_client.save_document(path)
    judge_client.wait_for_notification("window/logMessage")
    assert judge.list_descriptions() == ["adds numbers", "adds values"]


def test_project_can_refuse_the_judge(judge_client, judge, project):
    write_files(project, {".tcid.toml": "[judge]\nenabled = false\n"})
    judge_client.open_document(project / "field.test.js", STALE_TITLE)
    judge_client.wait_for_notification("window/logMessage")
    assert judge.request_bodies == []


def test_slow_judge_blocks_neither_checks_nor_exit(judge_client, judge, project):
    is_queried, is_released = threading.Event(), threading.Event()

    def block_request(_):
        is_queried.set()
        is_released.wait()

    judge.override_response = block_request
    try:
        judge_client.open_document(project / "field.test.js", STALE_TITLE)
        assert is_queried.wait(TIMEOUT_SECONDS)
        assert judge_client.open_document(project / "Scale.java", STALE_PARAM)
        judge_client.request("shutdown")
        judge_client.notify("exit")
        assert judge_client.process.wait(TIMEOUT_SECONDS) == 0
    finally:
        is_released.set()


def test_enabled_judge_without_a_url_is_a_warning(client, project):
    client.settings[project] = {"judge": True}
    assert client.open_document(project / "Scale.java", STALE_PARAM)
    assert "TCID_JUDGE_URL" in client.wait_for_notification("window/showMessage")["message"]
