"""Per-job dependencies: the GitHub installation, Redis, the scorer and the judge's settings."""

from dataclasses import dataclass

from redis import Redis

from tcid.judge.settings import JudgeSettings
from tcid.scoring.base import Scorer

from ..github.app import Installation
from ..github.pull_request import PullRequestClient
from ..github.repository import RepositoryClient
from ..github.types import PullRequest, RepositoryInfo
from ..jobs.types import PullRequestJob, RepositoryJob
from ..review.check import ChangeChecker, fetch_pull_changeset
from ..review.repository_config import RepositoryConfig
from ..review.selection import ReviewPlan, plan_review
from ..storage.repository_store import RepositoryStore


@dataclass(frozen=True, slots=True)
class JobContext:
    """One job's installation, and the resources that its worker shares between jobs."""

    installation_id: int
    installation: Installation
    redis: Redis
    scorer: Scorer
    judge: JudgeSettings | None
    received_at: float
    """The Unix time of the job's webhook delivery."""

    def open_store(self, repository: RepositoryInfo) -> RepositoryStore:
        """Return the store of `repository`."""
        return RepositoryStore(self.redis, self.installation_id, repository)

    def open_repository(self, job: RepositoryJob) -> RepositoryClient:
        """Return a client for the repository of `job`."""
        return RepositoryClient(self.installation, job.repository, job.repository_id)

    def open_pull(self, job: PullRequestJob) -> PullRequestClient:
        """Return a client for the pull request of `job`."""
        return PullRequestClient(self.open_repository(job), job.number)

    def check_pull(
        self, client: PullRequestClient, pull: PullRequest, repository_config: RepositoryConfig
    ) -> ReviewPlan:
        """Check `pull`. The judge reads a private repository's code only if `repository_config` consents."""
        judge_cache = self.open_store(pull.repository).open_judge_cache(pull.number)
        checker = ChangeChecker(self.scorer, self.judge, judge_cache, is_private=pull.repository.is_private)
        result = checker.check_change(fetch_pull_changeset(client, pull), repository_config)
        return plan_review(result, client.list_own_comments() if result.report.findings else [])
