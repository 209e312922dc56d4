"""Extractors for JavaScript and TypeScript: test titles and JSDoc."""
