"""Each recording's words with their times, as the kernels take them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from werdict.alignment.speaking import Conversation, Speaking
from werdict.kernels.timed import Streams, Timed, as_streams
from werdict.model.alignments import DELETION, HIT, INSERTION
from werdict.model.ragged import Indexes, Mask, offsets_of, split_by


def grouped(words: Timed, groups: Indexes, count: int) -> Timed:
    """Return the words as one sequence for each group, keeping their order within it."""
    order = np.argsort(groups, kind="stable")
    offsets = offsets_of(np.bincount(groups, minlength=count))
    return Timed(words.ids[order], offsets, words.starts[order], words.ends[order])


class Recording(NamedTuple):
    name: str
    # A sequence for each turn, in order of their starts.
    reference: Timed
    # Each word's speaker, as a place in `speaker_names`.
    speakers: Indexes
    speaker_names: list[str]
    # For each speaker, the optional words that were left out. They are hits, and have no times to keep.
    excused: Indexes
    # A stream for each speaker.
    hypothesis: Streams

    @property
    def by_speaker(self) -> Timed:
        return grouped(self.reference, self.speakers, len(self.speaker_names))

    @property
    def stream_lengths(self) -> Indexes:
        return np.diff(self.hypothesis.words.offsets)


def _with_collar(hypothesis: Speaking, collar: float) -> Timed:
    """Return each word as the collar around its middle."""
    middles = (hypothesis.times[0] + hypothesis.times[1]) / 2
    # Times that only touch do not overlap, whichever way they were rounded.
    reach = collar - (1e-10 + 1e-14 * abs(middles))
    return Timed(*hypothesis.tokens, middles - reach, middles + reach)


def _some(words: Timed, places: Indexes) -> Timed:
    return Timed(words.ids[places], np.array([0, len(places)]), words.starts[places], words.ends[places])


def recordings_of(
    sides: tuple[Speaking, Speaking],
    recordings: tuple[list[str], Indexes],
    collar: float,
    conversation: Conversation | None = None,
) -> Iterator[Recording]:
    """With a conversation, optional words and fragments count as they do in its alignments."""
    (reference, hypothesis), (names, of_row) = sides, recordings
    said = Timed(reference.tokens.ids.copy(), reference.tokens.offsets, *reference.times)
    heard, is_excused = _with_collar(hypothesis, collar), np.zeros(len(said.ids), bool)
    if conversation:
        ops = conversation.alignments.ops
        hits: Mask = ops[ops != INSERTION] == HIT
        partners = np.flatnonzero(ops[ops != DELETION] == HIT)
        said.ids[hits], is_excused[hits] = heard.ids[partners], ~hypothesis.is_written[partners]
    each = (
        [side.in_time_order[some] for some in split_by(of_row[side.rows[side.in_time_order]], len(names))]
        for side in sides
    )
    for name, words, others in zip(names, *each, strict=True):
        speakers, numbers = np.unique(reference.speakers[words], return_inverse=True)
        voices, streams = np.unique(hypothesis.speakers[others], return_inverse=True)
        kept = ~is_excused[words]
        firsts = np.flatnonzero(np.diff(reference.turns[words[kept]], prepend=-1))
        yield Recording(
            name,
            _some(said, words[kept])._replace(offsets=np.append(firsts, np.count_nonzero(kept))),
            numbers[kept],
            [reference.names[speaker] for speaker in speakers.tolist()],
            np.bincount(numbers[~kept], minlength=len(speakers)),
            as_streams(grouped(_some(heard, others), streams, max(len(voices), 1))),
        )
