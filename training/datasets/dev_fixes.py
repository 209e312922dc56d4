"""The mistakes that maintainers of `dev` repositories later fixed, as pointers."""

from ..common.hashing import hash_text
from ..common.jsonl import Row, read_versioned_rows
from ..common.languages import get_language
from ..common.run_config import RunConfig
from ..corpus.repositories import Repository

Fix = Row

_HEADER = {"format": "tcid-fixes", "version": 1}


def read_fixes(config: RunConfig) -> list[Fix]:
    """Return the fixes of the `dev` split, in an order that makes any prefix a random sample."""
    _, fixes = read_versioned_rows(config.require_data_directory() / "dev-fixes.jsonl", _HEADER)
    return sorted(fixes, key=lambda fix: hash_text(f"{fix['commit']} {fix['path']} {fix['line']}"))


def get_fix_repository(fix: Fix) -> Repository:
    """Return the repository that `fix` was made in."""
    return Repository(fix["repo"], get_language(fix["path"]), fix["commit"])
