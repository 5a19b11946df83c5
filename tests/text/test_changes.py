import random

import pytest

from werdict.text.changes import marked_changes


def test_the_pieces_give_both_texts_back():
    chance = random.Random(1)
    for _ in range(300):
        texts = ["".join(chance.choices(["a", "bc", " ", "门", "น้", "ำ", ".", "'"], k=12)) for _ in range(2)]
        pieces = marked_changes(*texts)
        for text, left_out in zip(texts, ("added", "removed"), strict=True):
            assert "".join(piece for kind, piece in pieces if kind != left_out) == text


@pytest.mark.parametrize(
    ("before", "after", "old", "new"), [("开门吧", "开窗吧", "门", "窗"), ("ไปบ้าน", "ไปร้าน", "บ้", "ร้")]
)
def test_a_script_without_spaces_is_marked_by_the_letter(before, after, old, new):
    assert marked_changes(before, after)[1:3] == [("removed", old), ("added", new)]


def test_only_whole_words_near_a_change_are_kept():
    filler = "something " * 100
    first, _, _, last = marked_changes(f"{filler}by {filler}", f"{filler}like {filler}")
    assert first[1].split() == ["…", *["something"] * 12]
    assert last[1].split() == [*["something"] * 12, "…"]
