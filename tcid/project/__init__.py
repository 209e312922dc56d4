"""Reads and writes projects: the filesystem, git and worker processes."""
