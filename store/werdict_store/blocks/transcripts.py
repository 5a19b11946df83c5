"""Transcripts as blocks. A corpus has three: each side's text, and the labels of both."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import starmap
from typing import Any

from pydantic_core import from_json, to_json

from werdict.model.corpus import Corpus, Entity, Labels, Segment, Transcripts, join_transcripts
from werdict_store.blocks.container import pack, unpack
from werdict_store.errors import NewerDataError

CORPUS_BLOCKS = ("reference", "hypothesis", "labels")

_LABELS = {label.name for label in fields(Labels)}
_COLUMNS = {column.name for column in fields(Transcripts)}
_Columns = dict[str, Any]


def _segment(text: str, speaker: Any, start: Any, end: Any, words: Any = None) -> Segment:
    """Build a stored segment. Those of release 0.1 have no words."""
    return Segment(text, speaker, start, end, words and list(map(tuple, words)))


# The columns whose rows are lists of named tuples, with what makes one of its fields.
_RECORDS: dict[str, Any] = {"segments": _segment, "unscored": _segment, "entities": Entity}


def encode_transcripts(transcripts: Transcripts, rows: range) -> bytes:
    text, labels = _to_columns(transcripts, rows)
    return pack(text | labels)


def decode_transcripts(block: bytes) -> Transcripts:
    return _from_columns(unpack(block))


def encode_corpus(corpus: Corpus, rows: range) -> dict[str, bytes]:
    reference, reference_labels = _to_columns(corpus.reference, rows)
    hypothesis, hypothesis_labels = _to_columns(corpus.hypothesis, rows)
    same = [name for name, column in reference_labels.items() if hypothesis_labels.get(name) == column]
    labels = {
        "rows": [rows.start, rows.stop],
        "reference": reference_labels,
        "hypothesis": {name: column for name, column in hypothesis_labels.items() if name not in same},
        "same": same,
        "missing": corpus.missing and corpus.missing[rows.start : rows.stop],
    }
    return {"reference": pack(reference), "hypothesis": pack(hypothesis), "labels": pack(labels)}


def decode_part(blocks: Mapping[str, bytes]) -> Corpus:
    """Return a part's corpus. Rows without ids are named by their position in the whole job."""
    labels = unpack(blocks["labels"])
    return _numbered(_corpus(unpack(blocks["reference"]), unpack(blocks["hypothesis"]), labels), labels)


def decode_labels(block: bytes) -> Labels:
    labels = unpack(block)
    no_text = {"texts": [""] * len(range(*labels["rows"]))}
    return _numbered(_corpus(no_text, no_text, labels), labels).labels()


def decode_sampling_labels(block: bytes) -> Labels:
    """Return the labels without their metadata, which takes most of the time."""
    labels = unpack(block)
    reference, hypothesis = labels["reference"], labels["hypothesis"]
    ids = reference.get("ids") or [str(row + 1) for row in range(*labels["rows"])]
    speakers, recordings = (
        reference.get(name) or hypothesis.get(name) for name in ("speakers", "recordings")
    )
    return Labels(ids, speakers, recordings, {})


def decode_corpus(parts: Iterable[Mapping[str, bytes]]) -> Corpus:
    """Return the corpus that the parts were cut from."""
    pieces = [_corpus(*(unpack(blocks[name]) for name in CORPUS_BLOCKS)) for blocks in parts]
    return Corpus(
        join_transcripts([piece.reference for piece in pieces]),
        join_transcripts([piece.hypothesis for piece in pieces]),
        [missing for piece in pieces for missing in piece.missing or ()] or None,
    )


def _to_columns(transcripts: Transcripts, rows: range) -> tuple[_Columns, _Columns]:
    span = slice(rows.start, rows.stop)
    columns: _Columns = {
        column.name: values[span] if isinstance(values, Sequence) else values
        for column in fields(transcripts)
        if (values := getattr(transcripts, column.name)) is not None
    }
    # orjson would change an integer beyond 64 bits, such as a long serial number.
    columns["metadata"] = to_json(
        {key: values[span] for key, values in transcripts.metadata.items()}
    ).decode()
    for name in _RECORDS.keys() & columns.keys():
        columns[name] = [row and list(map(tuple, row)) for row in columns[name]]
    labels = {name: columns.pop(name) for name in sorted(_LABELS & columns.keys())}
    return columns, labels


def _from_columns(columns: _Columns) -> Transcripts:
    if unknown := sorted(columns.keys() - _COLUMNS):
        raise NewerDataError(f"A later release stored these columns: {', '.join(unknown)}.")
    columns["metadata"] = from_json(columns["metadata"])
    for name in _RECORDS.keys() & columns.keys():
        columns[name] = [row and list(starmap(_RECORDS[name], row)) for row in columns[name]]
    return Transcripts(**columns)


def _corpus(reference: _Columns, hypothesis: _Columns, labels: _Columns) -> Corpus:
    same = {name: labels["reference"][name] for name in labels["same"]}
    return Corpus(
        _from_columns(reference | labels["reference"]),
        _from_columns(hypothesis | labels["hypothesis"] | same),
        labels["missing"],
    )


def _numbered(corpus: Corpus, labels: _Columns) -> Corpus:
    reference, hypothesis = (
        replace(side, ids=side.ids_or_positions(range(*labels["rows"]))) if side.ids is None else side
        for side in (corpus.reference, corpus.hypothesis)
    )
    return Corpus(reference, hypothesis, corpus.missing)
