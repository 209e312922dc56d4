import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tcid.core.formatting import format_code_span
from tcid_bot.review.markdown import MAX_LIST_BYTES, format_code_block, format_list
from tests.support.bot_driver import WRONG

ACTIVE = ["`", "```", "~~~", " ", "\t", "\n", "\r", "\\", "@ada", "#1", "<b>", "-->", "](x)", "*", "é"]
texts = st.lists(st.sampled_from(ACTIVE), min_size=1, max_size=12).map("".join)
seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
parse = MarkdownIt().parse


@seeded
@given(texts)
def test_span_holds_any_text(text):
    _, inline, _ = parse(f"before {format_code_span(text)} after")
    assert [token.type for token in inline.children] == ["text", "code_inline", "text"]
    assert inline.children[1].content.strip() == re.sub(r"\r\n?|\n", " ", text).strip()


@seeded
@given(texts)
def test_fence_holds_any_text(text):
    block, _, after, _ = parse(f"{format_code_block(text)}\n\nafter")
    assert (block.type, block.content) == ("fence", re.sub(r"\r\n?", "\n", text + "\n"))
    assert after.content == "after"


def test_long_list_counts_what_does_not_fit():
    lines = format_list(["é" * 100] * 1000).split("\n")
    assert lines[-1] == f"- and {1001 - len(lines)} more"
    assert len("\n".join(lines[:-1]).encode()) <= MAX_LIST_BYTES


def test_nothing_from_the_repository_is_active_in_what_the_bot_posts(driver, github):
    github.max_patch_lines = 12
    source = WRONG.replace(b"the reading", b"the `` @ada ``` fixes #1 reading")
    files = {"`@ada` #1)/A.java": source, "@ada](x)/B.java": source + b"\n" * 20, "@ada`/C.java": b"\0"}
    pull = driver.review_pull(files)
    for body in (pull.reviews[0]["body"], pull.comments[0]["body"], driver.get_check_run(pull)["summary"]):
        prose = [child.content for token in parse(body) for child in token.children or [] if child.type == "text"]
        assert "@ada" in body
        assert not re.search("[@#`]", "".join(prose))
