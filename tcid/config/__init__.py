"""Parses `.tcid.toml`, and resolves the settings of each path."""
