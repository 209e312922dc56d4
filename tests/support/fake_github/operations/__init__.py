"""The handler of each API operation, with the rules that GitHub enforces beyond its schemas."""

from . import apps, checks, comments, git, pulls, registration
from .handling import HANDLERS, ApiError, require_found

__all__ = ["HANDLERS", "ApiError", "apps", "checks", "comments", "git", "pulls", "registration", "require_found"]
