"""The order in which sclite prefers equal choices once it has split words into characters."""

import numpy as np

from werdict.kernels.lattice_model import BAR, CLOSE, OPEN, OPTIONAL, REQUIRED
from werdict.model.alignments import Tokens
from werdict.text.tokenizer import Tokenizer


def _reordered(choices: list[list[int]], is_split: list[bool]) -> list[int]:
    """Order the choices: those whose last word stays whole, then single words, then the rest in reverse."""

    def rank(place: int) -> tuple[int, int]:
        words = [item for item in choices[place] if item not in (OPTIONAL, REQUIRED)]
        if not words or words[-1] < 0 or not is_split[words[-1]]:
            return 0, place
        return (1, place) if len(words) == 1 else (2, -place)

    items = [item for place in sorted(range(len(choices)), key=rank) for item in (BAR, *choices[place])]
    return [OPEN, *items[1:], CLOSE]


def as_sclite_orders_them(streams: Tokens, tokenizer: Tokenizer) -> Tokens:
    (characters, offsets), vocabulary = tokenizer.spellings()[0], tokenizer.character_vocabulary
    words = zip(tokenizer.word_vocabulary, characters[offsets[:-1]].tolist(), strict=True)
    is_split = [word != vocabulary[first] for word, first in words]
    # The whole batch is the one choice of an outermost alternation.
    opened: list[list[list[int]]] = [[[]]]
    for item in streams.ids.tolist():
        if item == OPEN:
            opened.append([[]])
        elif item == BAR:
            opened[-1].append([])
        elif item == CLOSE:
            choices = opened.pop()
            opened[-1][-1] += _reordered(choices, is_split)
        else:
            opened[-1][-1].append(item)
    return Tokens(np.array(opened[0][0], np.int32), streams.offsets)
