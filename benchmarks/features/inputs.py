"""What is scored: cased and punctuated speech with a real recognizer's errors, and labels to slice by."""

import json
import random
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import cycle, islice, pairwise
from operator import itemgetter
from typing import Any

from benchmarks import corpora
from benchmarks.files import SIDES, WRITERS, Files, Record

VENDORS = ("microsoft", "amazon", "google")
_UTTERANCES_A_RECORDING = 200


@dataclass(frozen=True)
class Submission:
    files: Files
    options: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    # The same input as a JSON body, which HTTP then sends in place of the files.
    records: list[Record] | None = None


def records_of(pairs: corpora.Pairs, a_recording: int = _UTTERANCES_A_RECORDING) -> list[Record]:
    return [
        {
            "id": f"call{row // a_recording:04}-{row:06}",
            "reference": " ".join(reference.split()),
            "hypothesis": " ".join(hypothesis.split()),
            "speaker": f"voice{row // a_recording}x{row % 3}",
            "recording": f"call{row // a_recording:04}",
        }
        for row, (reference, hypothesis) in enumerate(zip(*pairs, strict=True))
    ]


@cache
def turns(count: int, vendor: str = VENDORS[0]) -> list[Record]:
    return records_of(corpora.turns(count, vendor))


def calls(vendor: str = VENDORS[0]) -> list[Record]:
    return records_of(corpora.calls(vendor), a_recording=1)


def with_metadata(records: list[Record], columns: int) -> list[Record]:
    """Categories and measurements, in turn."""
    chance = random.Random(5)
    return [
        record
        | {
            f"label_{column}": round(chance.random(), 3) if column % 2 else f"kind {chance.randrange(8)}"
            for column in range(columns)
        }
        for record in records
    ]


def with_entities(records: list[Record]) -> list[Record]:
    """Tag every seventh word, which is about as many as in Earnings-21."""

    def spans(text: str) -> list[tuple[int, int, str]]:
        return [(*word.span(), f"CLASS{len(word[0]) % 9}") for word in list(re.finditer(r"\S+", text))[3::7]]

    return [record | {"entities": spans(record["reference"])} for record in records]


def consultations(count: int, overlapping: bool = True) -> Files:
    """Return about `count` turns of two speakers. Past the real ones, they come again under new names."""
    sides = [
        json.loads((corpora.DATA / f"conversations/calls.{side}.json").read_text()) for side in ("ref", "hyp")
    ]
    names = list(dict.fromkeys(turn["session_id"] for turn in sides[0]))
    chosen = list(islice(cycle(names), max(1, round(count * len(names) / len(sides[0])))))
    files = {}
    for role, side in zip(SIDES, sides, strict=True):
        said = [
            turn | {"session_id": f"visit{number}"}
            for number, name in enumerate(chosen)
            for turn in sorted(
                (turn for turn in side if turn["session_id"] == name), key=itemgetter("start_time")
            )
        ]
        for turn, following in pairwise([] if overlapping else said):
            if turn["session_id"] == following["session_id"]:
                turn["end_time"] = min(turn["end_time"], following["start_time"])
        files[role] = {f"{role}.json": json.dumps(said).encode()}
    return files


def submission(records: list[Record], format: str = "kaldi", **options: Any) -> Submission:
    return Submission(WRITERS[format](records), options)
