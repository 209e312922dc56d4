"""Trains the version 2 model, which `tcid.scoring.lexical` runs."""
