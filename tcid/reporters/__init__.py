"""The output formats: one module each, imported on first use."""

from collections.abc import Callable
from importlib import import_module

from .messages import describe_skipped

__all__ = ["WRITERS", "describe_skipped", "write_diff"]


def _create_lazy_writer(name: str) -> Callable[..., None]:
    return lambda *arguments: import_module(f"{__name__}.{name}").write_report(*arguments)


WRITERS = {name: _create_lazy_writer(name) for name in ("text", "json", "sarif", "github", "gitlab", "junit", "html")}
"""Each takes a `Report` and, after `--fix`, the `EditResult` that preceded it."""
write_diff = _create_lazy_writer("diff")
