"""Align rows whose reference speakers overlap, in the order of their words that suits the hypothesis."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from werdict.alignment.aligner import Aligner
from werdict.alignment.origins import origins
from werdict.alignment.overlap.recording import OverlappingRow, speaker_numbers
from werdict.alignment.plain import Scored
from werdict.alignment.restyling import Restyler
from werdict.alignment.token_limits import check_token_limit
from werdict.alignment.verification import failed_check
from werdict.errors import VerificationError
from werdict.kernels.interleaving import Words
from werdict.model.alignments import Alignments, Ids, Tokens
from werdict.model.corpus import Segment, Transcripts
from werdict.model.counts import errors_of
from werdict.model.ragged import (
    Indexes,
    RowNamer,
    among,
    concatenated_ranges,
    item_rows,
    offsets_after,
    offsets_of,
    take_tokens,
)
from werdict.model.tally import Tally
from werdict.text.fillers import is_hum


class Side(NamedTuple):
    name: str
    source: Transcripts
    tokens: Tokens
    # The turns of each row that overlaps, by its place in `tokens`.
    turns: dict[int, list[Segment]]


def _failed(name: str) -> VerificationError:
    return failed_check(f"The order of the overlapping speech in {name!r}")


def _trace(aligner: Aligner, side: Side, name_row: RowNamer) -> tuple[Tokens, Ids, Indexes]:
    """Return the rows that overlap, and for each token the one that its turn alone gives, and that turn."""
    rows, firsts = np.array([*side.turns]), offsets_of(np.array([*map(len, side.turns.values())]))
    texts = [turn.text for turns in side.turns.values() for turn in turns]
    pieces = aligner.read(texts, side.name, side.source, among(rows[item_rows(firsts)], name_row))
    tokens = take_tokens(side.tokens, rows)
    found = origins(Tokens(pieces.ids, pieces.offsets[firsts]), tokens)
    turns = np.append(item_rows(pieces.offsets), -1)[found] - firsts[item_rows(tokens.offsets)]
    return tokens, np.append(pieces.ids, np.int32(-1))[found], turns.clip(0)


def _token_turns(aligner: Aligner, side: Side, name_row: RowNamer) -> list[Indexes]:
    tokens, _, turns = _trace(aligner, side, name_row)
    return np.split(turns, tokens.offsets[1:-1])


def _without_accidents(aligner: Aligner, reference: Side, hypothesis: Side, name_row: RowNamer) -> list[Side]:
    """Drop the hums that only the order of the turns has made, as when one ends and the next starts in "mm".

    A hypothesis that keeps that order has them too, between the same words.
    """
    tokens, own, _ = _trace(aligner, reference, name_row)
    vocabulary, sides = aligner.tokenizer.word_vocabulary, [reference, hypothesis]
    kept = [np.ones(len(side.tokens.ids), bool) for side in sides]
    rows = np.array([*reference.turns])[item_rows(tokens.offsets)]
    places = concatenated_ranges(reference.tokens.offsets[[*reference.turns]], np.diff(tokens.offsets))
    for place in np.flatnonzero((own != tokens.ids) & (tokens.ids >= 0)).tolist():
        if (
            is_hum(vocabulary[tokens.ids[place]])
            and tokens.ids[place] not in own[max(place - 2, 0) : place + 3]
        ):
            row, kept[0][places[place]] = rows[place], False
            said, heard = (np.pad(side.tokens.row(row), 1, constant_values=-1) for side in sides)
            before, hum, after = said[places[place] - reference.tokens.offsets[row] :][:3]
            same = (heard[:-2] == before) & (heard[1:-1] == hum) & (heard[2:] == after)
            kept[1][hypothesis.tokens.offsets[row] + np.flatnonzero(same)[:1]] = False
    return [
        side._replace(tokens=Tokens(side.tokens.ids[some], offsets_after(some, side.tokens.offsets)))
        for side, some in zip(sides, kept, strict=True)
    ]


def _search(
    aligner: Aligner, reference: Side, hypothesis: Side, name_row: RowNamer
) -> dict[int, OverlappingRow]:
    searched = {}
    located = (_token_turns(aligner, side, name_row) for side in (reference, hypothesis))
    for row, said, heard in zip(reference.turns, *located, strict=True):
        stream, words = reference.tokens.row(row), hypothesis.tokens.row(row)
        if len(stream) and (is_word := words >= 0).any():
            speakers = np.append(speaker_numbers(hypothesis.turns[row]), np.int32(0))[heard]
            heard_words = Words(words[is_word], speakers[is_word])
            found = OverlappingRow(stream, said, reference.turns[row], heard_words, aligner.options.alignment)
            found.is_literal &= bool(is_word.all()) and aligner.options.unit == "word"
            if aligner.verify and not found.is_verified():
                raise _failed(name_row(row))
            searched[row] = found
    return searched


def _order(reference: Tokens, searched: dict[int, OverlappingRow], name_row: RowNamer) -> Indexes:
    order = np.arange(len(reference.ids))
    for row, found in searched.items():
        if (places := found.order()) is None:
            raise _failed(name_row(row))
        order[reference.offsets[row] : reference.offsets[row + 1]] = places + reference.offsets[row]
    return order


def by_words(aligner: Aligner) -> Aligner:
    """Return an aligner for a step on the way, whose counts are not kept."""
    return aligner._replace(options=aligner.options.model_copy(update={"unit": "word"}), verify=False)


def _with_order(aligner: Aligner, alignments: Alignments, stream: Tokens, order: Indexes) -> Alignments:
    """Note the place that each aligned token has in its text, given that of each token of the stream."""
    is_word = stream.ids >= 0
    source, places = Tokens(stream.ids[is_word], offsets_after(is_word, stream.offsets)), order[is_word]
    if aligner.options.unit == "character":
        spelled = aligner.tokenizer.characters(Tokens(source.ids, np.arange(len(places) + 1)))
        source, places = (
            Tokens(spelled.ids, spelled.offsets[source.offsets]),
            places[item_rows(spelled.offsets)],
        )
    rows = item_rows(alignments.reference.offsets)
    ranks = np.empty(len(rows), np.int32)
    listed = np.lexsort((np.append(places, -1)[origins(source, alignments.reference)], rows))
    ranks[listed] = np.arange(len(rows)) - alignments.reference.offsets[rows]
    return replace(alignments, reference_order=ranks)


def _align_in_best_order(
    aligner: Aligner, said: Tokens, heard: Tokens, searched: dict[int, OverlappingRow], name_row: RowNamer
) -> Scored:
    order = _order(said, searched, name_row)
    scored = aligner.align(Tokens(said.ids[order], said.offsets), heard, name_row)
    # The search has not seen these rows as they are aligned, so the text's order may still be better.
    errors, restyles = errors_of(scored.alignments.counts), aligner.options.restyles
    unsure = [row for row, found in searched.items() if errors[row] and (restyles or not found.is_literal)]
    if len(rows := np.array(unsure, np.intp)):
        listed = aligner.align(take_tokens(said, rows), take_tokens(heard, rows), among(rows, name_row))
        better = rows[errors_of(listed.alignments.counts) < errors[rows]]
        if len(better):
            order = np.where(np.isin(item_rows(said.offsets), better), np.arange(len(order)), order)
            scored = aligner.align(Tokens(said.ids[order], said.offsets), heard, name_row)
    stream = Tokens(said.ids[order], said.offsets)
    return scored._replace(alignments=_with_order(aligner, scored.alignments, stream, order))


def align_interleaved(
    aligner: Aligner, reference: Side, hypothesis: Side, name_row: RowNamer
) -> tuple[Scored, Tally]:
    """Align all rows, and count those that overlap by how far their search went."""
    if not reference.turns:
        return aligner.align(reference.tokens, hypothesis.tokens, name_row), {}
    if aligner.tokenizer.normalizer.context_rules:
        reference, hypothesis = _without_accidents(aligner, reference, hypothesis, name_row)
    said, heard = reference.tokens, hypothesis.tokens
    for side in (reference, hypothesis):
        check_token_limit(side.name, side.tokens.offsets, aligner.limits, name_row)
    searched = _search(aligner, reference, hypothesis, name_row)
    if aligner.options.restyles:
        restyler = Restyler(aligner.options, aligner.tokenizer)
        for found in searched.values():
            found.make_room_for_styles(restyler, aligner.tokenizer.word_vocabulary)
    scored = _align_in_best_order(aligner, said, heard, searched, name_row)
    errors, extents = errors_of(scored.alignments.counts), Counter[str]()
    for row, found in searched.items():
        is_as_searched = found.is_literal and not found.is_revised
        if (
            aligner.verify
            and is_as_searched
            and aligner.options.alignment == "minimal"
            and errors[row] > found.errors
        ):
            raise _failed(name_row(row))
        if not errors[row] or (found.extent == "exhaustive" and found.is_literal):
            continue
        extents["bounded" if found.extent == "bounded" else "nearby"] += 1
    rows = len(reference.turns)
    return scored, {"stretches": rows, "exhaustive": rows - extents.total(), "bounded": extents["bounded"]}
