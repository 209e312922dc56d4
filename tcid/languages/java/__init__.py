"""Extractors for Java: Javadoc, JUnit test names and whole comments."""
