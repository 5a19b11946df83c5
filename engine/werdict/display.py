"""Users' text in a terminal."""

import re
import unicodedata

# These would move the cursor, start a line or turn the text round.
CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return text if text.isprintable() else CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def display_width(text: str) -> int:
    """In the cells of a terminal."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)
