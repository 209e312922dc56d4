"""Converts a file's bytes to findings and edits, without I/O."""
