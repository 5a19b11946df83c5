"""Entities stay on their words when a reference changes."""

import pytest

from werdict.formats.pairing.timelines import by_recording
from werdict.model.corpus import Entity, Transcripts
from werdict.model.versions import corrected, with_labels_of

TAGGED = Transcripts(
    ["we met Ana Ruiz today", "yes"], ["u1", "u2"], entities=[[Entity("PERSON", 7, 15)], None]
)


def covered(side):
    rows = zip(side.texts, side.entities, strict=True)
    return [text[start:end] for text, spans in rows for _, start, end in spans or ()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("So, we met Aunt Ana Ruiz.", ["Ana Ruiz"]),
        ("we met Hannah de Ruiz today", ["Hannah de Ruiz"]),
        ("we saw Anna Ruez today", ["Anna Ruez"]),
        ("we met today", []),
        ("", []),
    ],
)
def test_a_correction_or_a_new_version_moves_the_spans(text, words):
    newer, taken = with_labels_of(TAGGED, Transcripts(["no", "new", text], ["u2", "u3", "u1"]))
    assert covered(corrected(TAGGED, {0: text})) == covered(newer) == words
    assert taken == ["entities"]


def test_turns_that_are_joined_keep_their_spans():
    turns = Transcripts(
        ["to Lima", "", "Ana went", "Ana went"],
        recordings=["r", "r", "r", "s"],
        starts=[5.0, 1.0, 2.0, 2.0],
        entities=[[Entity("GPE", 3, 7)], None, [Entity("PERSON", 0, 3)], None],
    )
    assert covered(by_recording(turns)) == ["Ana", "Lima"]
