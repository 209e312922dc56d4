"""Counts how a ranking of the corpus agrees with the labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...datasets.labels import Label, PairLocation
from .ranking import Ranked


@dataclass(frozen=True, slots=True)
class Truth:
    """What is known of each pair of a ranked corpus."""

    pinned: NDArray[np.bool_]
    judged: NDArray[np.bool_]
    """It is pinned and has a label."""
    wrong: NDArray[np.bool_]
    fix: NDArray[np.bool_]
    """It is on either side of a maintainer's fix."""
    change: NDArray[np.bool_]
    """It was drawn from a change, and is scored with what that shows."""
    written: NDArray[np.bool_]

    @classmethod
    def of(cls, ranked: Ranked, labels: Mapping[PairLocation, Label]) -> Truth:
        """Look up each pair's label."""
        found = [None if n in ranked.written else labels.get(place) for n, place in enumerate(ranked.places)]
        rows = [(1, x.value == "W", x.sampling == "fix", x.sampling == "change") if x else (0, 0, 0, 0) for x in found]
        labelled, wrong, fix, change = np.array(rows, dtype=bool).T
        written = np.zeros(len(found), bool)
        written[list(ranked.written)] = True
        wrong[[n for n, mistake in ranked.written.items() if mistake]] = True
        return cls(ranked.pinned, labelled & ranked.pinned, wrong, fix, change, written)

    def count(self, alarm: NDArray[np.bool_]) -> dict[str, int]:
        """Return how many pairs of each sort there are, and how many of them these alarms are on."""
        masks = {
            "pairs": self.pinned,
            "alarms": alarm & self.pinned,
            "labelled": alarm & self.judged,
            "right": alarm & self.judged & self.wrong,
            "fixes": self.fix & self.wrong,
            "caught": alarm & self.fix & self.wrong,
            "flagged_once_fixed": alarm & self.fix & ~self.wrong,
            "wrong_changes": self.change & self.wrong,
            "change_alarms": alarm & self.change,
            "change_alarms_right": alarm & self.change & self.wrong,
            "written": self.written & self.wrong,
            "written_caught": alarm & self.written & self.wrong,
            "rewordings_flagged": alarm & self.written & ~self.wrong,
        }
        return {name: int(mask.sum()) for name, mask in masks.items()}
