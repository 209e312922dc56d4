import json

import pytest

from tcid_training.cli import main
from tcid_training.corpus.history import find_reworded_pairs
from tests.support.git import commit_files, write_files


def format_tests(*tests, block="Box"):
    lines = "".join(f"it('{title}', () => {{ expect({code}).toBe(1); }});\n" for title, code in tests)
    return f"describe('{block}', () => {{\n{lines}}});"


def run_prevalence(directory, *options):
    return main(["prevalence", "--language=jest", f"--work={directory / 'work'}", *options])


@pytest.mark.parametrize(
    ("before", "after", "changes"),
    [
        ([("a", "x")], [("b", "x")], [("a", "b")]),
        ([("a", "x")], [("b", " x ")], [("a", "b")]),
        ([("a", "x"), ("a", "x")], [("a", "x"), ("b", "x")], [("a", "b")]),
        ([("a", "x")], [("b", "y")], []),
        ([("a", "x"), ("b", "x")], [("b", "x"), ("a", "x")], []),
        ([("a", "x")], [("b", "x"), ("a", "x")], []),
    ],
)
def test_a_rewording_keeps_the_code_and_is_no_move_or_copy(before, after, changes):
    found = find_reworded_pairs("a.test.js", format_tests(*before).encode(), format_tests(*after).encode())
    assert [(old.text, new.text) for old, new in found] == changes


def test_only_the_latest_commits_that_update_a_file_with_tests_count(tmp_path, capsys):
    shop = tmp_path / "shop"
    commit_files(shop, {"a.test.js": format_tests(("first", "x")), "test/helper.js": "1"})
    commit_files(shop, {"a.test.js": format_tests(("too old", "x"))})
    retitled = commit_files(shop, {"a.test.js": format_tests(("b", "x"))})
    commit_files(shop, {"a.test.js": format_tests(("c", "y"))})
    commit_files(shop, {"test/helper.js": "2", "new.test.js": format_tests(("a", "x"))})
    renamed = commit_files(shop, {"a.test.js": format_tests(("c", "y"), block="Crate")})
    assert run_prevalence(tmp_path, f"--add={shop}", "--commits=3") == 0
    report = capsys.readouterr().out
    assert "in 1 project, 1/3 = " in report and "; 2/3 = " in report
    _, *rows = map(json.loads, (tmp_path / "work/jest-rewordings.jsonl").read_text().splitlines())
    assert [(row["commit"], row["old"]["text"]) for row in rows] == [(renamed, "c"), (retitled, "too old")]


def test_a_project_of_the_corpus_needs_enough_commits(tmp_path, capsys):
    clone = tmp_path / "clones/vuejs+core"
    *_, head = (commit_files(clone, {"a.test.js": format_tests((title, "x"))}) for title in "abc")
    write_files(tmp_path, {"data/repositories.tsv": f"repo\tlanguage\tcommit\nvuejs/core\tjest\t{head}\n"})
    for commits, expected in ((2, "2/2"), (3, "no project has enough")):
        assert (
            run_prevalence(tmp_path, f"--data={tmp_path / 'data'}", f"--repos={clone.parent}", f"--commits={commits}")
            == 0
        )
        assert expected in capsys.readouterr().out
