"""Linear models for the style rules, and their features."""
