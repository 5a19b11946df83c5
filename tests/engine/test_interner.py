import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from werdict.text.boundaries import boundary_classes
from werdict.text.interner import Interner

# Lengths around the key's 8 and 16 bytes and the 64-byte block, on words that differ only at their ends.
words = st.builds(
    lambda length, end: "w" * length + end,
    st.sampled_from([0, 1, 6, 7, 8, 14, 15, 16, 17, 31, 32, 33, 62, 63, 64, 130]),
    st.sampled_from(["a", "b", "é", "你", "\x01", "[", ">", "😀"]),
)
rows = st.lists(st.lists(words | st.sampled_from(" \t\n"), max_size=30).map(" ".join), max_size=8)


def spelled(symbols, tokens):
    strings = symbols.strings()
    assert len(set(strings)) == len(strings)
    return [[strings[token] for token in tokens.row(row)] for row in range(len(tokens.offsets) - 1)]


@given(rows, rows)
def test_pieces_are_what_split_gives_and_ids_last(first, second):
    symbols = Interner(boundary_classes())
    earlier, later = symbols.intern(first), symbols.intern(second)
    assert spelled(symbols, earlier) + spelled(symbols, later) == [row.split() for row in first + second]


@pytest.mark.parametrize("longest", [1, 3, 40])
def test_the_table_grows_without_losing_a_piece(longest):
    rng, symbols = random.Random(longest), Interner(boundary_classes())
    for count in (1, 3000, 90_000):
        texts = [" ".join(f"{rng.getrandbits(4 * rng.randint(1, longest)):x}" for _ in range(count))] * 2
        assert spelled(symbols, symbols.intern(texts)) == [text.split() for text in texts]


def test_a_text_in_which_every_byte_is_a_piece_or_a_row():
    symbols = Interner(boundary_classes(scripts=True))
    texts = ["a你" * 3000, *[""] * 5000, *"abc" * 3000]
    assert spelled(symbols, symbols.intern(texts)) == [list(text) for text in texts]
