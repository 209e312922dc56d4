"""Stores the intermediate results of a run in its work directory."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tcid.errors import TcidError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`, so that an interrupted write leaves the previous file intact."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"{path.name}.part")
    temporary_path.write_bytes(content)
    temporary_path.replace(path)


def require_artifact(path: Path, step: str) -> Path:
    """Return `path`, or raise a `TcidError` that names the `step` that writes it."""
    if not path.exists():
        raise TcidError(f"{path} does not exist; run `tcid-train {step}` first")
    return path


@dataclass(frozen=True)
class ArtifactStore:
    """Pickled results by step and name. They are local to a run: a model directory holds no pickle."""

    directory: Path
    resume: bool = False
    """Whether the results of an interrupted run are reused."""

    def get_path(self, step: str, name: str) -> Path:
        """Return the file of the result `name` of `step`."""
        return self.directory / step / f"{name}.pickle"

    def save(self, step: str, name: str, value: object) -> None:
        """Store `value` as the result `name` of `step`."""
        write_atomically(self.get_path(step, name), pickle.dumps(value))

    def load(self, step: str, name: str) -> Any:
        """Return the result `name` of `step`."""
        return pickle.loads(require_artifact(self.get_path(step, name), step).read_bytes())

    def start_run(self, seed: int) -> None:
        """Record the start of a run, unless it resumes one, which must have had the same `seed`."""
        if not self.has_result("run", "start"):
            self.save("run", "start", seed)
        elif (previous_seed := self.load("run", "start")) != seed:
            raise TcidError(f"--resume: the interrupted run had --seed {previous_seed}")

    def is_reusable(self, path: Path) -> bool:
        """Return whether the run that is being resumed wrote `path`. Files from earlier runs are stale."""
        start = self.get_path("run", "start")
        return self.resume and path.is_file() and path.stat().st_mtime_ns >= start.stat().st_mtime_ns

    def has_result(self, step: str, name: str) -> bool:
        """Return whether the result `name` of `step` is reusable."""
        return self.is_reusable(self.get_path(step, name))

    def load_or_compute[Result](self, step: str, name: str, compute: Callable[[], Result]) -> Result:
        """Return the result `name` of `step` if it is reusable, or else compute and store it."""
        if self.has_result(step, name):
            result: Result = self.load(step, name)
        else:
            self.save(step, name, result := compute())
        return result
