"""The ways in which the same speech can be written. The logic is here once, and `data/` has each language."""
