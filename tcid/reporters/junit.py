"""Writes a report as JUnit XML: one test suite, with a failed test case for each finding."""

import re
from functools import cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..core.formatting import describe_judge_usage, escape_unprintable
from ..core.records import Report
from ..project.paths import get_repository_path
from . import truncation
from .messages import describe_totals
from .ranking import rank_findings
from .text import format_finding

if TYPE_CHECKING:
    from ..editing.editor import EditResult

_NONCHARACTERS = re.compile("[\ufffe\uffff]")
"""The code points that XML 1.0 forbids and `escape_unprintable` keeps."""
_MAX_NAME_CHARACTERS = 120
_FINGERPRINT_DIGITS = 8


def write_report(report: Report, edit_result: EditResult | None = None) -> None:
    """Print `report` in ASCII, so that it does not depend on the encoding of standard output."""
    root = Element("testsuites", name="tcid")
    suite = SubElement(root, "testsuite", name="tcid")
    resolve_path, reasons = cache(get_repository_path), dict(edit_result.refused if edit_result else ())
    for finding in rank_findings(report.findings):
        path = resolve_path(finding.path)
        # CI servers identify a test by its class name and name, so the name is unique and has no line number.
        name = f"{finding.rule}: {finding.text[:_MAX_NAME_CHARACTERS]} ({finding.fingerprint[:_FINGERPRINT_DIGITS]})"
        lines = [line.plain for line in format_finding(finding, path)]
        lines += [f"not fixed: {reasons[finding]}"] if finding in reasons else []
        failure = SubElement(_add_test_case(suite, path, name), "failure", type=finding.rule)
        failure.set("message", _sanitize_text(truncation.truncate_message(finding)))
        failure.text = "\n".join(map(_sanitize_text, lines))
    for path, reason in report.skipped:
        SubElement(_add_test_case(suite, resolve_path(path), "skipped"), "skipped").text = _sanitize_text(reason)
    if not report.findings:  # Jenkins fails a build whose report has no test case.
        _add_test_case(suite, "tcid", "no findings")
    for element in (root, suite):
        element.attrib |= {"tests": str(len(suite)), "failures": str(len(report.findings)), "errors": "0"}
    suite.set("skipped", str(len(report.skipped)))
    summary = [describe_totals(report, edit_result), *([describe_judge_usage(report.judge)] if report.judge else [])]
    SubElement(suite, "system-out").text = "\n".join(map(_sanitize_text, summary))
    indent(root)
    print('<?xml version="1.0" encoding="UTF-8"?>', tostring(root, "us-ascii").decode(), sep="\n")


def _add_test_case(suite: Element, path: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=_sanitize_text(path), name=_sanitize_text(name))


def _sanitize_text(text: str) -> str:
    return _NONCHARACTERS.sub("\ufffd", escape_unprintable(text))
