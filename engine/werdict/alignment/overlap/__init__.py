"""Overlapping speech: the order of the reference's words that suits a hypothesis best."""
