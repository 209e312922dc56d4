from hypothesis import given, settings
from hypothesis import strategies as st

from tcid.text.terms import TOKEN, extract_tokens


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(max_codepoint=127)) | st.text())
def test_ascii_fast_path_finds_the_same_tokens(text):
    assert extract_tokens(text) == TOKEN.findall(text)
