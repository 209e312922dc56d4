"""The judge against endpoints that reject parameters, reason at length, have small windows, or fail."""

import json

import pytest

import tcid
from tcid.cli import main
from tests.support.fake_judge import build_completion, get_schema_name
from tests.support.git import write_files
from tests.support.samples import JUDGE_ONLY_CORRECTION, JUDGE_ONLY_JAVA, JUDGE_ONLY_TEXT

STALE_PARAMETER = "class Old {\n    /** @param width the size */\n    void resize(int size) {}\n}\n"
OLLAMA_WINDOW_TOKENS = 4096


@pytest.fixture(autouse=True)
def project(working_directory, judge):
    judge.corrections[JUDGE_ONLY_TEXT] = JUDGE_ONLY_CORRECTION
    write_files(working_directory, {"Shelf.java": JUDGE_ONLY_JAVA})
    return working_directory


def build_error_response(message, status=400):
    return {"error": {"type": "invalid_request_error", "message": message, "param": None}}, status


def build_finished_response(reason, content=None, total_tokens=500):
    return {
        "choices": [{"message": {"content": content}, "finish_reason": reason}],
        "usage": {"total_tokens": total_tokens},
    }


def count_prompt_tokens(body):
    return sum(len(message["content"].encode()) for message in body["messages"]) // 3


def assert_judge_succeeds():
    report = tcid.check()
    assert report.judge.problem is None
    assert report.judge.unread == 0
    assert "Shelf.java" in [finding.path for finding in report.findings if finding.by_judge]


@pytest.mark.parametrize(
    ("parameter", "response"),
    [
        ("temperature", build_error_response("`temperature` is deprecated for this model.")),
        ("temperature", build_error_response("Bad request.")),
        ("temperature", ({"detail": [{"loc": ["body", "temperature"]}]}, 422)),
        ("temperature", ("temperature must be 1", 400)),
        ("max_tokens", build_error_response("'max_tokens' is not supported. Use 'max_completion_tokens'.")),
    ],
)
def test_a_rejected_parameter_is_dropped_for_the_whole_run(judge, parameter, response):
    judge.override_response = lambda body: response if parameter in body else None
    assert_judge_succeeds()
    assert [parameter in body for body in judge.request_bodies] == [True, False, False]


def test_an_endpoint_without_json_schemas_works(judge):
    verification = dict(zip(("words", "evidence", "corrected"), JUDGE_ONLY_CORRECTION, strict=True), label="W")
    replies = iter([{"1": "W"}, verification])
    judge.override_response = lambda body: (
        build_error_response("This response_format type is unavailable.")
        if "response_format" in body
        else build_completion(json.dumps(next(replies)))
    )
    assert_judge_succeeds()


@pytest.mark.parametrize(("reasoning_tokens", "request_count"), [(10_000, 2), (30_000, 3)])
def test_a_model_has_room_to_reason(judge, reasoning_tokens, request_count):
    judge.override_response = lambda body: (
        build_finished_response("length") if body["max_tokens"] < reasoning_tokens else None
    )
    assert_judge_succeeds()
    assert len(judge.request_bodies) == request_count


def test_an_output_limit_that_is_too_high_is_lowered(judge):
    judge.override_response = lambda body: (
        build_error_response("max_tokens > 8192, the maximum") if body["max_tokens"] > 8192 else None
    )
    assert_judge_succeeds()
    assert judge.request_bodies[-1]["max_tokens"] > 6000


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (build_finished_response("length"), "truncated at the limit of 64,028 output tokens"),
        (build_finished_response("length", '<think>Perhaps {"1": "C"}'), "truncated"),
        (build_finished_response("content_filter"), "refused to answer"),
        ({"choices": [{"message": {"content": None, "refusal": "No."}}]}, "refused to answer"),
        (build_finished_response("stop", ""), "replies are empty"),
    ],
)
def test_a_missing_reply_is_reported_with_its_cause(judge, response, cause):
    judge.override_response = lambda _: response
    assert cause in tcid.check().judge.problem


def test_a_reply_that_the_budget_truncates_is_attributed_to_the_budget(judge, monkeypatch, capsys):
    monkeypatch.setenv("TCID_JUDGE_MAX_TOKENS", "3000")
    judge.override_response = lambda _: build_finished_response("length", total_tokens=3000)
    assert main(["check"]) == 2
    assert "TCID_JUDGE_MAX_TOKENS" in capsys.readouterr().err
    assert len(judge.request_bodies) == 1


def write_tests(project, statement, statement_count):
    tests = (f"it('adds {index}', () => {{ {statement * statement_count} f({index}); }});\n" for index in range(20))
    write_files(project, {"a.test.js": "".join(tests)})


@pytest.mark.parametrize("statement_count", [1, 10, 200])
@pytest.mark.parametrize(
    "statement", ["expect(add(1, 2)).toBe(3);\n", f"log('{'説明' * 20}');\n"], ids=["ascii", "cjk"]
)
def test_every_batch_leaves_room_to_reason_in_ollamas_window(project, judge, statement, statement_count):
    write_tests(project, statement, statement_count)
    assert_judge_succeeds()
    assert max(count_prompt_tokens(body) for body in judge.request_bodies if get_schema_name(body) == "Sorting") <= 2000


def test_a_server_that_enforces_its_window_works(project, judge):
    write_tests(project, "expect(add(1, 2)).toBe(3);\n", 10)
    judge.override_response = lambda body: (
        build_error_response("'max_tokens' is too large. The maximum context length is 4096 tokens.")
        if count_prompt_tokens(body) + body["max_tokens"] > OLLAMA_WINDOW_TOKENS
        else None
    )
    assert_judge_succeeds()


@pytest.mark.parametrize("options", [[], ["--fix"], ["--diff"], ["--update-baseline"], ["--format=json"]], ids=str)
def test_a_judge_that_reads_nothing_is_an_error(judge, capsys, options):
    judge.override_response = lambda _: build_error_response("Bad request.")
    assert main(["check", *options]) == 2
    assert "HTTP 400" in capsys.readouterr().err


def test_findings_are_reported_before_the_error(project, judge, capsys):
    write_files(project, {"Old.java": STALE_PARAMETER})
    judge.override_response = lambda _: build_error_response("Bad request.")
    assert main(["check", "--format=sarif"]) == 2
    (run,) = json.loads(capsys.readouterr().out)["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["unknown-param"]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_cached_answers_do_not_hide_a_failing_judge(project, judge):
    judge.corrections.clear()
    assert main(["check"]) == 0
    judge.override_response = lambda _: build_error_response("Bad request.")
    assert main(["check"]) == 0
    write_tests(project, "", 0)
    assert main(["check"]) == 2


def test_a_run_with_nothing_to_judge_is_clean(project, judge):
    judge.override_response = lambda _: build_error_response("Bad request.")
    write_files(project, {"Shelf.java": "class Shelf {}\n"})
    assert main(["check"]) == 0
