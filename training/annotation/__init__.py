"""Selects descriptions to label, and collects their labels."""
