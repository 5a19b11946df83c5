"""An STM against a CTM, where speakers overlap on one channel: give each word to the turn that it belongs to.

sclite's rule gives a word to the first segment that has not ended, whoever said it.
"""

from dataclasses import replace

import numpy as np

from werdict.alignment.aligner import Aligner
from werdict.alignment.overlap.interleave import Side, align_interleaved, by_words
from werdict.alignment.speaking import Conversation
from werdict.formats.pairing.timelines import in_time_order, joined
from werdict.model.alignments import DELETION, INSERTION, SUBSTITUTION
from werdict.model.corpus import Corpus, Segment, Transcripts
from werdict.model.ragged import Indexes, item_rows
from werdict.model.tally import Tally
from werdict.model.turns import overlapping_groups, row_turns


def _pooled(side: Transcripts, groups: list[list[Segment]]) -> Transcripts:
    return Transcripts(list(map(joined, groups)), segments=[*groups], markup=side.markup)


def _word_turns(conversation: Conversation) -> Indexes:
    """Return the reference turn that each word of the hypothesis is aligned with, or -1."""
    alignments, hypothesis = conversation.alignments, conversation.hypothesis
    ops, tokens = alignments.ops, conversation.step_tokens
    # Inserted words go with a substitution that follows them, which they may be a part of.
    takers = np.append(np.flatnonzero(ops != INSERTION), len(ops))
    following, rows = takers[np.searchsorted(takers, np.arange(len(ops)))], item_rows(alignments.op_offsets)
    joins = (following < alignments.op_offsets[rows + 1]) & (np.append(ops, 0)[following] == SUBSTITUTION)
    tokens = np.where(joins, np.append(tokens, -1)[following], tokens)[ops != DELETION]
    turns, written = np.full(len(hypothesis.pieces.turns), -1), hypothesis.is_written
    turns[hypothesis.turns[written]] = np.append(conversation.reference.turns, -1)[tokens[written]]
    return turns


def deal_words(aligner: Aligner, corpus: Corpus) -> tuple[Transcripts, Tally] | None:
    """Return the hypothesis with its words dealt anew among the turns that overlap, or None if none do."""
    reference, hypothesis = corpus.reference, corpus.hypothesis
    if not (groups := overlapping_groups(reference)):
        return None
    said = [[turn for row in rows for turn in row_turns(reference, row)] for rows in groups]
    heard = [in_time_order([word for row in rows for word in row_turns(hypothesis, row)]) for rows in groups]
    pooled, words = Corpus(_pooled(reference, said), _pooled(hypothesis, heard)), by_words(aligner)
    name_group = reference.ids_or_positions([rows[0] for rows in groups]).__getitem__
    turns_side, words_side = [
        Side(name, side, words.read([*side.texts], name, side, name_group), dict(enumerate(turns)))
        for name, side, turns in (
            ("reference", pooled.reference, said),
            ("hypothesis", pooled.hypothesis, heard),
        )
    ]
    scored, tally = align_interleaved(
        words._replace(verify=aligner.verify), turns_side, words_side, name_group
    )
    turns = iter(_word_turns(Conversation(pooled, scored.alignments, aligner.tokenizer, "word")).tolist())
    turn_rows = [row for rows in groups for row in rows if row_turns(reference, row)]
    texts, segments = list(hypothesis.texts), list(hypothesis.segments or ())
    for rows, group in zip(groups, heard, strict=True):
        shares: dict[int, list[Segment]] = {row: [] for row in rows}
        waiting, row = [], rows[0]
        # A word that has no token of its own was restyled together with the next, or does not count.
        for word, turn in zip(group, turns, strict=False):
            waiting.append(word)
            if turn >= 0:
                shares[row := turn_rows[turn]] += waiting
                waiting = []
        shares[row] += waiting
        for row, share in shares.items():
            texts[row], segments[row] = joined(share), share
    return replace(hypothesis, texts=texts, segments=segments), tally
