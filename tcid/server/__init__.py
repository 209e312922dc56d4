"""The language server behind `tcid server`. No other command imports it, because pygls is slow to load."""
