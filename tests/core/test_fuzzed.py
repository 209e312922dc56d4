"""Inputs that once crashed a reader, or kept it busy for minutes or more."""

from itertools import product

import pytest
from pathspec import GitIgnoreSpec

from tcid.config.ignore_patterns import compile_patterns
from tcid.config.settings import parse_config
from tcid.errors import ConfigError, SkippedFile
from tcid.languages.source_filter import read_pairs


def test_a_backward_range_is_an_invalid_pattern():
    with pytest.raises(ConfigError, match="not a valid pattern"):
        parse_config(b'ignore = ["[z-a]"]', "x")


@pytest.mark.parametrize("line", [b"%ba = 1", b"[%ba]", b"x = { %ba = 1 }"])
@pytest.mark.parametrize("part", [b"a.", b'"\\"" . ', b"'.'\t."])
def test_a_key_of_many_parts_is_refused(line, part):
    with pytest.raises(ConfigError, match="more than 20 parts"):
        parse_config(line % (part * 1000), "x")


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("*a" * 30, "a" * 250),
        ("*" * 30, "a" * 250),
        ("**/a/" * 30, "a/" * 250),
        ("*a*/" * 30, "aaaaaaaa/" * 30),
        ("**/*a*a/" * 30, "aaaaaaaa/" * 250),
    ],
    ids=["stars", "run", "folders", "names", "mixed"],
)
def test_many_wildcards_do_not_backtrack(pattern, path):
    ignored = parse_config(f'ignore = ["{pattern}b"]'.encode(), "x").ignore_spec
    assert ignored.match_file(path + "b")
    assert not ignored.match_file(path + "c")


def test_patterns_match_what_pathspec_says():
    paths = ["/".join(names) for size in (1, 2, 4) for names in product(("a", "ab", "aba"), repeat=size)]
    for names in product(("**", "*", "a", "*b", "*a*?", "a*[ab]"), repeat=3):
        pattern = "/".join(names)
        for lines in ([pattern], [f"**/{pattern}/"], ["*a", f"!{pattern}"]):
            actual, expected = compile_patterns(lines), GitIgnoreSpec.from_lines(lines)
            assert list(actual.match_files(paths)) == list(expected.match_files(paths)), lines


@pytest.mark.parametrize("path", ["A.java", "a.test.js", "a.test.ts"])
@pytest.mark.parametrize("opening", [b"/* ", b"{", b"("])
def test_a_heap_of_unclosed_comments_or_brackets_is_skipped(path, opening):
    with pytest.raises(SkippedFile, match="too many syntax errors"):
        read_pairs(path, b"/** Adds. */ it(" + opening * 20_000)


def test_a_records_components_are_read_for_one_compact_constructor():
    assert len(read_pairs("A.java", b"record A(int a) { %b }" % (b"/** Makes one. */ A {}\n" * 3))) == 1
