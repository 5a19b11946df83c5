"""The classes of characters by which the interning kernel splits text."""

import numpy as np
from numpy.typing import NDArray

# One class for each code point below 65,536.
Classes = NDArray[np.uint8]
# A solo character is a piece by itself, unless a mark follows it. Nothing is cut just after an opener.
ORDINARY, SPACE, SOLO, MARK, OPENER, CLOSER = range(6)
# Up to three words: anything longer in brackets is speech.
MAX_TAG_WORD = 24
MAX_TAG_LENGTH = 3 * MAX_TAG_WORD + 4 * 8 + 2
# In bytes, with room for the invisible characters that are deleted before tags are looked for.
TAG_REACH = 8 * MAX_TAG_LENGTH
