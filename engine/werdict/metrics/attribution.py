"""Whom the words of a hypothesis are given to, and WDER: the share that is given to the wrong speaker."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from werdict.alignment.speaking import UNNAMED, Conversation
from werdict.metrics.base import LivePart, Measurement, Metric
from werdict.metrics.by_recording import RecordingCounts, check_speakers
from werdict.metrics.matching import best_partners
from werdict.model.corpus import Corpus
from werdict.model.counts import ratio
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.model.ragged import Indexes, Mask, split_by
from werdict.model.tally import Tally


class Attribution(NamedTuple):
    # For each of a conversation's pairs of words, whether the hypothesis gives it to another speaker.
    is_wrong: Mask
    # For each recording, the hypothesis's speaker for each of the reference's that has one.
    partners: list[dict[str, str]]


def attribute(conversation: Conversation, verify: bool) -> Attribution:
    """Match each recording's speakers one to one, so that the most pairs of words have the same speaker."""
    reference, hypothesis = conversation.reference, conversation.hypothesis
    (_, said, heard), (names, recordings) = conversation.pairs, conversation.recordings
    is_wrong, matchings = np.zeros(len(said), bool), []
    for name, pairs in zip(names, split_by(recordings[reference.rows[said]], len(names)), strict=True):
        speakers, rows = np.unique(reference.speakers[said[pairs]], return_inverse=True)
        voices, columns = np.unique(hypothesis.speakers[heard[pairs]], return_inverse=True)
        shared = np.bincount(rows * len(voices) + columns, minlength=len(speakers) * len(voices))
        partners: Indexes = best_partners(shared.reshape(len(speakers), len(voices)), name, verify)
        is_wrong[pairs] = partners[rows] != columns
        matched = zip(speakers[partners >= 0].tolist(), voices[partners[partners >= 0]].tolist(), strict=True)
        matchings.append({reference.names[one]: hypothesis.names[other] for one, other in matched})
    return Attribution(is_wrong, matchings)


class Wder(Metric):
    def validate(self, corpus: Corpus, options: Options, limits: Limits) -> None:
        check_speakers(corpus, "wder")

    def measure(self, part: LivePart) -> Measurement:
        conversation = part.in_unit("word").conversation
        reference, said = conversation.reference, conversation.pairs[1]
        attribution, counts = attribute(conversation, part.verified), RecordingCounts(part.corpus)
        names, recordings = conversation.recordings
        keys = recordings[reference.rows[said]] * len(reference.names) + reference.speakers[said]
        keys, places, words = np.unique(keys, return_inverse=True, return_counts=True)
        wrong = np.bincount(places[attribution.is_wrong], minlength=len(keys))
        for key, errors, length in zip(keys.tolist(), wrong.tolist(), words.tolist(), strict=True):
            recording, speaker = divmod(key, len(reference.names))
            counts.add(names[recording], reference.names[speaker], errors, length)
        unnamed = sum([*matching.values()] == [UNNAMED] for matching in attribution.partners)
        return counts.measurement("wder", without_speakers=unnamed)

    def values(self, totals: Tally) -> dict[str, float | None]:
        return {"wder": ratio(totals["errors"], totals["length"])}

    def warnings(self, totals: Tally) -> Iterator[str]:
        if count := totals["without_speakers"]:
            yield (
                f"In {count:,} of {totals['recording_count']:,} recordings the hypothesis names no speakers, "
                "so wder scores it as one speaker."
            )
