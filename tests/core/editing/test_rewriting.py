"""Descriptions that a user writes."""

import pytest

from tcid.core.records import Excerpt, Finding
from tcid.editing.rewriting import rewrite_description
from tcid.errors import UnsafeEdit
from tcid.languages.source_filter import read_pairs

JAVA = "class A {\r\n  /**\r\n   * Gets the {@code old} width\r\n   * of the box\r\n   */\r\n  int size();\r\n}"
JEST = "it('opens', () => { expect(a).toMatchSnapshot(); });\nit('locks', () => { expect(b).toBe(1); });\n"
SNAPSHOTS = b"// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`opens 1`] = `1`;\n"


def rewrite_first_pair(path, source, text):
    pair, excerpt = read_pairs(path, source.encode())[0], Excerpt(1, "", 0, 0)
    location = path, pair.line, pair.kind
    finding = Finding(
        *location, "javadoc", 1, "", pair.text, None, None, excerpt, excerpt, (1, 1), "", source=source.encode()
    )
    revision = rewrite_description(finding, pair, text, lambda _: SNAPSHOTS)
    return [change.after.decode() for change in revision.changes.values()]


@pytest.mark.parametrize(
    ("text", "replacements"),
    [
        ("Sets the {@code old} width of the crate", {"Gets": "Sets", "box": "crate"}),
        ("Gets the {@code old} width of the box.", {"box": "box."}),
        ("Only Gets the {@code old} width of box", {"Gets": "Only Gets", "the box": "box"}),
        ("Gets the {@code old} width, of the box", {"width": "width,"}),
    ],
)
def test_only_changed_words_are_written(text, replacements):
    expected = JAVA
    for old, new in replacements.items():
        expected = expected.replace(old, new)
    assert rewrite_first_pair("A.java", JAVA, text) == [expected]


def test_snapshot_keys_follow_the_title():
    expected = [content.replace("opens", "closes twice") for content in (JEST, SNAPSHOTS.decode())]
    assert rewrite_first_pair("a.test.js", JEST, "closes twice") == expected


@pytest.mark.parametrize(
    ("path", "source", "text", "reason"),
    [
        ("a.test.js", JEST, "locks", "already has the new title"),
        ("a.test.js", JEST, "opens', run(), '", "no longer parse"),
        ("a.test.js", JEST, "opens\x1b", "printable ASCII"),
        ("A.java", JAVA, "Gets the old width of the box", "markup"),
        ("A.java", JAVA, "Gets the {@code old} width of the \\u002a/ box", "markup"),
        ("A.java", JAVA, "Gets the {@code old} box", "line break"),
    ],
)
def test_unsafe_text_is_rejected(path, source, text, reason):
    with pytest.raises(UnsafeEdit, match=reason):
        rewrite_first_pair(path, source, text)
