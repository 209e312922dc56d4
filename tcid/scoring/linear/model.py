"""Logistic regression over named binary features, for the style rules."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from math import exp
from pathlib import Path
from typing import NamedTuple, Self

SHIPPED_WEIGHTS_DIRECTORY = Path(__file__).parents[2] / "models" / "taste"
WEIGHTS_VERSION = 1


class LinearModel(NamedTuple):
    """The weights and the threshold of one style rule."""

    threshold: float
    """The lowest score that is reported."""
    bias: float
    weights: dict[str, float]
    """The weight of each feature. An unlisted feature has weight 0."""

    def compute_logit(self, features: Iterable[str]) -> float:
        """Return the logit of a pair that has `features`."""
        return self.bias + sum(self.weights.get(feature, 0.0) for feature in sorted(features))

    def predict_probability(self, features: Iterable[str]) -> float:
        """Return the probability that a pair with `features` violates the rule, to three decimals."""
        return round(1 / (1 + exp(min(-self.compute_logit(features), 50))), 3)

    def serialize(self) -> bytes:
        """Return the content of a weights file. Its keys are a stored format."""
        document = {"version": WEIGHTS_VERSION, "threshold": self.threshold, "bias": self.bias, "traits": self.weights}
        return f"{json.dumps(document, indent=0)}\n".encode()

    @classmethod
    def deserialize(cls, content: bytes) -> Self:
        """Return the model in `content`, the bytes of a weights file."""
        document = json.loads(content)
        return cls(document["threshold"], document["bias"], document["traits"])


@cache
def load_linear_model(rule: str) -> LinearModel:
    """Return the shipped model of the style rule with the id `rule`."""
    return LinearModel.deserialize((SHIPPED_WEIGHTS_DIRECTORY / f"{rule}.json").read_bytes())


def bucketize_count(name: str, value: float, bounds: Sequence[float]) -> list[str]:
    """Return the feature `name>=bound` for each of the sorted `bounds` that `value` reaches: a cumulative encoding."""
    return [f"{name}>={bound}" for bound in bounds[: bisect_right(bounds, value)]]
