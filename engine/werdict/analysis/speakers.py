"""Whole recordings taken apart by the speakers that their references name, so that they can be sliced."""

from functools import cached_property

import numpy as np

from werdict.alignment.speaking import Conversation
from werdict.errors import InputError
from werdict.metrics.base import BySpeaker
from werdict.model.alignments import Counts
from werdict.model.corpus import Labels
from werdict.model.counts import Ratio, core_ratio
from werdict.model.part import Parts
from werdict.model.tally import Tally


def speaker_tally(conversation: Conversation, outputs: BySpeaker) -> Tally:
    """Count each speaker of each row. An insertion goes to the speaker of the word before it."""
    reference, tokens = conversation.reference, conversation.step_tokens
    steps, size = np.flatnonzero(tokens >= 0), len(reference.names)
    keys, places = np.unique((reference.rows * size + reference.speakers)[tokens[steps]], return_inverse=True)
    counts = np.bincount(places * 4 + conversation.alignments.ops[steps], minlength=4 * len(keys))
    named = [(key // size, reference.names[key % size]) for key in keys.tolist()]
    return {
        "rows": [row for row, _ in named],
        "names": [name for _, name in named],
        "counts": counts.tolist(),
        "ratios": {name: [found.get(key, (0, 0)) for key in named] for name, found in outputs.items()},
    }


class BySpeakers(Parts):
    """A job with a row for each speaker of each of its utterances."""

    def __init__(self, job: Parts) -> None:
        super().__init__(job.options, job.parts)
        self._job = job
        self._tallies: list[Tally] = [
            part.analysis["turn_speakers"] if part.totals.get("turn_speakers") else {} for part in job.parts
        ]
        # The utterance that each row is a share of.
        self.utterances = [
            first + row
            for first, tally in zip(job.starts, self._tallies, strict=True)
            for row in tally.get("rows", ())
        ]

    @property
    def size(self) -> int:
        return len(self.utterances)

    @cached_property
    def counts(self) -> Counts:
        return np.array(
            [count for tally in self._tallies for count in tally.get("counts", ())], np.int32
        ).reshape(-1, 4)

    @cached_property
    def labels(self) -> Labels:
        whole, names = self._job.labels, [name for tally in self._tallies for name in tally.get("names", ())]
        ids = [whole.ids[row] for row in self.utterances]
        recordings = [
            (whole.recordings and whole.recordings[row]) or whole.ids[row] for row in self.utterances
        ]
        return Labels(
            [f"{one}\0{name}" for one, name in zip(ids, names, strict=True)], names, [*recordings], {}
        )

    def ratio(self, metric: str) -> Ratio:
        if core := core_ratio(metric, self.counts, self.options.unit):
            return core
        self._job.ratio(metric)
        if not all(metric in tally["ratios"] for tally in self._tallies if tally):
            raise not_by_speaker(metric)
        pairs = [pair for tally in self._tallies if tally for pair in tally["ratios"][metric]]
        return Ratio(*np.array(pairs, np.int64).reshape(-1, 2).T)


def not_by_speaker(metric: str) -> InputError:
    detail = f"{metric} is not counted for each speaker of a whole recording."
    return InputError("invalid_metric", detail, "Slice by recording, or choose another metric.", field="by")


def has_turn_speakers(job: Parts) -> bool:
    """Whether a job's speakers are named within its utterances, and not for each utterance."""
    return not any(job.labels.speakers or ()) and bool(job.totals.get("turn_speakers"))


def sliced(job: Parts, by: str) -> Parts:
    """Return the rows that a slice key groups: the utterances, or else each speaker's share of them."""
    return BySpeakers(job) if by == "speaker" and has_turn_speakers(job) else job
