"""State in Redis other than jobs: repository records, the judge cache and metrics."""
