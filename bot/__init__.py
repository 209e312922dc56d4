"""The GitHub App: a webhook server and the workers that review pull requests."""
