import pytest

from tcid.config.settings import parse_config
from tcid.core.lines import Lines, decode
from tcid.core.records import Span
from tcid.errors import ConfigError
from tcid.languages import parsing
from tcid.languages.source_filter import read_pairs

FILES = {
    "a.test.js": lambda count: b"it('adds', () => {});\n" * count,
    "A.java": lambda count: b"class A {\n%b}" % (b"/** Adds. */ void f() {}\n" * count),
}


@pytest.mark.parametrize("path", FILES)
def test_a_file_of_too_many_pairs_is_skipped(checker, path):
    (skipped,) = checker.check(path, FILES[path](50_001)).skipped
    assert skipped.reason == "the file has more than the limit of 50,000 tests or descriptions"


@pytest.mark.parametrize("path", FILES)
def test_a_file_at_the_limit_is_read(monkeypatch, path):
    monkeypatch.setattr(parsing, "MAX_PAIR_COUNT", 1000)
    assert len(read_pairs(path, FILES[path](1000))) == 1000


@pytest.mark.parametrize(
    ("patterns", "limit"),
    [(["a"] * 1001, "1,000 patterns"), (["a" * 20_001], "20,000 characters"), (["[ab]"] * 201, r"200 \[ranges\]")],
    ids=["patterns", "characters", "ranges"],
)
def test_too_much_to_ignore_is_refused(patterns, limit):
    with pytest.raises(ConfigError, match=f"ignore has more than the limit of {limit}"):
        parse_config(f"ignore = {patterns}".encode(), "x")


def test_excerpts_of_one_line_count_its_characters_in_any_order():
    source = "aé€😀b".encode() + b"\xe2\x82c\x80\xffd"
    lines, offsets = Lines(source), range(len(source) + 1)
    for offset in (*offsets[::3], *reversed(offsets), *offsets):
        assert lines.excerpt(Span(offset, offset)).start == len(decode(source[:offset]))
