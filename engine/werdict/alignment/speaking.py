"""Who said each aligned token, and when."""

from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from werdict.alignment.origins import before_restyling, origins
from werdict.model.alignments import DELETION, INSERTION, Alignments, Differences, Tokens
from werdict.model.corpus import Corpus, Segment, Transcripts
from werdict.model.listed_order import listed_places
from werdict.model.options import Unit
from werdict.model.ragged import Floats, Indexes, Mask, encode, item_rows, offsets_of
from werdict.model.turns import recording_names, row_turns

if TYPE_CHECKING:
    from werdict.text.tokenizer import Tokenizer

UNNAMED = "(unnamed)"


class Pieces(NamedTuple):
    """A side's turns, row by row, and their pieces: a turn's timed words, or else the whole turn."""

    turns: list[Segment]
    turn_rows: Indexes
    texts: list[str]
    piece_turns: Indexes
    # NaN where the row has no times.
    starts: Floats
    ends: Floats


def as_written(turns: list[Segment], text: str) -> list[Segment]:
    """Return the turns in the order of the text, which a vendor may write one channel after another."""
    if len(turns) < 3 or text.startswith(" ".join([turn.text for turn in turns])):
        return turns
    by_speaker = sorted(turns, key=lambda turn: turn.speaker or "")
    letters = "".join(filter(str.isalnum, "".join([turn.text for turn in by_speaker]).lower()))
    return by_speaker if letters == "".join(filter(str.isalnum, text.lower())) else turns


def turns_of_rows(corpus: Corpus, side: str, chosen: list[int] | None = None) -> list[list[Segment]]:
    """Return each row's turns. A row that is one turn names its speaker for both sides."""
    reference, rows = corpus.reference, range(len(corpus))
    transcripts: Transcripts = getattr(corpus, side)
    texts = transcripts.texts
    if side == "reference" and chosen:
        texts = list(map(reference.chosen_text, rows, chosen))
    found = [as_written(row_turns(transcripts, row, texts[row]), texts[row]) for row in rows]
    if side == "hypothesis" and reference.speakers:
        for row, (turns, speaker) in enumerate(zip(found, reference.speakers, strict=True)):
            if speaker and not any(turn.speaker for turn in turns):
                found[row] = [turn._replace(speaker=speaker) for turn in turns]
    return found


def _filled(starts: Floats, ends: Floats, rows: Indexes) -> tuple[Floats, Floats]:
    """Let a piece that lacks a time reach to the nearest one that is known in its row."""
    times, rows = np.column_stack([starts, ends]).ravel(), np.repeat(rows, 2)
    known, places = ~np.isnan(times), np.arange(len(times))
    if known.all() or not known.any():
        return starts, ends
    before = np.maximum.accumulate(np.where(known, places, 0))
    after = np.minimum.accumulate(np.where(known, places, len(times) - 1)[::-1])[::-1]
    earlier, later = (np.where(rows[near] == rows, times[near], np.nan) for near in (before, after))
    starts = np.where(np.isnan(earlier), later, earlier)[::2]
    return starts, np.where(known[1::2], ends, np.fmax(starts, later[1::2]))


def pieces_of(rows: list[list[Segment]]) -> Pieces:
    turns = [turn for turns in rows for turn in turns]
    turn_rows = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    pieces = [piece for turn in turns for piece in turn.words or [(turn.text, turn.start, turn.end)]]
    piece_turns = np.repeat(np.arange(len(turns)), [len(turn.words) if turn.words else 1 for turn in turns])
    # Not `zip(*pieces)`, whose iterator for each piece keeps the garbage collector busy.
    texts, starts, ends = (list(map(itemgetter(field), pieces)) for field in range(3))
    times = _filled(np.array(starts, float), np.array(ends, float), turn_rows[piece_turns])
    return Pieces(turns, turn_rows, texts, piece_turns, *times)


def piece_tokens(pieces: Pieces, tokenizer: "Tokenizer", unit: Unit) -> tuple[Tokens, list[str]]:
    """Tokenize each piece by itself. Return the tokens and their vocabulary."""
    words = tokenizer.words(pieces.texts)
    if unit == "word":
        return words, tokenizer.word_vocabulary
    return tokenizer.characters(words), tokenizer.character_vocabulary


class Speaking:
    """One side's tokens, each with its turn. A token that lies in none has -1, and is nobody's."""

    def __init__(self, pieces: Pieces, tokens: Tokens, token_pieces: Indexes, vocabulary: list[str]) -> None:
        self.pieces, self.tokens, self._token_pieces = pieces, tokens, token_pieces
        self._sizes = np.fromiter(map(len, map(str.strip, vocabulary)), np.int64, len(vocabulary))[tokens.ids]
        # False for a space, and for the empty token that an optional word is matched with.
        self.is_written: Mask = (self._sizes > 0) & (token_pieces >= 0)
        self.rows = item_rows(tokens.offsets)
        self.turns: Indexes = np.append(pieces.piece_turns, -1)[token_pieces]
        names = [turn.speaker or UNNAMED for turn in pieces.turns] + [UNNAMED]
        self.names = list(dict.fromkeys(names))
        # Each token's speaker, as a place in `names`.
        self.speakers: Indexes = encode(names, self.names)[self.turns]

    @cached_property
    def spans(self) -> tuple[Floats, Floats]:
        """The start and the end of the piece that each token lies in."""
        starts, ends = (np.append(times, np.nan)[self._token_pieces] for times in self.pieces[-2:])
        return starts, ends

    @cached_property
    def times(self) -> tuple[Floats, Floats]:
        """Each token's start and end. The tokens of a piece share its time by their numbers of characters."""
        order = np.argsort(self._token_pieces, kind="stable")
        pieces, running = self._token_pieces[order] + 1, offsets_of(self._sizes[order])
        edges = running[offsets_of(np.bincount(pieces))]
        before, totals = np.empty((2, len(order)), np.int64)
        before[order], totals[order] = running[:-1] - edges[pieces], np.diff(edges)[pieces]
        starts, ends = self.spans
        pace = (ends - starts) / np.maximum(totals, 1)
        return starts + pace * before, starts + pace * (before + self._sizes)

    @cached_property
    def in_time_order(self) -> Indexes:
        """The written tokens, by the starts of their turns. Those of one turn stay together and in order."""
        firsts = np.searchsorted(self.pieces.piece_turns, np.arange(len(self.pieces.turns)))
        stated = np.array([turn.start for turn in self.pieces.turns], float)
        starts = np.where(np.isnan(stated), self.pieces.starts[firsts], stated)
        written = np.flatnonzero(self.is_written)
        return written[np.lexsort((self.turns[written], starts[self.turns[written]]))]


