"""Metrics beyond the error rate, each from figures that add across parts."""
