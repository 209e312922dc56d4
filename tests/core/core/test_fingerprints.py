import hashlib

import pytest

from tcid.core.fingerprints import compute_fingerprint
from tcid.core.records import Pair, Span
from tcid.languages.javascript.jest import JEST


def build_pair(context, regions=None):
    return Pair("test", 1, (), "doesn't é", Span(0, 0), context, regions or {}, description_type=JEST)


@pytest.mark.parametrize("context", [(), ("a",), ("a", 'it\'s "b"'), ("", "\ud800\n", "😀")])
def test_a_fingerprint_stays_the_digest_that_users_have_stored(context):
    for pair, names in (build_pair(context), context), (build_pair(context, {"name": (Span(0, 3),)}), ["get"]):
        stored = hashlib.sha256(f"{('test', names, pair.text)!r}2".encode()).hexdigest()[:20]
        assert compute_fingerprint(pair, b"get()", 2) == stored


def test_enclosing_title_is_hashed_once_for_all_pairs_inside_it():
    class CountingTitle(str):
        repr_count = 0

        def __repr__(self):
            self.repr_count += 1
            return super().__repr__()

    title = CountingTitle("a title that no other test hashes")
    assert len({compute_fingerprint(build_pair((title, str(index))), b"") for index in range(2000)}) == 2000
    assert title.repr_count == 1
