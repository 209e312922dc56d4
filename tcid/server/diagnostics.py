"""Converts findings and errors to the protocol's diagnostics."""

from lsprotocol import types

from ..core.records import Finding
from ..rules.registry import RULES
from .positions import PositionMap

_SOURCE = "tcid"


def build_diagnostic(finding: Finding, uri: str, positions: PositionMap) -> types.Diagnostic:
    """Return a diagnostic on the flagged words of `finding`, with its evidence as related information."""
    is_style = RULES[finding.rule].is_style
    evidence = types.DiagnosticRelatedInformation(
        types.Location(uri, positions.convert_excerpt(finding.evidence)),
        "The described code" if is_style else "The code that contradicts the description",
    )
    return types.Diagnostic(
        range=positions.convert_excerpt(finding.claim),
        message=finding.message,
        severity=types.DiagnosticSeverity.Information if is_style else types.DiagnosticSeverity.Warning,
        code=finding.rule,
        source=_SOURCE,
        related_information=[evidence],
    )


def build_error_diagnostic(error: Exception) -> types.Diagnostic:
    """Return a diagnostic at the start of a document that `error` prevented from being checked."""
    start = types.Position(0, 0)
    message = f"This file was not checked: {error}"
    return types.Diagnostic(types.Range(start, start), message, types.DiagnosticSeverity.Error, source=_SOURCE)
