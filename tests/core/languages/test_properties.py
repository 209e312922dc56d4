"""Seeded properties of the extractors and of edits."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from tcid.core.offsets import make_edit
from tcid.languages import extract_pairs
from tcid.scoring.base import ParsedFile
from tests.support.samples import CASE_FILES

seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)
words = st.lists(st.text("abcXYZ019é漢😀", min_size=1, max_size=6), max_size=5)
endings = st.sampled_from(["\n", "\r\n"])


@seeded
@given(st.text(st.characters(codec="utf-8"), min_size=1), st.sampled_from(["", "\ufeff"]))
def test_any_title_is_read_back(title, mark):
    literal = json.dumps(title, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    (pair,) = extract_pairs("a.js", f"{mark}it({literal}, () => {{}});".encode())
    assert pair.text == title


@seeded
@given(words, words, endings, st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]), st.booleans())
def test_an_edit_changes_its_word_and_no_other_byte(before, after, ending, encoding, java):
    def source(word):
        text = " ".join([*before, word, *after])
        lines = ["class A {", "\t/**", "\t * Does", f"\t * {text}", "\t */", "\tvoid f() {}", "}"]
        lines = lines if java else ["// é", f"it('it\\'s ' + `{text}`, () => {{}});"]
        return ending.join(lines).encode(encoding, errors="replace")

    (pair,) = extract_pairs("A.java" if java else "a.js", source("WRONG"))
    start = pair.text.index("WRONG")
    edit = make_edit(pair, source("WRONG"), start, start + len("WRONG"), "right")
    assert edit.apply(source("WRONG")) == source("right")


@seeded
@given(
    st.sampled_from(CASE_FILES),
    st.floats(0, 1),
    st.integers(0, 40),
    st.sampled_from([b"", b"`", b"{", b"/*", b"\xff", b"'"]),
)
def test_a_damaged_file_still_gives_exact_ranges_and_no_crash(shipped_scorer, path, offset, cut, inserted):
    original = path.read_bytes()
    at = int(offset * len(original))
    source = original[:at] + inserted + original[at + cut :]
    pairs = extract_pairs(path.name, source)
    for pair in pairs:
        assert 0 <= pair.code.start <= pair.code.end <= len(source)
        for span, text, literal in pair.segments:
            assert not literal or source[span.start : span.end].decode(errors="replace") == text
    predictions = shipped_scorer.predict_pairs(ParsedFile(source, pairs), range(len(pairs)), sensitivity="high")
    assert all(0 <= prediction.probability <= 1 for prediction in predictions.values())
