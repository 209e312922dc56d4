"""The webhook server. It enqueues jobs and never loads the model."""
