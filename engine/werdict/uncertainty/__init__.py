"""The confidence interval of one result."""
