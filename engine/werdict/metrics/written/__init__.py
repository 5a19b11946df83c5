"""Metrics that need the text as it was written: its punctuation, its capitals and its tagged spans."""
