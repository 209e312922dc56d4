"""The claim checks, on real syntax and without the model."""

import json

import pytest

from tcid.config.settings import Config
from tcid.languages.source_filter import read_pairs
from tcid.linter.checker import Checker
from tcid.rules import claims


def make_jest(title, body):
    return "a.test.ts", f"it(`{title}`, async () => {{ {body} }});"


def make_junit(name, body, annotation="@Test"):
    name = json.dumps(name)
    return "ATest.java", f"class ATest {{ {annotation} @DisplayName({name}) void f() {{ {body} }} }}"


def make_javadoc(comment, member):
    return "A.java", f"class A {{\n/** {comment} */\n{member}\n}}"


def make_jsdoc(comment, declaration):
    return "a.ts", f"/** {comment} */\n{declaration}"


def list_violations(path, code):
    source = code.encode()
    pairs = read_pairs(path, source, ("jest", "junit", "javadoc", "jsdoc"))
    assert pairs
    return [
        (pair, violation) for index, pair in enumerate(pairs) if (violation := claims.check_pair(index, pair, source))
    ]


# Each row has a snippet, the flagged text, and the corrected description.
INVALID = {
    "return_value": [
        (make_jest("returns true when empty", "expect(isEmpty([])).toBe(false)"), "true", "returns false when empty"),
        (
            make_jest("returns true if x is false", "expect(f(false)).toBeFalsy()"),
            "true",
            "returns false if x is false",
        ),
        (make_jest("when off, should be null", "expect(f()).to.be.undefined"), "null", "when off, should be undefined"),
        (make_jest("returns false", "assert.strictEqual(f('é,)'), true, 'a')"), "false", "returns true"),
        (make_jest("resolves to null", "await expect(f()).resolves.toBeUndefined()"), "null", "resolves to undefined"),
        (make_junit("returns true if empty", 'assertFalse("a", f());'), "true", "returns false if empty"),
        (make_junit("returns false", "assertThat(f(), is(true));"), "false", "returns true"),
        (make_junit("returns false if full", "assertEquals(true, f());"), "false", "returns true if full"),
    ],
    "status_code": [
        (make_jest("returns 400 if absent", "expect(r.status).toBe(404)"), "400", "returns 404 if absent"),
        (make_jest("responds with 404 Not Found", "await get('/').expect(200)"), "404", None),
        (make_junit("should return 401", "assertEquals(403, r.getStatus());"), "401", "should return 403"),
    ],
    "throw_polarity": [
        (make_jest("does not throw on null", "expect(f).toThrow()"), "not throw", "throws on null"),
        (make_jest("Doesn't throw", "assert.throws(f)"), "Doesn't throw", "Throws"),
        (make_jest("should not throw an error", "expect(f).to.throw()"), "not throw", "should throw an error"),
        (make_jest("throws if empty", "expect(f).not.toThrow()"), "throws", "does not throw if empty"),
        (make_junit("should not throw", "f();", "@Test(expected = IOException.class)"), "not throw", "should throw"),
        (make_junit("throws when empty", "assertDoesNotThrow(() -> f());"), "throws", "does not throw when empty"),
    ],
    "call_polarity": [
        (make_jest("should call save", "expect(db.save).not.toHaveBeenCalled()"), "call", "should not call save"),
        (make_jest("calls save", "expect(saveSpy).toHaveBeenCalledTimes(0)"), "calls", "does not call save"),
        (make_jest("does not call save", "expect(mockSave).toHaveBeenCalled()"), "not call", "calls save"),
        (make_jest("never calls save", "expect(save).to.have.been.called"), "never calls", None),
    ],
    "handler_name": [
        (make_jest("calls onFocus", "expect(onBlur).toHaveBeenCalled()"), "onFocus", "calls onBlur"),
    ],
    "element_state": [
        (make_jest("disables the button", "expect(button).toBeEnabled()"), "disables", None),
        (make_jest("should be disabled", "expect(button).not.toBeDisabled()"), "be disabled", None),
        (make_jest("is not valid when empty", "expect(form.isValid()).toBe(true)"), "is not valid", None),
    ],
    "constant_return": [
        (make_javadoc("@return {@code false}", "boolean f() { return true; }"), "false", "{@code true}"),
        (make_jsdoc("Always returns true.", "function f() { return false }"), "true", "Always returns false."),
    ],
    "verb_antonym": [
        (make_javadoc("Closes the account.", "void open() { active = true; }"), "Closes", "Opens the account."),
        (make_javadoc("Adds a listener to the pipe.", "void removeListener(Listener l);"), "Adds", None),
        (make_javadoc("Get the name.", "void setName(String name) {}"), "Get", "Set the name."),
        (make_jsdoc("Attaches a view.", "function detachView(view) {}"), "Attaches", "Detaches a view."),
    ],
    "modifier_antonym": [
        (make_javadoc("Gets the width of the box.", "int getHeight();"), "width", "Gets the height of the box."),
        (make_javadoc("@return the minimum size", "int getMaxSize();"), "minimum", "the maximum size"),
        (make_javadoc("@return the first row, or the first column", "Line getLast();"), "first", None),
        (make_javadoc("@return an upper bound", "int getLowerBound();"), "upper", None),
        (make_jsdoc("@param end - the start", "function f(start, end) {}"), "start", "end - the end"),
    ],
}
VALID = [
    make_jest("returns true when empty", "expect(f()).toBe(true); expect(g()).toBe(false)"),
    make_jest("stops when the callback returns true", "expect(running).toBe(false)"),
    make_jest("does not return true", "expect(f()).toBe(false)"),
    make_jest("requires each filter to return true", "expect(result).toBe(false)"),
    make_jest("returns true if set, otherwise false", "expect(f()).toBe(false)"),
    make_jest("returns null", "expect(f() === null).toBe(true)"),
    make_jest("returns null", "expect(f()).toBeFalsy()"),
    make_jest("returns false", "expect(f()).not.toBe(true)"),
    make_jest("returns undefined", "expect(element.getAttribute('a')).toBeNull()"),
    make_jest("returns null", "expect(f()).toEqual(empty); expect(spy.called).toBe(false)"),
    make_jest("returns true", "check(f()); /* expect(f()).toBe(false) */"),
    make_junit("stops when the filter returns true", "assertFalse(running);"),
    make_jest("retries when the server returns 503", "expect(r.status).toBe(200)"),
    make_jest("returns 404", "expect(a.status).toBe(200); expect(b.code).toBe(404)"),
    make_jest("returns 250 rows", "expect(r.status).toBe(200)"),
    make_jest("throws no error", "expect(f).not.toThrow()"),
    make_jest("recovers if the listener throws", "expect(f).not.toThrow()"),
    make_jest("does not throw a TypeError", "expect(f).toThrow(RangeError)"),
    make_jest("throws if empty", "expect(f).not.toThrow(); expect(g).toThrow()"),
    make_jest("throws if empty", "expect(f).not.toThrow(); try { g(); fail() } catch {}"),
    ("ATest.java", "class ATest { @Test void filterReturnsNull_isRejected() { assertTrue(rejects(x)); } }"),
    make_jest("calls save", "expect(onError).not.toHaveBeenCalled()"),
    make_jest("does not call save if unchanged", "expect(save).toHaveBeenCalledTimes(1)"),
    make_jest("does not call save again", "expect(save).toHaveBeenCalled()"),
    make_jest("does not call save with null", "expect(save).toHaveBeenCalledWith(1)"),
    make_jest("calls save", "expect(save).not.toHaveBeenCalledWith(null)"),
    make_jest("calls onFocus", "render({ onFocus: onBlur }); expect(onBlur).toHaveBeenCalled()"),
    make_jest("calls onClick", "expect(onItemClick).toHaveBeenCalled()"),
    make_jest("saves when the button is disabled", "expect(input).toBeEnabled()"),
    make_jest("disables the button", "expect(button).toBeEnabled(); click(); expect(button).toBeDisabled()"),
    make_junit("isValid returns false when empty", "assertFalse(form.isValid());"),
    make_javadoc("@return true if it is empty", "boolean isEmpty() { return false; }"),
    make_javadoc("@return true", "boolean f() { if (a) return false; return b; }"),
    make_javadoc("Closes the old stream.", "void open() { stream.close(); }"),
    make_javadoc("Reads the stream and stores it.", "void write(Stream stream) {}"),
    make_javadoc("Starts a shutdown.", "void stop();"),
    make_javadoc("Sets the given vector.", "void getPosition(Vector destination);"),
    make_javadoc("Set up the reader.", "Reader getReader();"),
    make_javadoc("Gets the object the right object is compared to.", "T getLeft();"),
    make_javadoc("Gibt die width der Schachtel zurück.", "int getHeight();"),
    make_javadoc("Parses an output file.", "void parseInputStream();"),
    make_javadoc("@return the minimum of both maximum sizes", "int getMaxSize();"),
    make_javadoc("@param nextSend the previous pointer", "void f(Pointer nextSend);"),
]


