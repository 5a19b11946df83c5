"""A result's utterances or slices as the columns of a table."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Literal

import numpy as np

from werdict.errors import InputError
from werdict.model.counts import REPORTED, Metrics
from werdict.model.metric_specs import EXTRA_OUTPUTS
from werdict.model.part import Parts
from werdict.model.ragged import encode
from werdict.model.schemas.analysis import Slices

FrameLibrary = Literal["pandas", "polars", "pyarrow"]
Columns = dict[str, Any]
_CONSTRUCTORS = {"pandas": "DataFrame", "polars": "DataFrame", "pyarrow": "table"}


def data_frame(columns: Columns, library: FrameLibrary) -> Any:
    if library not in _CONSTRUCTORS:
        remedy = f"Choose one of: {', '.join(_CONSTRUCTORS)}."
        raise InputError(
            "invalid_option", f"There are no frames of {library!r:.60}.", remedy, field="library"
        )
    return getattr(import_module(library), _CONSTRUCTORS[library])(columns)


def _numbers(values: Sequence[Any]) -> Any:
    """Return an array, with NaN for a rate that is undefined."""
    return np.array(values, float if None in values else None)


def _of_one_type(values: list[Any]) -> list[Any]:
    """Return metadata that a typed column can hold: text, if the values are of several kinds."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) < 2:
        return values
    kind = float if kinds == {int, float} else str
    return [None if value is None else kind(value) for value in values]


def utterance_columns(result: Parts) -> Columns:
    labels, unit = result.labels, result.options.unit
    columns: Columns = {"id": labels.ids, "reference": [], "hypothesis": []}
    for part in result.parts:
        reference = part.corpus.reference
        columns["reference"] += reference.chosen_texts(
            part.alignments.chosen if reference.alternatives else None
        )
        columns["hypothesis"] += part.corpus.hypothesis.texts
    # Short utterances share few distinct counts.
    counts = list(zip(*result.counts.T.tolist(), strict=True))
    distinct = list(dict.fromkeys(counts))
    places, metrics = encode(counts, distinct), [Metrics.of_one(list(own), unit) for own in distinct]
    columns |= {name: _numbers([getattr(one, name) for one in metrics])[places] for name in REPORTED}
    columns["wer" if unit == "word" else "cer"] = columns["error_rate"].copy()
    for name, output in EXTRA_OUTPUTS.items():
        # A recording's counts belong to none of its utterances.
        if name in result.parts[0].ratios and output.metric and not output.metric.by_recording:
            above, below = result.ratio(name)
            columns[name] = above / np.where(below == 0, np.nan, below)
    optional = {"speaker": labels.speakers, "recording": labels.recordings}
    columns |= {name: column for name, column in optional.items() if column}
    for key, column in labels.metadata.items():
        columns[f"metadata.{key}" if key in columns else key] = _of_one_type(column)
    return columns


def slice_columns(slices: Slices) -> Columns:
    items: list[Any] = slices["items"]
    bounds = [item["interval"] or (None, None) for item in items]
    columns: Columns = {
        "utterances": [item["utterances"] for item in items],
        **{name: _numbers([item["metrics"][name] for item in items]) for name in items[0]["metrics"]},
        "interval_low": _numbers([low for low, _ in bounds]),
        "interval_high": _numbers([high for _, high in bounds]),
        "small": [item["small"] for item in items],
    }
    by = slices["by"]
    return {f"metadata.{by}" if by in columns else by: [item["value"] for item in items], **columns}