def _by_row(pieces: Pieces, tokens: Tokens, rows: int) -> Tokens:
    piece_rows = pieces.turn_rows[pieces.piece_turns]
    return Tokens(tokens.ids, tokens.offsets[np.searchsorted(piece_rows, np.arange(rows + 1))])


def unaligned(corpus: Corpus, side: str, tokenizer: "Tokenizer", unit: Unit) -> Speaking:
    """Return a side as it is written, before any alignment has chosen among its readings."""
    pieces = pieces_of(turns_of_rows(corpus, side))
    tokens, vocabulary = piece_tokens(pieces, tokenizer, unit)
    return Speaking(pieces, _by_row(pieces, tokens, len(corpus)), item_rows(tokens.offsets), vocabulary)


def _token_pieces(
    pieces: Pieces,
    tokens: Tokens,
    vocabulary: list[str],
    tokenizer: "Tokenizer",
    unit: Unit,
    differences: Differences | None,
) -> Indexes:
    """Return the piece of each token, given the tokens in the order of the text."""
    source, own_vocabulary = piece_tokens(pieces, tokenizer, unit)
    places = np.arange(len(tokens.ids))
    is_empty = tokens.ids == (vocabulary.index("") if "" in vocabulary else -1)
    written = tokenizer.literal(differences.written.tolist() if differences else [])
    if unit != "word":
        written = tokenizer.characters(written)
    if own_vocabulary is not vocabulary:
        known = {token: place for place, token in enumerate(vocabulary)}
        ids = np.array([known.setdefault(token, len(known)) for token in own_vocabulary], np.int32)
        source, written = (Tokens(ids[one.ids], one.offsets) for one in (source, written))
    if differences:
        # Aligning `$20 he's` with `twenty dollars he is` could give a word to the wrong turn.
        tokens, places = before_restyling(tokens, is_empty, differences, written)
    found = origins(_by_row(pieces, source, len(tokens.offsets) - 1), tokens)
    return np.append(item_rows(source.offsets), -1)[found[places]]


class Conversation:
    """A part's alignments, with the speakers and times of both sides."""

    def __init__(self, corpus: Corpus, alignments: Alignments, tokenizer: "Tokenizer", unit: Unit) -> None:
        self.corpus, self.alignments, self._tokenizer, self._unit = corpus, alignments, tokenizer, unit

    def _side(self, side: str, places: Indexes, differences: Differences | None = None) -> Speaking:
        chosen, vocabulary = self.alignments.chosen, self.alignments.vocabulary
        pieces = pieces_of(turns_of_rows(self.corpus, side, None if chosen is None else chosen.tolist()))
        tokens: Tokens = getattr(self.alignments, side)
        listed = Tokens(np.empty_like(tokens.ids), tokens.offsets)
        listed.ids[places] = tokens.ids
        found = _token_pieces(pieces, listed, vocabulary, self._tokenizer, self._unit, differences)
        return Speaking(pieces, tokens, found[places], vocabulary)

    @cached_property
    def reference(self) -> Speaking:
        return self._side("reference", listed_places(self.alignments))

    @cached_property
    def hypothesis(self) -> Speaking:
        alignments = self.alignments
        return self._side("hypothesis", np.arange(len(alignments.hypothesis.ids)), alignments.differences)

    @cached_property
    def pairs(self) -> tuple[Indexes, Indexes, Indexes]:
        """The steps that pair two written tokens, and those tokens of the reference and of the hypothesis."""
        ops = self.alignments.ops
        steps = np.flatnonzero((ops != INSERTION) & (ops != DELETION))
        said, heard = (np.cumsum(ops != absent)[steps] - 1 for absent in (INSERTION, DELETION))
        written = self.reference.is_written[said] & self.hypothesis.is_written[heard]
        return steps[written], said[written], heard[written]

    @cached_property
    def step_tokens(self) -> Indexes:
        """Each step's reference token. An insertion has its neighbour's, or -1 in a row without any."""
        alignments = self.alignments
        rows, offsets = item_rows(alignments.op_offsets), alignments.reference.offsets
        nearest = np.maximum(np.cumsum(alignments.ops != INSERTION) - 1, offsets[rows])
        return np.where(offsets[rows + 1] > offsets[rows], nearest, -1)

    @cached_property
    def recordings(self) -> tuple[list[str], Indexes]:
        """The recordings' names, and each row's place among them."""
        names = recording_names(self.corpus)
        distinct = list(dict.fromkeys(names))
        return distinct, encode(names, distinct)
