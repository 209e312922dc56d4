"""One module per job type. A handler takes a `JobContext` and a job, and returns a summary for the log."""
