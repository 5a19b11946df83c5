"""The order of a system's checkpoints."""

import re

_NUMBER = re.compile("([0-9]+)")


def checkpoint_order(checkpoint: str | None) -> tuple[list[str | int], str]:
    """Return a key for natural order: 900 comes before 1000, and no checkpoint before any."""
    # Text and numbers alternate, so like is always compared with like.
    pieces = _NUMBER.split((checkpoint or "").casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], checkpoint or ""
