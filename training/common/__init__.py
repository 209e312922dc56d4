"""Configuration, storage and logging that every step shares."""
