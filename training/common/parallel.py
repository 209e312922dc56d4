"""Runs a job on each of many inputs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from tcid.project.parallel import map_in_parallel
from tcid.project.progress import track_progress

from .run_config import RunConfig


def run_jobs[Config: RunConfig, Item, Result](
    config: Config, title: str, job: Callable[[Config, Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Yield `job(config, item)` for each of `items`, in order, with a progress bar named `title`."""
    # The threads of torch and scikit-learn do not survive a fork.
    results = map_in_parallel(partial(job, config), items, config.job_count, start_method="spawn")
    return track_progress(results, title, len(items))
