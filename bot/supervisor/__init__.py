"""Process supervision for `tcid-bot serve`: the webhook server, the workers and an embedded Redis."""
