"""Reads the repositories that training learns from."""
