"""The warnings of several results that are shown side by side."""

from collections.abc import Iterable, Sequence


def merged_warnings(systems: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """Those that all systems have come once, and the others under their system's name."""
    named = list(systems)
    shared = [note for _, notes in named[:1] for note in notes if all(note in own for _, own in named)]
    return [*shared, *(f"{name}: {note}" for name, notes in named for note in notes if note not in shared)]
