"""The models that tcid ships, with their training code."""
