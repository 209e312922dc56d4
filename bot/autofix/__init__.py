"""Fix pull requests: branch scans, correction selection, and the life cycle of the branch and pull request."""
