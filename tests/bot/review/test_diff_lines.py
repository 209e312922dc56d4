import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcid_bot.review.diff_lines import parse_patch
from tests.support.fake_github.repository import Repository

AWKWARD = ["", "a", "b", "c", "+a", "-a", " ", "@@ -1 +9 @@", "\\ a", "a\r", "a\r+b", "a\f+b", "a\u2028+b"]
versions = st.lists(st.sampled_from(AWKWARD), max_size=30).map("\n".join)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return Repository("acme/shop", tmp_path_factory.mktemp("patch") / "shop.git", 1)


@pytest.mark.parametrize(
    ("patch", "shown", "added"),
    [
        ("", set(), set()),
        ("@@ -0,0 +1 @@\n+a\n\\ No newline at end of file", {1}, {1}),
        ("@@ -1 +0,0 @@\n-a", set(), set()),
        ("@@ -1,2 +1,2 @@ f() {\n a\n-b\n+c\n@@ -20,3 +20,2 @@\n d\n-e\n f", {1, 2, 20, 21}, {2}),
    ],
)
def test_hunks_give_the_lines_of_the_new_version(patch, shown, added):
    assert parse_patch(patch) == (shown, added)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(old=versions, new=versions)
def test_numbers_point_at_the_lines_that_git_printed(repository, old, new):
    before = repository.commit("main", {"file": old.encode()})
    after = repository.commit("main", {"file": new.encode()})
    patch = "".join(repository.get_hunks(before, after, change) for change in repository.list_changes(before, after))
    lines = parse_patch(patch)
    rows = new.split("\n")
    assert lines.added <= lines.commentable
    assert [rows[line - 1] for line in sorted(lines.commentable)] == [
        r[1:] for r in patch.split("\n") if r[:1] in (" ", "+")
    ]
    assert [rows[line - 1] for line in sorted(lines.added)] == [r[1:] for r in patch.split("\n") if r[:1] == "+"]
