"""The classification of corrections as safe or unsafe, and of findings as disagreements about an outcome."""

import re

import pytest

from tcid.editing.safety import classify_correction
from tcid.languages import extract_pairs

# `[old>new]` marks the correction, and `[old]` the flagged words of a finding without one.
MARKER = re.compile(r"\[([^\[\]>]*)(?:>([^\[\]]*))?\]")


def classify(path, template):
    marker = MARKER.search(template)
    old, new = marker.groups()
    source = (template[: marker.start()] + old + template[marker.end() :]).encode()
    pair = max((pair for pair in extract_pairs(path, source) if pair.extent.start <= marker.start()), key=get_start)
    start = marker.start() - get_start(pair)
    flagged_range = start, start + len(old)
    return classify_correction(pair, source, flagged_range, None if new is None else (*flagged_range, new))


def get_start(pair):
    return pair.extent.start


def classify_test(title, body, describe_title="Widget"):
    return classify("a.test.js", f"describe('{describe_title}', () => {{\nit('{title}', () => {{\n{body}\n}});\n}});")


def classify_javadoc(description, declaration):
    return classify("Box.java", f"class Box {{\n/** {description} */\n{declaration}\n}}")


@pytest.mark.parametrize(
    ("description", "declaration"),
    [
        ("Returns the [width>height].", "int getHeight() { return height; }"),
        ("Returns the [maximum>minimum] size.", "int getMinimumSize();"),
        ("[Adds>Removes] a listener.", "void removeListener(Listener listener);"),
        ("Returns [an owner>a balance].", "int getBalance();"),
        ("Returns the [first name>street address].", "String getStreetAddress();"),
        ("@return true if it has a [width>height]", "boolean hasHeight();"),
        ("@return the {@link [Vector3f>Vector4f]}", "Vector4f toVector();"),
        ("@param height the [width>height] in pixels", "void resize(int height);"),
        ("@param [weight>grams] the reading", "void record(int grams);"),
        ("@param <[E>T]> the element type", "<T> void add(T element);"),
        ("@param [count>errorCount] the count", "void record(int errorCount);"),
    ],
)
def test_javadoc_name_that_the_declaration_determines_is_safe(description, declaration):
    assert classify_javadoc(description, declaration) == (False, True)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("calls on[Focus>Blur]", "const onBlur = fn(); blur(field(onBlur)); expect(onBlur).toHaveBeenCalled();"),
        ("returns the [width>height]", "expect(box.getHeight()).toBe(3);"),
        ("returns the [width>height]", "const height = measure(box); expect(height).toBe(3);"),
        ("[adds>subtracts] numbers", "expect(subtract(5, 3)).toBe(2);"),
        ("[parseDate>parseTime] returns null for text", "expect(parseTime('text')).toBeNull();"),
    ],
)
def test_title_name_that_the_test_determines_is_safe(title, body):
    assert classify_test(title, body) == (False, True)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("returns [false>true] for a wrong password", "expect(check('wrong')).toBe(true);"),
        ("returns [401>200] without a token", "expect(response.status).toBe(200);"),
        ("returns [three>five] items", "expect(five()).toHaveLength(5);"),
        ("returns [>-]1", "expect(find()).toBe(-1);"),
        ("waits 5 [seconds>minutes]", "expect(minutes()).toBe(5);"),
        ("[does not throw>throws]", "expect(parse).toThrow();"),
        ("[doesn\u2019t call>calls] save", "expect(save).toHaveBeenCalled();"),
        ("should [>not ]save", "expect(save).not.toHaveBeenCalled();"),
        ("throws a [Type>Range]Error", "expect(getRangeError()).toThrow(RangeError);"),
        ("reports a [type>range] error", "expect(range()).toBeDefined();"),
        ("throws [Overflow>Underflow]", "expect(Underflow()).toThrow();"),
        ("returns [null>undefined]", "expect(find()).toBeUndefined();"),
        ("[denies>allows] guests", "expect(allows(guest)).toBe(true);"),
        ("[rejects>accepts] long names", "expect(accepts(name)).toBe(true);"),
        ("calls on[Success>Failure]", "const onFailure = fn(); expect(onFailure).toHaveBeenCalled();"),
        ("is [unreadable>readable]", "expect(isReadable(file)).toBe(true);"),
        ("[hides>shows] the menu", "expect(show(menu)).toBeTruthy();"),
        ("returns the role [guest>admin]", "expect(getRole(user)).toBe('admin');"),
        ("returns [false]", "expect(check()).toBe(true);"),
        ("responds with [404]", "expect(response.status).toBe(500);"),
        ("throws a [Type]Error", "expect(parse).toThrow(RangeError);"),
        ("does not [call] save", "expect(save).toHaveBeenCalled();"),
        ("[calls] save", "expect(save).not.toHaveBeenCalled();"),
    ],
)
def test_title_outcome_is_unsafe(title, body):
    assert classify_test(title, body) == (True, False)


