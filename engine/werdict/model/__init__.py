"""Data types and static tables, which every other layer builds on."""
