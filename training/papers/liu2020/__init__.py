"""Liu et al. 2020, "Learning based and Context Aware Non-Informative Comment Detection", rebuilt."""