@pytest.mark.parametrize(
    ("description", "declaration"),
    [
        ("Returns true if it is [not >]closed.", "boolean isClosed() { return closed; }"),
        ("Retries up to [3>5] times.", "void retry() { repeat(5); }"),
        ("@throws [IllegalStateException>IOException] if closed", "void read() throws IOException;"),
        ("@throws [Overflow>Underflow] if empty", "void pop() throws Underflow;"),
        ("@return the owner, [never>or] null", "String findOwnerOrNull();"),
        ("@return true if [enabled>disabled]", "boolean isDisabled();"),
        ("@return whether it is [before>after] the date", "boolean isAfter(Date date);"),
        ("@return the owner, [never null]", "String findOwner() { return null; }"),
    ],
)
def test_javadoc_outcome_is_unsafe(description, declaration):
    assert classify_javadoc(description, declaration) == (True, False)


@pytest.mark.parametrize(
    ("description", "declaration"),
    [
        ("Returns the [width>height].", "int getHeight() { return width; }"),
        ("Returns the [width>height].", "int getSize() { return height; }"),
        ("Returns the [width>height], or the default width.", "int getHeight();"),
        ("Converts [meters>feet] to feet.", "int toFeet();"),
        ("Returns the [cached >]height.", "int getHeight();"),
        ("Returns the [>inner ]height.", "int getInnerHeight();"),
        ("Returns the [width>current height].", "int getHeight();"),
        ("Calls {@code [getWidth>heightOf]}.", "int getHeightOf();"),
        ("Returns the [width].", "int getHeight();"),
        ("@throws IOException if the [source>target] moves", "void copyTarget() throws IOException;"),
        ("@param [timeout>listener] the timeout", "void start(Listener listener);"),
        ("@param [weight>grams] the reading", "void record(int grams, int tare);"),
        ("Returns the [width>height] " + "x" * 55, "int getHeight();"),
    ],
)
def test_doubtful_javadoc_correction_is_unsafe(description, declaration):
    assert classify_javadoc(description, declaration) == (False, False)


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("calls on[Focus>Blur]", "const onBlur = fn(); focus(field(onBlur)); expect(onBlur).toHaveBeenCalled();"),
        ("calls on[Save>Close]", "click(button); expect(onClose).toHaveBeenCalled();"),
        ("returns the [width>height]", "expect(box.height).toBe(3);"),
        ("[remove>add]Item deletes the item", "cart.addItem('a'); expect(cart.size).toBe(1);"),
        ("has a [Save>Print] button", "expect(getByText('Print')).toBeTruthy();"),
        ("has the [width>height]", "// height\nexpect(box.size).toBe(3);"),
    ],
)
def test_doubtful_title_correction_is_unsafe(title, body):
    assert classify_test(title, body) == (False, False)


def test_name_that_the_describe_block_confirms_is_not_replaced():
    assert not classify_test("returns the [width>height]", "expect(getHeight()).toBe(3);", "getWidth").is_safe


def test_title_of_a_pasted_body_is_not_replaced():
    body = "() => { expect(getMinimum()).toBe(1); }"
    assert not classify("a.test.js", f"it('has a minimum', {body});\nit('has a [maximum>minimum]', {body});").is_safe


@pytest.mark.parametrize(
    ("description", "declaration", "expected"),
    [
        ("Returns the [width>height].", "function getHeight() {}", (False, True)),
        ("@param [weight>grams] the reading", "function record(grams) {}", (False, False)),
        ("Returns [true>false] for a guest.", "function isMember() { return false; }", (True, False)),
    ],
)
def test_jsdoc_is_classified_like_javadoc(description, declaration, expected):
    assert classify("a.js", f"/** {description} */\n{declaration}") == expected


@pytest.mark.parametrize(("name", "is_outcome"), [("[width]IsNotNull", False), ("widthIs[Not]Null", True)])
def test_only_the_flagged_part_of_a_method_name_decides_the_outcome(name, is_outcome):
    source = f"class ATest {{\n@Test\nvoid {name}() {{ assertEquals(1, getHeight()); }}\n}}"
    assert classify("ATest.java", source) == (is_outcome, False)


@pytest.mark.parametrize(
    ("description", "declaration"),
    [
        ("@param [response>grams] body", "void record(int grams);"),
        ("Tests the [getWidth>Height] method.", "void testGetHeight();"),
    ],
    ids=["phrase without a name", "part of an identifier"],
)
def test_replacement_that_may_not_be_a_name_is_unsafe(description, declaration):
    assert classify_javadoc(description, declaration) == (False, False)
