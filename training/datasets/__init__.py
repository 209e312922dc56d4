"""Labels, and the corpus files that they refer to."""
