"""Metrics beyond the error rate, one module each. model/metric_specs.py is their table."""
