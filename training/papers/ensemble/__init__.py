"""Our best models for the two papers' data."""