@pytest.mark.parametrize(
    ("snippet", "flagged_text", "corrected_text"),
    [pytest.param(*row, id=f"{kind}-{index}") for kind, rows in INVALID.items() for index, row in enumerate(rows)],
)
def test_a_contradicted_claim_is_reported(snippet, flagged_text, corrected_text):
    ((pair, violation),) = list_violations(*snippet)
    assert violation.rule == pair.description_type.rule_id
    assert pair.text[slice(*violation.flagged_range)] == flagged_text
    if corrected_text is None:
        assert violation.correction is None
    else:
        start, end, replacement = violation.correction
        assert pair.text[:start] + replacement + pair.text[end:] == corrected_text


@pytest.mark.parametrize("snippet", VALID)
def test_a_consistent_description_is_not_reported(snippet):
    assert list_violations(*snippet) == []


def test_the_message_quotes_both_sides_as_code():
    ((_, violation),) = list_violations(*make_jest("returns true", "expect(f(`@a`))\n  .toBe(false)"))
    assert violation.message.startswith("The title says `true`; the test has ``expect(f(`@a`)) .toBe(false)``.")


@pytest.mark.parametrize(("rules", "expected_count"), [({"junit-name"}, 1), ({"javadoc"}, 0)])
def test_the_checker_reports_a_claim_only_under_an_enabled_rule(scorer, rules, expected_count):
    path, code = make_junit("returns true if empty", "assertFalse(f());")
    findings = Checker(Config(rules=frozenset(rules)), scorer).check(path, code.encode()).findings
    assert [(finding.suggestion, finding.is_safe) for finding in findings] == [
        ("returns false if empty", False)
    ] * expected_count


def test_antonym_of_a_getter_name_has_a_safe_correction(shipped_scorer):
    source = b"class Box { /** Returns the width of the box. */ int getHeight() { return height; } }"
    (finding,) = Checker(Config(), shipped_scorer).check("Box.java", source).findings
    assert (finding.suggestion, finding.is_safe) == ("Returns the height of the box.", True)
