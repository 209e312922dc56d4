"""Value types and pure helpers that every other package uses."""
