"""Every GitHub API request. Only this package imports PyGithub; it returns the value types of `types`."""
