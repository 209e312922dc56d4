"""The RQ worker process and its periodic maintenance tasks."""
