import pytest

from tcid.errors import SkippedFile
from tcid.languages import extract_pairs
from tcid.languages.doc_comments import MAX_TAG_COUNT


def extract_members(members):
    return extract_pairs("A.java", f"class A {{\n{members}\n}}\n".encode())


def list_descriptions(comment):
    return [(pair.kind, pair.text) for pair in extract_members(f"{comment}\nint f(int a) {{ return a; }}")]


@pytest.mark.parametrize(
    ("comment", "summary"),
    [
        ("/** Adds one. Then more. */", "Adds one."),
        ("/** Adds one */", "Adds one"),
        ("/**\n * Adds a unit, e.g. a\n * metre. More.\n */", "Adds a unit, e.g. a metre."),
        ("/** Calls {@code a. b} twice. More. */", "Calls {@code a. b} twice."),
        ("/** Takes 1.5 steps<p>More */", "Takes 1.5 steps"),
        ("/**\n * <p>\n * Adds one.</p>\n */", "Adds one."),
        ("/**\n * Adds one\n *\n * More\n */", "Adds one"),
        ("/** {@summary Adds. Twice.} More. */", "Adds. Twice."),
        ("/*** Adds one ***/", "Adds one"),
        ("/** Quotes with `. More. */", "Quotes with `."),
        ("/** Adds two. */\n/// Adds one.", "Adds one."),
        ("/** Adds two. */\n// void g() {}\n\n/// Adds one.", "Adds one."),
        ("/// Adds two.\n/** Adds one. */", "Adds one."),
        ("/// Adds two.\n\n/// Adds one.", "Adds one."),
        ("/// Calls `a. b`\n/// twice. More.", "Calls `a. b` twice."),
        ("/** Adds one. */\n// a remark\n@Deprecated", "Adds one."),
    ],
)
def test_the_summary_is_the_first_sentence(comment, summary):
    assert list_descriptions(comment) == [("summary", summary)]


@pytest.mark.parametrize(
    "declaration",
    [
        "classy f(int a) {}",
        "public static final interfaces f() {}",
        '@Named(") class ") void f() {}',
        "/* class */ void f() {}",
        "record R(int a) {}",
    ],
)
def test_the_only_documented_member_is_not_taken_for_a_class(declaration):
    source = f"/** Licence. */ package a; /** A. */ class A {{ /** Adds one. */ {declaration} }}"
    assert [pair.text for pair in extract_pairs("A.java", source.encode())] == ["Adds one."]


def test_each_tag_is_a_pair_on_its_own_line():
    comment = "/**\n * {@return the {@code int}}\n * @param a\n *   the start\n * @see B\n * @exception E if so\n */"
    assert [(pair.kind, pair.line, pair.text) for pair in extract_members(f"{comment} int f(int a);")] == [
        ("return", 3, "the {@code int}"),
        ("param", 4, "a the start"),
        ("throws", 7, "E if so"),
    ]


@pytest.mark.parametrize(
    "comment",
    [
        "/** {@inheritDoc} */",
        "/** @param a {@inheritDoc} */",
        "/**/",
        "/** */",
        "/* Adds. */",
        "////// Adders //////",
    ],
)
def test_comments_with_no_text_of_their_own_are_not_pairs(comment):
    assert list_descriptions(comment) == []


@pytest.mark.parametrize(
    "comment",
    [
        "/**\n * @param a as in {@code\n * @Inject int a}\n */",
        "/// @param a as in\n/// ```\n/// @Inject int a\n/// ```",
    ],
)
def test_an_annotation_in_an_example_is_not_a_tag(comment):
    ((kind, text),) = list_descriptions(comment)
    assert (kind, "@Inject int a" in text) == ("param", True)


def test_classes_and_fields_are_not_pairs_but_name_the_context():
    pairs = extract_members("/** A field. */ int a;\n/** A class. */ class B { /** Makes one. */ B() {} }")
    assert [(pair.text, pair.context) for pair in pairs] == [("Makes one.", ("A", "B"))]


