"""Likely hallucinations and drop-outs."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from werdict.model.alignments import DELETION, INSERTION, SUBSTITUTION, Alignments
from werdict.model.edits import Edits
from werdict.model.options import Unit
from werdict.model.ragged import Indexes, Mask, concatenated_ranges, distinct, rows_of, runs
from werdict.model.schemas.analysis import Flag, FlagSummary
from werdict.model.tally import Tally, add_tallies
from werdict.text.numerals import is_number_part

FLAGS: tuple[Flag, ...] = get_args(Flag)
MAX_EXAMPLES = 100

# Lengths are in words. With the character unit, a word stands for this many tokens.
_TOKENS_A_WORD = {"word": 1, "character": 5}
_LONG_RUN = 5
_LONGEST_PHRASE = 16
_REPEATS = 3
_WORDS_SHOWN = 20

_DESCRIPTIONS: dict[Flag, str] = {
    "insertion_run": "A long run of insertions: a likely hallucination.",
    "loop": "A phrase repeated over and over in the hypothesis: a likely hallucination.",
    "empty_reference": "Speech against an empty reference: a likely hallucination.",
    "deletion_run": "A long run of deletions: a likely drop-out.",
}

# The first step of each, and its number of tokens.
_Spans = tuple[Indexes, Indexes]
_NO_SPANS: _Spans = np.zeros(0, np.intp), np.zeros(0, np.intp)


def _long_runs(vocabulary: list[str], edits: Edits, chosen: Mask, shortest: int) -> _Spans:
    """Find long runs of errors. Number words add no length, since one figure may be spelled in many."""
    if np.count_nonzero(chosen) < shortest:
        return _NO_SPANS
    starts, lengths = runs(edits.steps[chosen], edits.rows[chosen])
    long = lengths >= shortest
    tokens = edits.tokens[chosen][np.repeat(long, lengths)]
    starts, lengths = starts[long], lengths[long]
    counted = np.ones(len(vocabulary), int)
    counted[[token for token in distinct(tokens) if is_number_part(vocabulary[token])]] = 0
    long = np.add.reduceat(counted[tokens], np.cumsum(lengths) - lengths) >= shortest
    return starts[long], lengths[long]


def _loops(alignments: Alignments, scale: int) -> _Spans:
    """Find repetitions in the hypothesis that are mostly errors; those really said do not count."""
    shortest, counts = _LONG_RUN * scale, alignments.counts
    suspects = np.flatnonzero(counts[:, SUBSTITUTION] + counts[:, INSERTION] >= shortest)
    if not len(suspects):
        return _NO_SPANS
    steps = concatenated_ranges(alignments.op_offsets[suspects], np.diff(alignments.op_offsets)[suspects])
    steps = steps[alignments.ops[steps] != DELETION]
    sizes = np.diff(alignments.hypothesis.offsets)[suspects]
    tokens = alignments.hypothesis.ids[concatenated_ranges(alignments.hypothesis.offsets[suspects], sizes)]
    rows = np.repeat(suspects, sizes)
    wrong_before = np.concatenate([[0], np.cumsum(alignments.ops[steps] != 0)])
    taken = np.zeros(len(tokens), bool)
    found = [np.zeros((2, 0), np.intp)]
    for period in range(1, min(_LONGEST_PHRASE * scale, sizes.max(initial=0) // _REPEATS) + 1):
        echoed = tokens[:-period] == tokens[period:]
        # A loop has two echoes in a row, and chance seldom has.
        places = np.flatnonzero(echoed[:-1] & echoed[1:])
        if not len(places):
            continue
        places = places[(rows[places] == rows[places + period + 1]) & ~taken[places]]
        starts, lengths = runs(places, rows[places])
        lengths += period + 1
        wrong = wrong_before[starts + lengths] - wrong_before[starts]
        loops = (lengths >= _REPEATS * period) & (wrong >= shortest) & (2 * wrong >= lengths)
        taken[concatenated_ranges(starts[loops], lengths[loops])] = True
        found.append(np.array([steps[starts[loops]], lengths[loops]]))
    spans = np.hstack(found)
    starts, lengths = spans[:, np.argsort(spans[0], kind="stable")]
    return starts, lengths


def _excerpt(alignments: Alignments, flag: Flag, row: int, start: int, length: int, unit: Unit) -> str:
    dropped = flag == "deletion_run"
    side, absent = (alignments.reference, INSERTION) if dropped else (alignments.hypothesis, DELETION)
    first = np.count_nonzero(alignments.row_ops(row)[:start] != absent)
    shown = min(length, _WORDS_SHOWN * _TOKENS_A_WORD[unit])
    tokens = [alignments.vocabulary[token] for token in side.row(row)[first : first + shown].tolist()]
    return (" " if unit == "word" else "").join(tokens) + " …" * (shown < length)


def flag_spans(alignments: Alignments, edits: Edits, unit: Unit) -> dict[Flag, _Spans]:
    vocabulary, scale = alignments.vocabulary, _TOKENS_A_WORD[unit]
    silent = (np.diff(alignments.reference.offsets) == 0)[edits.rows]
    return {
        "insertion_run": _long_runs(vocabulary, edits, edits.inserted & ~silent, _LONG_RUN * scale),
        "loop": _loops(alignments, scale),
        "empty_reference": runs(edits.steps[silent], edits.rows[silent]) if silent.any() else _NO_SPANS,
        "deletion_run": _long_runs(vocabulary, edits, edits.deleted, _LONG_RUN * scale),
    }


def flag_tally(alignments: Alignments, edits: Edits, ids: Sequence[str], unit: Unit) -> Tally:
    tally: Tally = {}
    for flag, (steps, lengths) in flag_spans(alignments, edits, unit).items():
        if not len(steps):
            tally[flag] = {"count": 0, "tokens": 0, "rows": [], "examples": []}
            continue
        rows = rows_of(steps, alignments.op_offsets)
        table = np.column_stack([rows, steps - alignments.op_offsets[rows], lengths])
        examples = [
            {
                "id": ids[row],
                "start": start,
                "length": length,
                "text": _excerpt(alignments, flag, row, start, length, unit),
            }
            for row, start, length in table[np.argsort(-lengths, kind="stable")[:MAX_EXAMPLES]].tolist()
        ]
        tally[flag] = {
            "count": len(steps),
            "tokens": int(lengths.sum()),
            "rows": distinct(rows),
            "examples": examples,
        }
    return tally


def hallucinated(tally: Tally, size: int) -> Mask:
    """Mark the utterances of a part that have a likely hallucination, given its tally of flags."""
    marks = np.zeros(size, bool)
    for flag in ("insertion_run", "loop", "empty_reference"):
        marks[tally[flag]["rows"]] = True
    return marks


def flag_summaries(tallies: Sequence[Tally], limit: int | None) -> list[FlagSummary]:
    total = add_tallies(tallies)
    return [
        {
            "flag": flag,
            "description": _DESCRIPTIONS[flag],
            "count": found["count"],
            "utterances": len(found["rows"]),
            "tokens": found["tokens"],
            "examples": sorted(found["examples"], key=lambda one: -one["length"])[:MAX_EXAMPLES][:limit],
        }
        for flag in FLAGS
        if (found := total.get(flag))
    ]
