"""A scored part as blocks: counts, alignments, totals, analysis and, with extra metrics, their ratios."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from werdict.model.alignments import Alignments, Counts, Differences, Ids, Tokens
from werdict.model.counts import Ratio
from werdict.model.part import Part
from werdict.model.ragged import offsets_of
from werdict.model.tally import Tally
from werdict_store.blocks.container import pack, unpack
from werdict_store.blocks.transcripts import encode_transcripts

# The hypothesis as it was scored, where its words were dealt anew among turns that overlap.
DEALT_BLOCK = "dealt"


def encode_scores(part: Part) -> dict[str, bytes]:
    blocks = {
        "counts": pack({"counts": _narrow(part.counts)}),
        "alignments": encode_alignments(part.alignments),
        "totals": pack({"tally": part.totals}),
        "analysis": pack({"tally": part.analysis}),
    }
    if part.totals.get("overlap", {}).get("dealt"):
        blocks[DEALT_BLOCK] = encode_transcripts(part.corpus.hypothesis, range(part.size))
    if ratios := part.ratios:
        blocks["ratios"] = pack({name: _narrow(np.stack(ratio)) for name, ratio in ratios.items()})
    return blocks


def encode_alignments(alignments: Alignments) -> bytes:
    """Encode alignments without their counts, which have their own block."""
    return pack(
        {
            "vocabulary": alignments.vocabulary,
            "reference": _narrow(alignments.reference.ids),
            "reference_lengths": _narrow(np.diff(alignments.reference.offsets)),
            "hypothesis": _narrow(alignments.hypothesis.ids),
            "hypothesis_lengths": _narrow(np.diff(alignments.hypothesis.offsets)),
            "ops": alignments.ops,
            "op_lengths": _narrow(np.diff(alignments.op_offsets)),
            "chosen": alignments.chosen,
            **_order_column(alignments),
            **_difference_columns(alignments.differences),
        }
    )


def _difference_columns(differences: Differences | None) -> dict[str, Any]:
    if differences is None:
        return {}
    table, written, offsets = differences
    return {
        "restyled": _narrow(table),
        "written": written.tolist(),
        "restyled_lengths": _narrow(np.diff(offsets)),
    }


def _differences(columns: dict[str, Any]) -> Differences | None:
    if "restyled" not in columns:
        return None
    table, written = columns["restyled"].astype(np.int32), np.array(columns["written"], object)
    return Differences(table, written, offsets_of(columns["restyled_lengths"]))


def _order_column(alignments: Alignments) -> dict[str, Any]:
    """Return the order of overlapping speech as differences, which are mostly 1 and so compress well."""
    order = alignments.reference_order
    return {} if order is None else {"reference_order": np.diff(order, prepend=np.int32(0))}


def _order(columns: dict[str, Any]) -> Ids | None:
    return np.cumsum(columns["reference_order"], dtype=np.int32) if "reference_order" in columns else None


def decode_alignments(block: bytes, counts: Counts) -> Alignments:
    columns = unpack(block)
    reference, hypothesis = (
        Tokens(columns[side].astype(np.int32), offsets_of(columns[f"{side}_lengths"]))
        for side in ("reference", "hypothesis")
    )
    return Alignments(
        columns["vocabulary"],
        reference,
        hypothesis,
        columns["ops"],
        offsets_of(columns["op_lengths"]),
        counts,
        columns["chosen"],
        reference_order=_order(columns),
        differences=_differences(columns),
    )


def decode_counts(block: bytes) -> Counts:
    counts: Counts = unpack(block)["counts"].astype(np.int32)
    return counts


def decode_ratios(block: bytes) -> dict[str, Ratio]:
    return {name: Ratio(*pair.astype(np.result_type(pair, np.int64))) for name, pair in unpack(block).items()}


def decode_tally(block: bytes) -> Tally:
    tally: Tally = unpack(block)["tally"]
    return tally


def _narrow(values: NDArray[Any]) -> NDArray[Any]:
    """Return the same integers in the smallest type that holds them, which leaves less to compress."""
    if values.dtype.kind == "f" or values.min(initial=0) < 0:
        return values
    return values.astype(np.min_scalar_type(values.max(initial=0)))
