"""`tcid check --interactive`: asks what to do with each finding."""
