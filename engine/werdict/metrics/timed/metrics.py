"""tcpWER and tcORC-WER as rows of the table of metrics."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from werdict.alignment.speaking import Speaking, unaligned
from werdict.alignment.verification import failed_check
from werdict.errors import InputError, LimitError
from werdict.kernels.streams import HIT_GAIN, SUBSTITUTION_GAIN
from werdict.kernels.timed import pair_gains, windows
from werdict.kernels.timed_check import heaviest_chains, pairs_in_reach
from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.metrics.by_recording import FIELD, RecordingCounts, check_speakers
from werdict.metrics.matching import best_partners
from werdict.metrics.timed.combination import best_streams, make_plan
from werdict.metrics.timed.recordings import Recording, grouped, recordings_of
from werdict.model.corpus import Corpus
from werdict.model.counts import ratio
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.model.ragged import encode
from werdict.model.tally import Tally
from werdict.model.turns import recording_names
from werdict.text.tokenizer import Tokenizer

# Raise it with any change that can alter a count.
VERSION = 1
MAX_MEMORY = 600_000_000
# Seconds, on a busy core: for a pair of words in reach of each other, and for a cell of tcORC-WER's tables.
_A_PAIR, _A_CELL = 6e-8, 1e-9
_GAINS = HIT_GAIN, SUBSTITUTION_GAIN
# A reference speaker, or None for the words that are nobody's, with their errors and their length.
SpeakerCounts = tuple[str | None, int, int]


def _check_times(side: str, speaking: Speaking, names: list[str], metric: str) -> None:
    pieces = speaking.pieces
    rows = pieces.turn_rows[pieces.piece_turns]
    if len(untimed := np.flatnonzero(np.isnan(pieces.starts))):
        raise InputError(
            "no_times",
            f"{metric} needs times, and the {side} of recording {names[rows[untimed[0]]]!r} has none.",
            "Give both sides as STM, CTM, SegLST, subtitles or a response with times, or ask for cpwer.",
            field=FIELD,
        )
    if len(backwards := np.flatnonzero(pieces.ends < pieces.starts)):
        start, end = pieces.starts[backwards[0]], pieces.ends[backwards[0]]
        detail = (
            f"In the {side} of recording {names[rows[backwards[0]]]!r}, "
            f"a segment ends at {end:g} seconds, before its start at {start:g}."
        )
        raise InputError("no_times", detail, "Give the end as a time, not a duration.", field=FIELD)


class _TimedMetric(Metric):
    name: str
    needs_speakers: bool
    remedy: str

    def effort(self, recording: Recording) -> tuple[float, float]:
        """Return the seconds and the bytes that a recording will take."""
        raise NotImplementedError

    def count(self, recording: Recording, verify: bool) -> Iterator[SpeakerCounts]:
        raise NotImplementedError

    def validate(self, corpus: Corpus, options: Options, limits: Limits) -> None:
        check_speakers(corpus, self.name, required=self.needs_speakers)
        names, tokenizer = recording_names(corpus), Tokenizer(options)
        said, heard = (
            unaligned(corpus, side, tokenizer, options.unit) for side in ("reference", "hypothesis")
        )
        _check_times("reference", said, names, self.name)
        _check_times("hypothesis", heard, names, self.name)
        distinct = list(dict.fromkeys(names))
        for recording in recordings_of((said, heard), (distinct, encode(names, distinct)), options.collar):
            seconds, memory = self.effort(recording)
            if seconds > limits.part_seconds or memory > MAX_MEMORY:
                excess = (
                    f"longer than a part may run ({limits.part_seconds:g} seconds, WERDICT_PART_SECONDS)"
                    if seconds > limits.part_seconds
                    else f"more than {MAX_MEMORY // 10**6} MB of memory"
                )
                detail = (
                    f"{self.name} of recording {recording.name!r} would take {excess}: too many words of its "
                    f"{len(recording.stream_lengths)} hypothesis speakers lie within the collar of "
                    f"{options.collar:g} seconds around the same turns."
                )
                raise LimitError("too_much_work", detail, self.remedy, field=FIELD)

    def measure(self, part: LivePart) -> Measurement:
        conversation, counts = part.conversation, RecordingCounts(part.corpus)
        sides, collar = (conversation.reference, conversation.hypothesis), part.options.collar
        for recording in recordings_of(sides, conversation.recordings, collar, conversation):
            for speaker_counts in self.count(recording, part.verified):
                counts.add(recording.name, *speaker_counts)
        signature = {f"collar:{collar:.12g}|version:{VERSION}": 1}
        measurement = counts.measurement(self.name, with_times=True, signature=signature)
        return measurement if self.needs_speakers else replace(measurement, by_speaker={})

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {self.name: ratio(totals["errors"], totals["length"])}


def _pairs(recording: Recording) -> float:
    """Return about how many pairs of words the two methods look at."""
    streams, said = range(len(recording.stream_lengths)), recording.by_speaker
    cells = sum(windows(said, recording.hypothesis, stream)[2].sum() for stream in streams)
    return float(cells / 10 + pairs_in_reach(said, recording.hypothesis.words))


class Tcpwer(_TimedMetric):
    name, needs_speakers = "tcpwer", True
    remedy = "Use a smaller `collar`, check that the times are in seconds, or split the recording."

    def effort(self, recording: Recording) -> tuple[float, float]:
        return _pairs(recording) * _A_PAIR, 0

    def count(self, recording: Recording, verify: bool) -> Iterator[SpeakerCounts]:
        said, heard = recording.by_speaker, recording.hypothesis
        gains = pair_gains(said, heard, *_GAINS)
        if verify and not np.array_equal(gains, heaviest_chains(said, heard.words, *_GAINS, False)):
            raise failed_check(f"The tcpwer of {recording.name!r}")
        left_over = recording.stream_lengths.tolist()
        for speaker, stream in enumerate(best_partners(gains, recording.name, verify).tolist()):
            errors = length = int(said.offsets[speaker + 1] - said.offsets[speaker])
            if stream >= 0:
                errors += left_over[stream] - int(gains[speaker, stream])
                left_over[stream] = 0
            yield recording.speaker_names[speaker], errors, length + int(recording.excused[speaker])
        yield None, sum(left_over), 0


class Tcorcwer(_TimedMetric):
    name, needs_speakers = "tcorcwer", False
    remedy = "Use a smaller `collar`, split the reference's long turns, or ask for tcpwer instead."

    def effort(self, recording: Recording) -> tuple[float, float]:
        # The plan itself holds some numbers for each turn and stream.
        if (planning := 80.0 * len(recording.reference.offsets) * len(recording.stream_lengths)) > MAX_MEMORY:
            return 0, planning
        effort = make_plan(recording.reference, recording.hypothesis)[1]
        return effort.filled * _A_CELL + _pairs(recording) * _A_PAIR, 4 * effort.held

    def count(self, recording: Recording, verify: bool) -> Iterator[SpeakerCounts]:
        turns, heard = recording.reference, recording.hypothesis
        streams, gain = best_streams(turns, heard)
        if verify:
            combined = grouped(
                turns, np.repeat(streams, np.diff(turns.offsets)), len(recording.stream_lengths)
            )
            if heaviest_chains(combined, heard.words, *_GAINS, True).trace() != gain:
                raise failed_check(f"The tcorcwer of {recording.name!r}")
        words = len(turns.ids)
        yield None, words + len(heard.words.ids) - gain, words + int(recording.excused.sum())
