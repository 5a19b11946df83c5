"""What the metrics share that are counted for whole recordings, speaker by speaker."""

import zlib
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import orjson

from werdict.errors import InputError, LimitError
from werdict.metrics.base import Measurement
from werdict.model.corpus import Corpus
from werdict.model.counts import Ratio
from werdict.model.turns import recording_names, row_turns, turns_name_speakers

# On one side of one recording. Every speaker is aligned with every one of the other side.
MAX_SPEAKERS = 100
FIELD = "options.extra_metrics"


def crowded_recording(corpus: Corpus) -> str | None:
    """Return a recording that has too many speakers on one side, if there is one."""
    names = recording_names(corpus)
    for side in (corpus.reference, corpus.hypothesis):
        speakers = defaultdict[str, set[str | None]](set)
        for row, name in enumerate(names):
            speakers[name].update([turn.speaker for turn in row_turns(side, row)])
            if len(speakers[name]) > MAX_SPEAKERS:
                return name
    return None


def check_speakers(corpus: Corpus, metric: str, *, required: bool = True) -> None:
    """Raise an InputError if the reference names no speakers, or a recording has too many."""
    if required and not (any(corpus.reference.speakers or ()) or turns_name_speakers(corpus.reference)):
        detail = f"{metric} needs speakers, and the reference names none."
        remedy = "Give it as STM, SegLST or .nlp, or give each utterance a `speaker`."
        raise InputError("no_speakers", detail, remedy, field=FIELD)
    if (name := crowded_recording(corpus)) is not None:
        detail = (
            f"Recording {name!r} has more than {MAX_SPEAKERS} speakers on one side, the limit for {metric}."
        )
        remedy = "Give each utterance its `recording`, so that speakers are matched within it."
        raise LimitError("too_many_speakers", detail, remedy, field=FIELD)


def _turns_digest(corpus: Corpus, with_times: bool) -> int:
    """Return a checksum of which reference turns share a speaker. It adds across parts, and ignores names."""
    sums, ids = Counter[tuple[str, str | None]](), corpus.reference.ids_or_positions()
    for row, name in enumerate(recording_names(corpus)):
        spoken = defaultdict[str | None, list[object]](list)
        for place, turn in enumerate(row_turns(corpus.reference, row)):
            spoken[turn.speaker].append((place, len(turn.text), turn[2:4] if with_times else None))
        for speaker, turns in spoken.items():
            sums[name, speaker] += zlib.crc32(orjson.dumps([ids[row], turns]))
    return sum(zlib.crc32(str(total).encode()) for total in sums.values())


class RecordingCounts:
    """Gathers a ratio's counts. A recording's go in its first utterance."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._first_rows = {name: row for row, name in reversed([*enumerate(recording_names(corpus))])}
        self._counts = np.zeros((2, len(corpus)), np.int64)
        self._by_speaker: dict[tuple[int, str], tuple[int, int]] = {}

    def add(self, recording: str, speaker: str | None, errors: int, length: int) -> None:
        """Count a reference speaker's errors, or with None those that are nobody's."""
        row = self._first_rows[recording]
        self._counts[:, row] += errors, length
        if speaker is not None:
            self._by_speaker[row, speaker] = errors, length

    def measurement(self, output: str, *, with_times: bool = False, **more: Any) -> Measurement:
        errors, length = self._counts.sum(axis=1).tolist()
        totals = {
            "errors": errors,
            "length": length,
            "recording_count": len(self._first_rows),
            "reference_turns": _turns_digest(self._corpus, with_times),
        }
        return Measurement(
            totals | more, {output: Ratio(*self._counts)}, by_speaker={output: self._by_speaker}
        )
