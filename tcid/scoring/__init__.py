"""Scores pairs with a model. Code outside this package uses only `base`, `loader` and `cache`."""

SENSITIVITIES = ("low", "normal", "high")
"""The names of a model's thresholds, from the fewest findings to the most."""
