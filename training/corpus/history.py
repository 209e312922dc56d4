"""Finds the pairs whose description a change altered while their code stayed the same."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from tcid.core.changes import normalize_code
from tcid.core.records import Pair
from tcid.languages.source_filter import read_pairs_or_empty
from tcid.scoring.encoding import TYPE_IDS

from ..common.languages import Language

SOURCE_PATHSPECS: dict[Language, tuple[str, ...]] = {
    "jest": ("*.[jt]s", "*.[jt]sx", "*.[cm][jt]s"),
    "java": ("*.java",),
}
"""The files of each language, as git's pathspecs."""


def find_reworded_pairs(
    path: str, before: bytes, after: bytes, type_ids: Collection[str] = TYPE_IDS
) -> Iterator[tuple[Pair, Pair]]:
    """Yield the old and new version of each pair whose code stayed while its text or its context changed.

    Among pairs with equal code, those with unchanged descriptions are matched first, so that a move is no change.
    """
    old_groups, new_groups = _group_by_code(path, before, type_ids), _group_by_code(path, after, type_ids)
    for key, old_pairs in old_groups.items():
        removed, added = _subtract_pairs(old_pairs, new_groups[key]), _subtract_pairs(new_groups[key], old_pairs)
        if len(removed) == len(added):
            yield from zip(removed, added, strict=True)


def _group_by_code(path: str, source: bytes, type_ids: Collection[str]) -> dict[object, list[Pair]]:
    pairs, groups = read_pairs_or_empty(path, source, type_ids), defaultdict[object, list[Pair]](list)
    for pair, code in zip(pairs, normalize_code(source, pairs), strict=True):
        groups[pair.kind, code].append(pair)
    return groups


def _subtract_pairs(pairs: list[Pair], others: list[Pair]) -> list[Pair]:
    unmatched, remainder = Counter((pair.context, pair.text) for pair in others), []
    for pair in pairs:
        unmatched[pair.context, pair.text] -= 1
        if unmatched[pair.context, pair.text] < 0:
            remainder.append(pair)
    return remainder
