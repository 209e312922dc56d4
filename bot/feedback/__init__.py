"""Tracking of the outcomes of findings and of the reactions to them."""
