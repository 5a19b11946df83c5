"""The JSON shapes of results, analyses and comparisons."""
