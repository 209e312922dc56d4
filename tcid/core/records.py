"""The values that pass between the parts of tcid.

Offsets count bytes of the source as it was saved, from 0, with the end excluded.
Lines count from 1. A line feed ends one, as in git, and so does a bare carriage return in a file that mostly has those.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["test", "summary", "param", "return", "throws", "comment"]


class Span(NamedTuple):
    """A range of bytes in a source."""

    start: int
    end: int


class Segment(NamedTuple):
    """A run of a description's text, and the bytes that it was read from.

    A piece is `literal` when its bytes spell its text. An escape, a `${}` or a line break is not.
    """

    span: Span
    text: str
    literal: bool


class ModelSpans(NamedTuple):
    """The source that a model reads for a pair, in reading order."""

    code: tuple[Span, ...]
    setup: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class DescriptionType:
    """A family of descriptions that one extractor reads, such as Jest titles or Javadoc. No stored hash includes it."""

    id: str
    rule_id: str
    """The rule that reports a contradiction in a description of this type."""
    language_name: str
    description_noun: str
    """What messages call the description: "the title says"."""
    code_noun: str
    """What messages call the code: "the test has"."""
    get_model_spans: Callable[[Pair], ModelSpans]
    """Returns the same spans for all pairs of this type that share their `code`."""
    requires_unique_text: bool = False
    """Whether two descriptions with the same context must differ."""


@dataclass(frozen=True, slots=True)
class Pair:
    """One description and the code that it speaks about."""

    kind: Kind
    line: int
    segments: tuple[Segment, ...]
    text: str
    """The pieces joined. A `param` or `throws` text starts with the name that follows its tag."""
    code: Span
    context: tuple[str, ...]
    """The `describe` titles or the class names around the pair, outermost first."""
    regions: Mapping[str, tuple[Span, ...]]
    """The parts of the code, and the hooks around it, by role. Each language lists its roles."""
    is_suppressed: bool = False
    """Whether a `tcid-ignore` comment suppresses its findings."""
    description_type: DescriptionType = field(kw_only=True, repr=False)
    is_identifier: bool = field(default=False, kw_only=True)
    """Whether `text` is a method's name as written. Other code may refer to it, so it is never edited."""
    has_syntax_error: bool = field(default=False, kw_only=True)
    """Whether a syntax error makes the code unreliable. Such a pair is reported as skipped instead of checked."""

    @property
    def extent(self) -> Span:
        """The bytes from the description's first character to its last."""
        return Span(self.segments[0].span.start, self.segments[-1].span.end)


@dataclass(frozen=True, slots=True)
class Edit:
    """Replacement text for a range of bytes within one line of a description."""

    span: Span
    replacement: str

    def apply(self, source: bytes) -> bytes:
        """Return the source with this edit made."""
        return apply_edits(source, [self])


def apply_edits(source: bytes, edits: Iterable[Edit]) -> bytes:
    """Return the source with edits made that do not overlap."""
    parts, at = [], 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        parts += [source[at : edit.span.start], edit.replacement.encode()]
        at = edit.span.end
    return b"".join([*parts, source[at:]])


def get_edited_spans(edits: Iterable[Edit]) -> list[Span]:
    """Return where the replacements lie once the edits are made, in order."""
    spans, shift = [], 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        start = edit.span.start + shift
        spans.append(Span(start, start + len(edit.replacement.encode())))
        shift = spans[-1].end - edit.span.end
    return spans


@dataclass(frozen=True, slots=True)
class Excerpt:
    """One line of a source, without its line ending, with the characters `start` to `end` marked."""

    line: int
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Finding:
    """A rule's report that a description contradicts its code."""

    path: str
    line: int
    kind: Kind
    rule: str
    score: float
    message: str
    """One line of Markdown. Words from the repository appear in it only inside code spans."""
    text: str
    suggestion: str | None
    """The whole corrected description, where there is a credible one."""
    edit: Edit | None
    """The suggestion as bytes, where its words are written out on one line. The editor says if it is safe."""
    claim: Excerpt
    """The line of the description that holds the doubted words."""
    evidence: Excerpt
    """The line of the code that contradicts them."""
    code_lines: tuple[int, int]
    """The first and last line of the pair's code."""
    fingerprint: str
    """Hexadecimal digits that identify the description within its file, wherever its lines move."""
    is_safe: bool = False
    """Whether the code determines the suggestion, so that it may be applied without a person's request."""
    is_outcome: bool = False
    """Whether the description and the code disagree about an outcome, so that the code may be the bug."""
    by_judge: bool = False
    flagged_range: tuple[int, int] = (0, 0)
    """The doubted characters of `text`."""
    source: bytes = field(default=b"", repr=False, compare=False)
    """The whole file as it was checked. Its findings share one copy."""

    @property
    def applicability(self) -> Literal["safe", "unsafe"] | None:
        """The class of the suggestion, or None without one."""
        return None if self.suggestion is None else "safe" if self.is_safe else "unsafe"


class CodeContext(NamedTuple):
    """What the judge sees of a pair's code."""

    language: str
    inside: str
    setup: str
    code: str


class Question(NamedTuple):
    """A pair as the judge sees it. It names no file, so equal pairs are one question."""

    kind: Kind
    text: str
    shown: CodeContext


class Answer(NamedTuple):
    """What the judge says of a question: W, V, C or X and, for W, what is wrong."""

    label: str
    words: str = ""
    evidence: str = ""
    corrected: str | None = None


@dataclass(slots=True)
class JudgeUsage:
    """What one run asked of the judge. It counts distinct questions."""

    read: int = 0
    cached: int = 0
    unread: int = 0
    requests: int = 0
    tokens: int = 0
    problem: str | None = None
    """What went wrong, in our own words. Without one, only the cap left questions unread."""
    is_unavailable: bool = False
    """Whether that is the endpoint's fault, and not the model's."""

    @property
    def has_failed(self) -> bool:
        """Whether pairs are unread and the judge read none, or none that was not in its cache."""
        is_every_request_rejected = not self.tokens and (self.requests > 0 or self.is_unavailable)
        return self.unread > 0 and (not self.read or is_every_request_rejected)


class Skipped(NamedTuple):
    """A file that could not be checked, in whole or in part, and why."""

    path: str
    reason: str


@dataclass(slots=True)
class Report:
    """The outcome of checking any number of files."""

    findings: list[Finding] = field(default_factory=list)
    pairs: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    judge: JudgeUsage | None = None
    hidden: int = 0
    """How many more findings the baseline holds."""

    def add(self, other: Report) -> None:
        """Take in the outcome of checking more files."""
        self.findings += other.findings
        self.pairs += other.pairs
        self.skipped += other.skipped
        self.hidden += other.hidden
