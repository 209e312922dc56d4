"""Job payloads, queues, leases and the retry policy."""
