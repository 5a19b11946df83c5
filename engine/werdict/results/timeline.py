"""One recording's words, laid out by speaker and time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from werdict.alignment.speaking import UNNAMED, Conversation, Speaking
from werdict.metrics.attribution import attribute
from werdict.metrics.by_recording import crowded_recording
from werdict.model.alignments import DELETION, INSERTION, Alignments, Tokens
from werdict.model.corpus import Corpus, join_transcripts
from werdict.model.part import Parts
from werdict.model.ragged import Floats, Indexes, Mask, encode, item_rows, join_alignments, take_alignments
from werdict.model.turns import both_name_speakers
from werdict.text.tokenizer import Tokenizer


class Lane(NamedTuple):
    """A speaker of each side. One is None where the other has no partner."""

    reference: str | None
    hypothesis: str | None


class TimedWords(NamedTuple):
    """One side's words, as columns."""

    texts: list[str]
    times: Floats
    lanes: Indexes
    ops: Indexes
    # The utterance, as a place in `Timeline.ids`, and the step of its alignment.
    rows: Indexes
    steps: Indexes
    # For a word that the two sides give to different speakers, its lane on the other side. Otherwise -1.
    other_lanes: Indexes


class Timeline(NamedTuple):
    ids: Sequence[str]
    lanes: list[Lane]
    # If neither side has times, they count the steps of the alignment.
    has_times: bool
    reference: TimedWords
    hypothesis: TimedWords


def row_recordings(job: Parts) -> list[str]:
    """Return each utterance's recording, or its id if it names none."""
    labels = job.labels
    return [name or one for name, one in zip(labels.recordings or labels.ids, labels.ids, strict=True)]


def _in_vocabulary(alignments: Alignments, vocabulary: list[str]) -> Alignments:
    ids = encode(alignments.vocabulary, vocabulary).astype(np.int32)
    reference, hypothesis = (
        Tokens(ids[side.ids], side.offsets) for side in (alignments.reference, alignments.hypothesis)
    )
    return replace(alignments, vocabulary=vocabulary, reference=reference, hypothesis=hypothesis)


def _conversation(job: Parts, recording: str) -> Conversation:
    is_wanted, found = np.array([name == recording for name in row_recordings(job)]), []
    for first, part in zip(job.starts, job.parts, strict=True):
        if len(rows := np.flatnonzero(is_wanted[first : first + part.size])):
            found.append((part.corpus.take(rows.tolist()), take_alignments(part.alignments, rows)))
    vocabulary = list(dict.fromkeys(word for _, alignments in found for word in alignments.vocabulary))
    said, heard = (
        join_transcripts([getattr(one, side) for one, _ in found]) for side in ("reference", "hypothesis")
    )
    alignments = join_alignments([_in_vocabulary(alignments, vocabulary) for _, alignments in found])
    return Conversation(Corpus(said, heard), alignments, Tokenizer(job.options), job.options.unit)


def _spoken(side: Speaking) -> list[str]:
    return [side.names[speaker] for speaker in np.unique(side.speakers[side.is_written]).tolist()]


def _step_times(conversation: Conversation) -> Floats:
    """Return each step's time on either side, or else that of the nearest step that has one."""
    ops = conversation.alignments.ops
    times = np.full(len(ops), np.nan)
    for side, absent in ((conversation.hypothesis, DELETION), (conversation.reference, INSERTION)):
        times[ops != absent] = np.where(np.isnan(side.times[0]), times[ops != absent], side.times[0])
    known = np.flatnonzero(~np.isnan(times))
    return np.interp(np.arange(len(ops)), known, times[known]) if len(known) else times


def lay_out(job: Parts, recording: str) -> Timeline:
    """Lay out one of the `row_recordings` from the stored alignments."""
    conversation = _conversation(job, recording)
    alignments = conversation.alignments
    reference, hypothesis = conversation.reference, conversation.hypothesis
    said_lanes = np.zeros(len(reference.names), np.intp)
    said_lanes[encode(_spoken(reference), reference.names)] = np.arange(len(_spoken(reference)))
    step_lanes = np.full((2, len(alignments.ops)), -1)
    step_lanes[0] = np.append(said_lanes[reference.speakers], 0)[conversation.step_tokens]
    lanes = [Lane(name, None) for name in _spoken(reference)] or [Lane(UNNAMED, None)]
    is_wrong = np.zeros(len(alignments.ops), bool)
    if both_name_speakers(conversation.corpus) and crowded_recording(conversation.corpus) is None:
        attribution = attribute(conversation, verify=False)
        partners = {name: other for matching in attribution.partners for name, other in matching.items()}
        lanes = [Lane(name, partners.get(name or "")) for name, _ in lanes]
        lanes += [Lane(None, name) for name in _spoken(hypothesis) if name not in partners.values()]
        places = {lane.hypothesis: place for place, lane in enumerate(lanes)}
        heard_lanes = np.array([places.get(name, 0) for name in hypothesis.names])
        step_lanes[1, alignments.ops != DELETION] = heard_lanes[hypothesis.speakers]
        is_wrong[conversation.pairs[0]] = attribution.is_wrong
    else:
        step_lanes[1] = step_lanes[0]
    step_times, rows = _step_times(conversation), item_rows(alignments.op_offsets)
    if not (has_times := not np.isnan(step_times).all()):
        step_times = np.arange(len(rows), dtype=float)

    def words(side: Speaking, absent: int, own: int) -> TimedWords:
        # Where characters are counted, the spaces are shown too.
        shown: Mask = np.array(list(map(bool, alignments.vocabulary)), bool)[side.tokens.ids]
        steps, times = np.flatnonzero(alignments.ops != absent)[shown], side.times[0][shown]
        return TimedWords(
            list(map(alignments.vocabulary.__getitem__, side.tokens.ids[shown].tolist())),
            np.where(np.isnan(times), step_times[steps], times),
            step_lanes[own, steps],
            alignments.ops[steps].astype(np.intp),
            rows[steps],
            steps - alignments.op_offsets[rows[steps]],
            np.where(is_wrong[steps], step_lanes[1 - own, steps], -1),
        )

    ids = conversation.corpus.reference.ids_or_positions()
    return Timeline(ids, lanes, has_times, words(reference, INSERTION, 0), words(hypothesis, DELETION, 1))
