"""Findings with given edits, for testing the editor without a model."""

import re

from tcid.core.offsets import make_edit
from tcid.core.records import Excerpt, Finding
from tcid.editing.editor import plan_edits
from tcid.editing.snapshots import get_snapshot_path
from tcid.languages import extract_pairs


def build_findings(path, source, old="WRONG", new="right", lines=None):
    """Yield a finding that replaces the first match of `old` with `new` in each description, or those on `lines`."""
    for pair in extract_pairs(path, source):
        if (match := re.search(old, pair.text)) and (lines is None or pair.line in lines):
            suggestion = pair.text[: match.start()] + new + pair.text[match.end() :]
            edit, excerpt = make_edit(pair, source, *match.span(), new), Excerpt(pair.line, "", 0, 0)
            yield Finding(
                path, pair.line, pair.kind, "", 1, "", pair.text, suggestion, edit, excerpt, excerpt, (0, 0), ""
            )


def plan_test_edits(path, source, snapshots=None, **options):
    return plan_edits(path, source, build_findings(path, source, **options), {get_snapshot_path(path): snapshots}.get)
