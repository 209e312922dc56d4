"""Measures and calibrates any model from a table of its scores."""
