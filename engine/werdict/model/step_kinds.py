"""The names for an alignment's steps. They stand apart so that the client's commands need not load NumPy."""

from typing import Literal

Operation = Literal["hit", "substitution", "deletion", "insertion"]
# How two ways of writing the same speech differ. Places in this list are stored: only append.
StyleKind = Literal["number", "contraction", "abbreviation", "spelling", "script", "spacing"]
