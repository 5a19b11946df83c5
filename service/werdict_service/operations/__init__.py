"""Everything that a caller can do, as plain functions that the API and the pages share.

Each takes the context and the caller, checks the role, and raises `Problem` or `InputError`.
"""
