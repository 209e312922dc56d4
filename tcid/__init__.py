"""Finds test titles (Jest, JUnit) and doc comments (Javadoc, JSDoc) that contradict their code."""

from .errors import TcidError

__all__ = ["Finding", "Report", "Skipped", "TcidError", "check", "fix", "update_baseline"]

TYPE_CHECKING = False  # Type checkers recognize the name. Importing `typing` would delay the SIGINT handler.
if TYPE_CHECKING:
    from .api import check, fix, update_baseline
    from .core.records import Finding, Report, Skipped
else:

    def __getattr__(name: str) -> object:
        """Import `name` on first use: the bot's receiver needs this package's errors, but not NumPy or a parser."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(".core.records" if name[0].isupper() else ".api", __name__), name)