@pytest.mark.parametrize("syntax_error", ["call(;", "if (a) {", 'String s = "open;', "}}", "int = ;"])
def test_a_syntax_error_costs_only_its_own_pair(syntax_error):
    methods = [("a", "x();"), ("b", syntax_error), ("c", "y();")]
    pairs = extract_members(
        "".join(f"  /** Does {name}. */\n  void {name}() {{\n    {code}\n  }}\n" for name, code in methods)
    )
    checked_pairs = [
        (pair.text, pair.context) for pair in pairs if not pair.has_syntax_error and pair.text != "Does b."
    ]
    assert checked_pairs == [("Does a.", ("A",)), ("Does c.", ("A",))]


def test_a_broken_constructor_costs_only_its_own_pair():
    pairs = extract_members(
        "  A(int x) {\n    if (x > 1) {\n  }\n  /** Does b. */\n  void b() {}\n  /** Does c. */\n  void c() {}"
    )
    assert [pair.text for pair in pairs] == ["Does b.", "Does c."]


def test_a_marker_silences_its_own_description_or_from_outside_the_whole_comment():
    inside = "/**\n * Adds.\n * @param a one <!-- tcid-ignore -->\n * @return two\n */ int f(int a);\n"
    above = "// tcid-ignore\n/** Takes.\n * @return three */ int g(); // tcid-ignore\n/** Keeps. */ int h();"
    assert [pair.is_suppressed for pair in extract_members(inside + above)] == [False, True, False, True, True, False]


def test_a_comment_with_too_many_tags_is_skipped():
    with pytest.raises(SkippedFile, match="tags"):
        list_descriptions("/**\n" + " * @param a b\n" * (MAX_TAG_COUNT + 1) + " */")


@pytest.mark.parametrize(
    "lines",
    [
        ["{@snippet lang=text :", "@param speed in knots", "}"],
        ["<pre>{@code", "if (a) {", "@return the speed", "}", "}</pre>"],
        ["{@literal", "@throws E always}"],
        ["<!--", "@param speed in knots", "-->"],
        ["```", "@param speed in knots", "```"],
        ["An unclosed {@code tag"],
        ["An unclosed {@link Tag"],
        ["```", "An unclosed fence"],
    ],
)
def test_an_example_in_a_block_comment_has_no_tags_and_hides_none(lines):
    comment = "\n * ".join(["/**", "Adds one.", *lines, "@param a the start"]) + "\n */"
    assert list_descriptions(comment) == [("summary", "Adds one."), ("param", "a the start")]


@pytest.mark.parametrize(
    "lines",
    [
        ["````", "```", "@param speed in knots", "```", "````"],
        ["~~~java", "@param speed in knots", "```", "~~~"],
        ["```", "``` no closing fence", "@param speed in knots", "```"],
        ["- ```", "  @param speed in knots", "  ```"],
        ["", "    @return an example", "", "    @throws E another"],
        ["```select 1``` is a code span."],
        ["A span `over", "@param two` lines."],
        ["An unmatched ` backtick.", ""],
        ["`{@code` opens a tag."],
        ["{@snippet :", "@param speed in knots", "}"],
    ],
)
def test_an_example_in_a_markdown_comment_has_no_tags_and_hides_none(lines):
    comment = "\n".join(f"    /// {line}" for line in ["Adds one.", *lines, "@param a the `start` }"])
    assert list_descriptions(comment) == [("summary", "Adds one."), ("param", "a the `start` }")]


def test_an_indented_line_within_a_markdown_paragraph_is_a_tag():
    assert list_descriptions("/// Adds one.\n///     @param a the start")[1] == ("param", "a the start")


def test_a_model_reads_the_declaration():
    (pair,) = extract_members("/** Adds one. */ int f() { return 1; }")
    assert pair.description_type.id == "javadoc"
    assert pair.description_type.get_model_spans(pair) == ((pair.code,), ())
