"""Diagnostics on open, change and save, and the server's life cycle."""

import subprocess
import sys

import pytest

import tcid

from .client import TIMEOUT_SECONDS, Client, apply_text_edits, build_action_params, convert_range
from .samples import CORRECT_PARAM, STALE_PARAM, STALE_TITLE, VOID_RETURN

NON_ASCII = "/* \u2028 \f */ class S { /* é 😀 */ /** @param weight the 😀 reading */ void f(int mass) {} }"
FIRST_LINE = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}


def test_diagnostics_follow_an_unsaved_buffer(client, project):
    path = project / "new directory é" / "Scale.java"
    (diagnostic,) = client.open_document(path, STALE_PARAM)
    assert (diagnostic["code"], diagnostic["source"], diagnostic["severity"]) == ("unknown-param", "tcid", 2)
    assert STALE_PARAM[convert_range(STALE_PARAM, diagnostic["range"])] == "weight"
    evidence = diagnostic["relatedInformation"][0]["location"]
    assert evidence["uri"] == path.as_uri()
    assert "mass" in STALE_PARAM[convert_range(STALE_PARAM, evidence["range"])]
    assert client.change_document(path, CORRECT_PARAM) == []
    assert client.change_document(path, STALE_PARAM) == client.save_document(path) == [diagnostic]
    assert client.close_document(path) == []


@pytest.mark.parametrize(("name", "text"), [("Scale.java", VOID_RETURN), ("field.test.js", STALE_TITLE)])
def test_half_typed_code_has_the_findings_of_tcid_check(client, project, name, text):
    client.open_document(path := project / name, "")
    for length in [*range(1, len(text), 7), len(text)]:
        diagnostics = client.change_document(path, text[:length])
        findings = tcid.check(path, source=text[:length].encode()).findings
        expected = [(finding.rule, finding.message, finding.claim.line - 1) for finding in findings]
        assert [(item["code"], item["message"], item["range"]["start"]["line"]) for item in diagnostics] == expected


def test_half_typed_method_keeps_the_findings_of_others(client, project):
    text = STALE_PARAM.replace("{}\n", "{}\n    void reset(int\n")
    assert [item["code"] for item in client.open_document(project / "Scale.java", text)] == ["unknown-param"]


@pytest.mark.parametrize(
    "text",
    [
        NON_ASCII,
        NON_ASCII.replace("é", "\ud83d"),
        "\ufeff" + NON_ASCII,
        STALE_PARAM.replace("\n", "\r\n"),
        STALE_PARAM.replace("\n", "\r"),
        STALE_PARAM.replace("{\n", "{\r", 1),
    ],
    ids=["astral", "lone-surrogate", "bom", "crlf", "cr", "stray-cr"],
)
def test_ranges_and_edits_count_utf16_units(client, project, text):
    (diagnostic,) = client.open_document(path := project / "Scale.java", text)
    assert text[convert_range(text, diagnostic["range"])] == "weight"
    assert client.apply_action(client.list_actions(path, diagnostic["range"])[0], path) == text.replace(
        "weight", "mass"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-32"])
def test_minimal_client_gets_its_position_encoding_and_unversioned_edits(project, encoding):
    with Client(project, {"general": {"positionEncodings": [encoding]}}) as client:
        assert client.capabilities["positionEncoding"] == encoding
        (diagnostic,) = client.open_document(path := project / "Scale.java", NON_ASCII)
        assert NON_ASCII[convert_range(NON_ASCII, diagnostic["range"], encoding)] == "weight"
        edits = client.list_actions(path, diagnostic["range"])[0]["edit"]["changes"][path.as_uri()]
        assert apply_text_edits(NON_ASCII, edits, encoding) == NON_ASCII.replace("weight", "mass")


def test_oversized_buffer_is_logged_as_skipped(client, project):
    path = project / "Scale.java"
    assert client.open_document(path, STALE_PARAM + " " * 2_000_000) == []
    message = client.wait_for_message(lambda message: str(path) in message.get("params", {}).get("message", ""))
    assert "larger than the limit" in message["params"]["message"]


def test_edits_during_a_check_are_coalesced_and_a_request_can_be_cancelled(client, project):
    # The check waits for the settings, which the client sends only once it reads messages again.
    client.send_open(path := project / "Scale.java", CORRECT_PARAM)
    for text in [CORRECT_PARAM] * 20 + [STALE_PARAM]:
        client.send_change(path, text)
    request_id = client.send_request("textDocument/codeAction", build_action_params(path, FIRST_LINE))
    client.notify("$/cancelRequest", {"id": request_id})
    assert client.wait_for_response(request_id)["error"]["code"] == -32800
    first = client.wait_for_message(lambda message: message.get("params", {}).get("uri") == path.as_uri())["params"]
    assert (first["version"], len(first["diagnostics"])) == (22, 1)


def test_document_without_a_file_uri_has_no_actions(client):
    document = {"uri": "untitled:Scale.java", "languageId": "java", "version": 1, "text": STALE_PARAM}
    client.notify("textDocument/didOpen", {"textDocument": document})
    params = {"textDocument": {"uri": document["uri"]}, "range": FIRST_LINE, "context": {"diagnostics": []}}
    assert client.request("textDocument/codeAction", params) == []


@pytest.mark.parametrize(("is_shut_down", "exit_code"), [(True, 0), (False, 1)])
def test_exit_code_tells_whether_shutdown_was_requested(project, is_shut_down, exit_code):
    with Client(project) as client:
        if is_shut_down:
            client.request("shutdown")
        client.notify("exit")
        assert client.process.wait(TIMEOUT_SECONDS) == exit_code


def test_check_does_not_import_the_server(project):
    (project / "Scale.java").write_text(STALE_PARAM)
    script = "import sys; from tcid.cli import main; assert main(['check']) == 1; print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", script], cwd=project, capture_output=True, text=True, check=True)
    assert {"pygls", "lsprotocol", "cattrs", "tcid.server"}.isdisjoint(process.stdout.splitlines()[-1].split())
