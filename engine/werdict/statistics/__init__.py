"""Intervals, comparisons, rankings and the gate."""
