"""The two-pass flow that the command line, the bot and the judge's evaluation share."""

import pytest

from tcid.core.records import CodeContext, Question, Report
from tcid.judge.cache import open_user_cache
from tcid.judge.flow import judge_files
from tcid.judge.settings import read_judge_settings


@pytest.fixture
def run_flow(judge):
    """Run the flow on files that are one test title each. Return the report and the files of the second pass."""
    judge.corrections["adds one"] = ("one", "add(2)", "adds two")

    def run(titles, **options):
        rechecked_titles = []

        def check_file(title, queue, answers):
            if queue is None:
                assert [question.text for question in answers] == [title]
                rechecked_titles.append(title)
            else:
                queue.add_question(Question("test", title, CodeContext("JavaScript", "", "", "add(2)")), None)
            return Report(pairs=1)

        with open_user_cache() as cache:
            judged_files = judge_files(titles, check_file, read_judge_settings(judge.environment), cache, **options)
        return judged_files.build_report(), rechecked_titles

    return run


def test_only_flagged_files_are_rechecked_and_equal_questions_are_sent_once(run_flow):
    report, rechecked_titles = run_flow(["adds one", "adds two", "adds one"])
    assert rechecked_titles == ["adds one", "adds one"]
    assert (report.pairs, report.judge.read) == (3, 2)


def test_files_after_an_early_stop_are_omitted(run_flow):
    report, rechecked_titles = run_flow(["adds two", "adds one"], map_files=lambda check, files: [check(files[0])])
    assert (report.pairs, report.judge.read, rechecked_titles) == (1, 1, [])
