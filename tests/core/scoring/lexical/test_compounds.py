import pytest

from tcid.config.settings import Config
from tcid.languages import extract_pairs
from tcid.linter.checker import Checker
from tcid.scoring.lexical import model as lexical_model
from tcid.scoring.lexical.compounds import has_split_compound
from tcid.text.terms import split_token


@pytest.mark.parametrize(
    ("word", "code", "expected"),
    [
        ("toplevel", "f('top-level')", True),
        ("toplevel", "f('a top level node')", True),
        ("toplevel", "f(IS_TOP_LEVEL)", True),
        ("toplevel", "isTopLevelNode()", True),
        ("usernames", "f(user.name)", True),
        ("email", "f('e-mail')", True),
        ("readonlyarray", "f('read-only-array')", True),
        ("toplevel", "f('top', 'level')", False),
        ("toplevel", "f('low-level')", False),
        ("toplevel", "f(/* top-level */)", False),
        ("async", "f('a sync call')", False),
        ("12", "f(1.2)", False),
    ],
)
def test_split_compound_is_found_in_adjacent_words_only(word, code, expected):
    source = f"it('x', () => {{ {code}; }});".encode()
    (pair,) = extract_pairs("a.test.js", source)
    assert has_split_compound(pair, source, split_token(word)[0]) == expected


@pytest.mark.parametrize(
    ("identifier", "code", "expected"),
    [("ariaLabel", "f('aria-label')", True), ("getUser", "getUserName()", False), ("maxSize", "f(MAX_SIZE_KB)", False)],
)
def test_identifier_matches_whole_tokens_only(identifier, code, expected):
    source = f"it('x', () => {{ {code}; }});".encode()
    (pair,) = extract_pairs("a.test.js", source)
    assert has_split_compound(pair, source, split_token(identifier)[0], is_identifier=True) == expected


@pytest.mark.parametrize(("word", "hyphenated"), [("toplevel", "top-level"), ("readonly", "read-only")])
def test_word_that_the_code_hyphenates_is_not_a_finding(scorer, monkeypatch, word, hyphenated):
    source = "".join(
        f"it('should render {word}', () => {{ const w = mount({{ type: '{value}' }}); "
        "expect(w.html()).toMatchSnapshot(); });\n"
        for value in (word, hyphenated)
    ).encode()
    checker = Checker(Config(sensitivity="high"), scorer)
    assert not checker.check("a.test.js", source).findings
    monkeypatch.setattr(lexical_model, "has_split_compound", lambda *_, **__: False)
    assert [finding.line for finding in checker.check("a.test.js", source).findings] == [2]
