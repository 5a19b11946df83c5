"""What is known of a job's input as a whole, before it is cut into parts."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import le

import orjson
from typing_extensions import TypedDict

from werdict.model.corpus import Transcripts
from werdict.model.spooled import reordered
from werdict.model.turns import overlapping_groups, overlapping_rows, row_turns

_TEXT_DIGITS = 22
# Ids and texts take turns in runs of this many, so changing it changes every fingerprint.
_HASHED_ROWS = 4096


class Reading(TypedDict):
    """How the files of one role (`reference`, `hypothesis`, `pairs`, `speakers`) and format were read."""

    role: str
    # The first few names.
    files: list[str]
    format: str
    encoding: str | None
    utterances: int


@dataclass(frozen=True)
class Provenance:
    """Plain JSON values only: `Provenance(**dataclasses.asdict(value))` restores it."""

    fingerprint: str
    readings: list[Reading] = field(default_factory=list)
    ignored_hypotheses: int = 0
    warnings: list[str] = field(default_factory=list)


def fingerprint(reference: Transcripts) -> str:
    """Hash the set of (id, raw reference) pairs, whatever their order, and after a dash any overlap."""
    texts = reference.texts
    if reference.alternatives:
        texts = [
            "\0\1".join([text, *more]) if more else text
            for text, more in zip(texts, reference.alternatives, strict=True)
        ]
    ids = reference.ids_or_positions()
    # The same braces score differently as alternations and as punctuation.
    digest = hashlib.sha256(b"markup" if reference.markup else b"plain")
    columns = _sorted_by_id(ids, texts)
    for start in range(0, len(ids), _HASHED_ROWS):
        # Input never holds NUL, so it parts the values unambiguously.
        for column in columns:
            digest.update("\0".join([*column[start : start + _HASHED_ROWS], ""]).encode())
    whole = digest.hexdigest()[:32]
    if not (overlap := _overlap(reference, ids)):
        return whole
    return f"{whole[:_TEXT_DIGITS]}-{hashlib.sha256(repr(overlap).encode()).hexdigest()}"[:32]


def _sorted_by_id(ids: Sequence[str], texts: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    if all(map(le, ids, islice(ids, 1, None))):
        return ids, texts
    ids = list(ids)
    order = sorted(range(len(ids)), key=ids.__getitem__)
    return reordered(ids, order), reordered(texts, order)


def _overlap(reference: Transcripts, ids: Sequence[str]) -> list[tuple[str, bytes]]:
    """Return who speaks when in each stretch of overlap, without the speakers' names."""
    stretches = {ids[row]: turns for row, turns in overlapping_rows(reference, range(len(ids))).items()}
    for rows in overlapping_groups(reference):
        stretches[ids[rows[0]]] = [turn for row in rows for turn in row_turns(reference, row)]
    described = []
    for name, turns in stretches.items():
        numbers: dict[str | None, int] = {}
        shape = [
            (numbers.setdefault(turn.speaker, len(numbers)), len(turn.text), turn.start, turn.end)
            for turn in turns
        ]
        described.append((name, hashlib.sha256(orjson.dumps(shape)).digest()))
    return sorted(described)


def covers_overlap(fingerprint: str) -> bool:
    return "-" in fingerprint


def have_same_texts(first: str, second: str) -> bool:
    """Whether two fingerprints differ at most in the overlap, which release 0.1 did not cover."""
    return first[:_TEXT_DIGITS] == second[:_TEXT_DIGITS]
