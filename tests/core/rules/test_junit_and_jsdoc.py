"""`junit-name` and `jsdoc` from the finding to the edit, with the fake judge as the source of findings."""

import pytest

import tcid
from tests.support.git import write_files

JAVA_TEST = "class CartTest {\n  %s {\n    assertEquals(2, cart.getHeight());\n  }\n}\n"
RULES = ["junit-name", "jsdoc"]


def test_a_method_name_has_a_suggestion_and_is_never_edited(working_directory, judge):
    source = JAVA_TEST % "@Test\n  void returnsTheWidth()"
    write_files(working_directory, {"CartTest.java": source})
    judge.corrections["returnsTheWidth"] = ("Width", "getHeight", "returnsTheHeight")
    (finding,) = tcid.check(enable=RULES).findings
    assert (finding.rule, finding.line) == ("junit-name", 3)
    assert finding.suggestion == "returnsTheHeight"
    assert finding.edit is None
    tcid.fix(enable=RULES, unsafe_fixes=True)
    assert (working_directory / "CartTest.java").read_text() == source


def test_a_method_name_is_corrected_only_to_an_identifier(working_directory, judge):
    write_files(working_directory, {"CartTest.java": JAVA_TEST % "@Test void returnsTheWidth()"})
    judge.corrections["returnsTheWidth"] = ("Width", "getHeight", "returns the height")
    assert [finding.suggestion for finding in tcid.check(enable=RULES).findings] == [None]


@pytest.mark.parametrize(
    ("path", "source", "text", "old_word", "new_word"),
    [
        ("CartTest.java", JAVA_TEST % '@Test @DisplayName("has a width") void a()', "has a width", "width", "height"),
        (
            "a.ts",
            "/** Returns the width. */\nexport const get = () => height;\n",
            "Returns the width.",
            "width",
            "height",
        ),
        (
            "a.js",
            "/** @throws {TypeError} if it is negative */\nfunction f() { throw new RangeError(); }\n",
            "{TypeError} if it is negative",
            "TypeError",
            "RangeError",
        ),
    ],
)
def test_a_display_name_or_jsdoc_is_edited(working_directory, judge, path, source, text, old_word, new_word):
    write_files(working_directory, {path: source})
    judge.corrections[text] = (old_word, new_word[1:], text.replace(old_word, new_word))
    tcid.fix(enable=RULES, unsafe_fixes=True)
    assert (working_directory / path).read_text() == source.replace(old_word, new_word)


@pytest.mark.parametrize(
    ("path", "source", "expected_names"),
    [
        ("CartTest.java", JAVA_TEST % "@Test void returnsTheWidth()", ["TestNG"]),
        ("a.ts", "/** Returns the width. */ function f() {}", ["TSDoc"]),
        ("a.test.ts", "it('returns the width', () => {});", []),
    ],
)
def test_the_judge_is_instructed_only_on_the_types_that_it_reads(
    working_directory, judge, path, source, expected_names
):
    write_files(working_directory, {path: source})
    tcid.check(enable=RULES)
    system_prompt = judge.request_bodies[0]["messages"][0]["content"]
    assert [name for name in ("TestNG", "TSDoc") if name in system_prompt] == expected_names


def test_a_placeholder_in_a_display_name_is_never_edited(working_directory, judge):
    source = JAVA_TEST % '@ParameterizedTest(name = "has a height of {1}") void a(int size)'
    write_files(working_directory, {"CartTest.java": source})
    judge.corrections["has a height of {1}"] = ("{1}", "getHeight", "has a height of {0}")
    (refusal,) = tcid.fix(enable=RULES, unsafe_fixes=True).refused
    assert "placeholder" in refusal.reason
    assert (working_directory / "CartTest.java").read_text() == source
