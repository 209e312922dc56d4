"""Check a change and publish its review. Shared with the Action, so it imports neither Redis nor Flask."""
