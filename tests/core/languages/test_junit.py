import pytest

from tcid.languages import extract_pairs

from .helpers import list_texts, read_spans


def wrap_members(members, header="class CartTest"):
    return f"{header} {{\n{members}\n}}\n"


def extract_tests(members, header="class CartTest"):
    return extract_pairs("CartTest.java", wrap_members(members, header).encode(), ["junit"])


@pytest.mark.parametrize(
    "annotation",
    [
        "@Test",
        "@org.junit.Test(timeout = 5)",
        "@ParameterizedTest",
        "@RepeatedTest(3)",
        "@TestFactory",
        "@RetryingTest(2)",
    ],
)
def test_an_annotated_method_is_a_test(annotation):
    (pair,) = extract_tests(f"{annotation}\nvoid returnsEmptyWhenNotFound() {{}}")
    assert (pair.kind, pair.line, pair.text) == ("test", 3, "returnsEmptyWhenNotFound")
    assert pair.is_identifier
    assert pair.description_type.rule_id == "junit-name"


@pytest.mark.parametrize(
    ("header", "member", "is_test"),
    [
        ("class A extends TestCase", "public void testThrowsOnNull() {}", True),
        ("class CartTest extends Base", "public void testThrowsOnNull() {}", True),
        ("class A extends TestCase", "void testThrowsOnNull() {}", False),
        ("class A extends TestCase", "public void testThrowsOnNull(int a) {}", False),
        ("class Pool extends Base", "public void testThrowsOnNull() {}", False),
        ("class CartTest extends Base", "@Test void a() {} public void testThrowsOnNull() {}", False),
        ("@Test class A", "public void throwsOnNull() {}", True),
        ("@Test class A", "@BeforeTest public void throwsOnNull() {}", False),
        ("@Test class A", "Object a = new B() { public void throwsOnNull() {} };", False),
        ("class A", "@VisibleForTest void throwsOnNull() {}", False),
        ("abstract class A", "@Test abstract void throwsOnNull();", False),
    ],
)
def test_an_unannotated_method_is_a_test_only_in_junit_3_or_a_testng_class(header, member, is_test):
    assert len(extract_tests(member, header)) == is_test


@pytest.mark.parametrize(
    ("name", "is_claim"),
    [
        ("should_throw_on_null", True),
        ("rejectsNull", True),
        ("testSumOfTwoPrices", True),
        ("testAdd", False),
        ("test1", False),
    ],
)
def test_a_method_name_is_a_description_only_if_it_makes_a_claim(name, is_claim):
    assert list_texts(extract_tests(f"@Test void {name}() {{}}")) == [name] * is_claim


@pytest.mark.parametrize(
    ("annotations", "texts"),
    [
        ('@Test @DisplayName("adds one")', ["adds one"]),
        (r'@Test @DisplayName(value = "adds \"\u00e9\"\101" + UNIT + " more")', ['adds "é"A${UNIT} more']),
        ('@Test @DisplayName("""\n    adds\n    one\n    """)', ["adds one"]),
        ('@Test(description = "adds one")', ["adds one"]),
        ('@ParameterizedTest(name = "{0} is rejected")', ["{0} is rejected"]),
        ('@DisplayName("adds") @ParameterizedTest(name = "{0} is rejected")', ["adds", "{0} is rejected"]),
        ('@ParameterizedTest(name = "[{index}] input={0}, size={1}, expected: {2}")', ["throwsOnNull"]),
        ("@Test @DisplayName(NAME)", ["throwsOnNull"]),
    ],
)
def test_a_display_name_replaces_the_method_name(annotations, texts):
    pairs = extract_tests(f"{annotations} void throwsOnNull() {{}}")
    assert list_texts(pairs) == texts
    assert len({pair.code for pair in pairs}) == 1
    assert pairs[0].is_identifier == (texts == ["throwsOnNull"])


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ('@Test @DisplayName("adds")', []),
        ("@Test(expected = E.class)", ["@Test(expected = E.class)"]),
        ('@Test(description = "adds", expectedExceptions = E.class)', ["expectedExceptions = E.class"]),
        ("@ParameterizedTest @NullSource", ["@ParameterizedTest", "@NullSource"]),
    ],
)
def test_a_model_reads_the_other_annotations_and_the_body(annotations, expected):
    members = f"{annotations} public void throwsOnNull() {{ run(); }}"
    (pair,) = extract_tests(members)
    code, setup = pair.description_type.get_model_spans(pair)
    assert read_spans(wrap_members(members), code) == [*expected, "{ run(); }"]
    assert setup == ()


def test_a_nested_test_has_its_classes_hooks_and_argument_source():
    members = """
        @BeforeEach void open() {}
        static Stream<String> names() {}
        @Nested class Other { @BeforeEach void unrelated() {} }
        @Nested @DisplayName("when empty") class Empty {
            @ParameterizedTest @MethodSource("names") void hasNoTotal(String name) {}
        }"""
    (pair,) = extract_tests(members)
    assert pair.context == ("CartTest", "when empty")
    assert read_spans(wrap_members(members), pair.regions["hooks"]) == ["@BeforeEach void open() {}"]
    assert read_spans(wrap_members(members), pair.regions["helpers"]) == ["static Stream<String> names() {}"]


@pytest.mark.parametrize(
    ("assertion", "zone"),
    [
        ("assertEquals(2, size)", "affirmed"),
        ("Assert.assertNotNull(a)", "affirmed"),
        ("assertThrows(E.class, () -> run(null))", "affirmed"),
        ("assertThat(a).isNotEmpty()", "affirmed"),
        ("assertThat(a, is(notNullValue()))", "affirmed"),
        ("verify(mock).isEmpty()", "affirmed"),
        ("assertFalse(a)", "denied"),
        ("assertTrue(!a)", "denied"),
        ("assertEquals(0, size)", "denied"),
        ("assertDoesNotThrow(() -> run())", "denied"),
        ('assertThat(a).as("a").doesNotContain(b)', "denied"),
        ("assertThat(a, not(hasItem(b)))", "denied"),
        ("verify(mock, never()).run()", "denied"),
        ("verifyNoInteractions(mock)", "denied"),
    ],
)
def test_an_assertion_affirms_or_denies(assertion, zone):
    members = f"@Test void hasOne() {{ when(a.b()).thenReturn(c); assertAll(() -> {assertion}); }}"
    (pair,) = extract_tests(members)
    assert read_spans(wrap_members(members), pair.regions[zone]) == [assertion]
    assert len(pair.regions["affirmed"] + pair.regions["denied"]) == 1


def test_a_marker_suppresses_the_test_below_or_beside_it():
    members = "// tcid-ignore\n@Test\nvoid hasA() {}\n@Test\nvoid hasB() { // tcid-ignore\n}\n@Test void hasC() {}"
    assert [pair.is_suppressed for pair in extract_tests(members)] == [True, True, False]


def test_a_documented_test_has_a_pair_of_each_type():
    pairs = extract_pairs("A.java", wrap_members("/** Adds. */ @Test void hasOne() {}").encode())
    assert [pair.description_type.id for pair in pairs] == ["javadoc", "junit"]
