"""What is scored: cased and punctuated speech with a real recognizer's errors, and labels to slice by."""

import random
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from benchmarks import corpora
from benchmarks.files import WRITERS, Files, Record

VENDORS = ("microsoft", "amazon", "google")
_UTTERANCES_A_RECORDING = 200


@dataclass(frozen=True)
class Submission:
    files: Files
    options: dict[str, Any] = field(default_factory=dict)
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


def submission(records: list[Record], format: str = "kaldi", **options: Any) -> Submission:
    return Submission(WRITERS[format](records), options)
