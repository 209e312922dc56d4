"""Measures a judge on the mistakes that maintainers of unseen repositories went on to fix."""

import os
from collections import Counter
from collections.abc import Iterator
from statistics import mean, median

from tcid.config.settings import Config
from tcid.core.formatting import describe_judge_usage
from tcid.core.records import Finding, JudgeUsage, Report
from tcid.errors import TcidError
from tcid.judge.cache import Cache, open_user_cache
from tcid.judge.flow import judge_files
from tcid.judge.questions import build_question
from tcid.judge.request_queue import Answers, JudgeRequestQueue, request_answers
from tcid.judge.settings import JudgeSettings, read_judge_settings
from tcid.languages.source_filter import read_pairs
from tcid.linter.checker import Checker
from tcid.project.progress import track_progress
from tcid.scoring.loader import load_scorer
from tcid.text.terms import PART

from ..common.languages import LANGUAGES, Language, get_language
from ..common.run_config import RunConfig
from ..corpus.clone import clone_repositories
from ..datasets.dev_fixes import Fix, get_fix_repository, read_fixes
from .tables import format_proportion, format_table


def require_judge() -> JudgeSettings:
    """Return the judge that the environment names, or raise `TcidError`."""
    if settings := read_judge_settings(os.environ):
        return settings
    raise TcidError("name a judge with TCID_JUDGE_URL and TCID_JUDGE_MODEL")


def clone_fix_repositories(config: RunConfig, language: Language, host: str) -> str:
    """Clone the missing repositories of the `dev` fixes in `language`."""
    repositories = {
        each.name: each for each in map(get_fix_repository, read_fixes(config)) if each.language == language
    }
    return clone_repositories(config, list(repositories.values()), host)


def evaluate_judge(config: RunConfig, count: int) -> str:
    """Measure the judge on the commits that introduced `count` mistakes, and on their corrections."""
    fixes = read_fixes(config)[:count]
    with open_user_cache() as cache:
        evaluation = _JudgeEvaluation(config, require_judge(), cache)
        for fix in track_progress(fixes, "Judging", len(fixes)):
            evaluation.add_fix(fix)
    report = format_table(("", *(language.capitalize() for language in LANGUAGES)), evaluation.iterate_rows())
    report += "".join(f"\n\nSome answers were not usable: {problem}." for problem in sorted(evaluation.problems))
    (config.work_directory / "report").mkdir(parents=True, exist_ok=True)
    (config.work_directory / "report" / "judge.md").write_text(f"# The judge\n\n{report}\n", "utf-8")
    return f"{len(fixes)} fixes\n\n{report}\n\nin {config.work_directory / 'report' / 'judge.md'}"


class _JudgeEvaluation:
    def __init__(self, config: RunConfig, settings: JudgeSettings, cache: Cache) -> None:
        self._config, self._settings, self._cache, self._scorer = config, settings, cache, load_scorer(None)
        self.problems: set[str] = set()
        self._counts = {language: Counter[str]() for language in LANGUAGES}
        self._tokens: dict[Language, list[int]] = {language: [] for language in LANGUAGES}

    def add_fix(self, fix: Fix) -> None:
        language, path = get_language(fix["path"]), fix["path"]
        counts, corrected = self._counts[language], self._require_source(fix, fix["commit"])
        queue = JudgeRequestQueue()
        for pair in read_pairs(path, corrected):
            if (pair.line, pair.kind) == (fix["fixed_line"], fix["kind"]):
                queue.add_question(build_question(pair, corrected), None)
        (answers,), usage = request_answers([queue], self._settings, self._cache)
        self._record_usage(usage, counts)
        counts.update(corrected=usage.read, flagged=len(answers))
        if not (origin := fix.get("origin")):
            return
        source = self._require_source(fix, origin["commit"])
        previous_source = self._read_source(fix, f"{origin['commit']}^")

        def check_file(path: str, queue: JudgeRequestQueue | None, answers: Answers | None) -> Report:
            return Checker(Config(), self._scorer, answers).check(path, source, previous_source, queue)

        judged_files = judge_files([path], check_file, self._settings, self._cache)
        self._record_usage(usage := judged_files.usage, counts)
        (without_judge,), findings = judged_files.initial_reports, judged_files.build_report().findings
        caught = next((each for each in findings if each.line == origin["line"]), None)
        counts.update(
            errors=1,
            caught=bool(caught),
            without_judge=any(each.line == origin["line"] for each in without_judge.findings),
        )
        counts.update(
            pairs=without_judge.pairs - 1, others=sum(each.by_judge and each is not caught for each in findings)
        )
        if caught and caught.by_judge and caught.suggestion:
            counts.update(suggested=1, agreed=_is_within_fix(caught, fix))
        if not usage.cached:
            self._tokens[language].append(usage.tokens)

    def iterate_rows(self) -> Iterator[list[str]]:
        proportions = {
            "caught in the commit that brought them in": ("caught", "errors"),
            "the same by the shipped model alone": ("without_judge", "errors"),
            "corrected texts that the judge flags": ("flagged", "corrected"),
            "other touched pairs that it flags": ("others", "pairs"),
            "its suggestions that stay within the maintainer's edit": ("agreed", "suggested"),
            "pairs for which it gave a usable answer": ("read", "asked"),
        }
        for name, (part, whole) in proportions.items():
            yield [name, *(format_proportion(counts[part], counts[whole]) for counts in self._counts.values())]
        token_cells = (
            f"{median(each):,.0f}; {mean(each):,.0f}" if each else "none uncached" for each in self._tokens.values()
        )
        yield ["tokens for a commit's file: median; mean", *token_cells]

    def _record_usage(self, usage: JudgeUsage, counts: Counter[str]) -> None:
        """Add `usage` to `counts`, or raise `TcidError` if the endpoint was unavailable."""
        if usage.is_unavailable:
            raise TcidError(f"{describe_judge_usage(usage)} Its answers so far are cached, so run this again.")
        self.problems.update([usage.problem] if usage.problem else [])
        counts.update(asked=usage.read + usage.unread, read=usage.read)

    def _require_source(self, fix: Fix, commit: str) -> bytes:
        if (source := self._read_source(fix, commit)) is None:
            raise TcidError(f"the clone of {fix['repo']} lacks {fix['path']} at {commit}; it needs its history")
        return source

    def _read_source(self, fix: Fix, commit: str) -> bytes | None:
        return next(get_fix_repository(fix).read_blobs(self._config.clones_directory, [(commit, fix["path"])]))


def _is_within_fix(finding: Finding, fix: Fix) -> bool:
    """Return whether the suggestion of `finding` removes and adds only words that `fix` did."""
    old, new = ({part.lower() for part in PART.findall(text or "")} for text in (finding.text, finding.suggestion))
    return old != new and old - new <= set(fix["removed"]) and new - old <= set(fix["added"])
