"""Builds and verifies the edits that findings suggest, without I/O."""
