"""Put each utterance of a job in a slice."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.errors import InputError, first_few
from werdict.model.corpus import Labels, Scalar
from werdict.model.ragged import Indexes, encode

_BUILT_IN = ("speaker", "recording", "length")
_METADATA = "metadata."
_LENGTH_EDGES = (1, 6, 11, 21, 51, 101, 1001)
_MOST_UNBINNED = 10
_BINS = 5
_LARGEST_NUMBER = 1e15
# A spreadsheet's cells come as text. With a leading zero, digits are a code.
_NUMERAL = re.compile(r"\s*[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\s*")
# How R, pandas, databases and spreadsheets write a gap among numbers.
_NO_NUMBER = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "-"}
_IDENTIFIER = re.compile(r"(?i:^|[\W_])(?i:id)$|[a-z]I[dD]$|^(?i:speaker|recording)$")


class Grouping(NamedTuple):
    # For each utterance, its place in `values`.
    codes: Indexes
    # None stands for the utterances that have no value.
    values: list[str | None]
    # True if the values are numbers or ranges, which are then in rising order.
    ordered: bool


def _columns(labels: Labels) -> dict[str, Sequence[Scalar] | None]:
    metadata = {
        _METADATA + key if key in _BUILT_IN or key.startswith(_METADATA) else key: column
        for key, column in labels.metadata.items()
    }
    return {"speaker": labels.speakers, "recording": labels.recordings, **metadata}


def slice_keys(labels: Labels) -> list[str]:
    found = {"length"} | {
        key
        for key, column in _columns(labels).items()
        if column and any(value not in (None, "") for value in column)
    }
    return [key for key in _BUILT_IN if key in found] + sorted(found.difference(_BUILT_IN))


def group(labels: Labels, lengths: NDArray[np.int64], by: str) -> Grouping:
    """Group the utterances by a slice key, or raise InputError if the job lacks that key."""
    if by == "length":
        return _by_length(lengths)
    keys = slice_keys(labels)
    # The prefix is needed only where a name is taken, and is allowed everywhere.
    key = next((key for key in (by, _METADATA + by, by.removeprefix(_METADATA)) if key in keys), "length")
    if not (column := _columns(labels).get(key)):
        remedy = f"Slice by one of: {first_few(keys, len(keys), 20)}."
        if by == "speaker":
            remedy += " For speakers, give each utterance a `speaker`, or add an utt2spk file as `speakers`."
        raise InputError(
            "unknown_slice_key", f"No utterance has a value for {by[:80]!r}.", remedy, field="by"
        )
    return _by_value(column, numeric=not _IDENTIFIER.search(key))


def _by_length(lengths: NDArray[np.int64]) -> Grouping:
    names = ["0", *(f"{low}-{high - 1}" for low, high in pairwise(_LENGTH_EDGES)), f"{_LENGTH_EDGES[-1]}+"]
    return _without_empty(np.searchsorted(_LENGTH_EDGES, lengths, "right"), [*names], ordered=True)


def _by_value(column: Sequence[Scalar], numeric: bool) -> Grouping:
    found = list(dict.fromkeys(column))
    if (0 in found or 1 in found) and bool in set(map(type, column)):
        # To a dictionary, True and 1 are the same key.
        column = [_spelled(value) for value in column]
        found = list(dict.fromkeys(column))
    codes = encode(column, found)
    numbers = _as_numbers(found) if numeric else None
    if numbers is not None:
        return _by_number(numbers, codes)
    spelled = [_spelled(value) for value in found]
    values = [*sorted({value for value in spelled if value is not None}), None]
    return _without_empty(encode(spelled, values)[codes], values, ordered=False)


def _spelled(value: Scalar) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value + 0.0).removesuffix(".0")
    return None if value in (None, "") else str(value)


def _as_numbers(values: list[Scalar]) -> NDArray[np.float64] | None:
    """Parse the values as numbers, with NaN for none. Return None if one is text, or a long code."""
    numbers = []
    for value in values:
        if isinstance(value, str):
            if value not in _NO_NUMBER and not _NUMERAL.fullmatch(value):
                return None
            value = None if value in _NO_NUMBER else float(value)
        if value is not None and abs(value) > _LARGEST_NUMBER:
            return None
        numbers.append(value)
    return np.array(numbers, float) if any(number is not None for number in numbers) else None


def _by_number(distinct: NDArray[np.float64], codes: Indexes) -> Grouping:
    numbers = distinct[codes]
    given = ~np.isnan(numbers)
    levels = np.unique(distinct[~np.isnan(distinct)])
    if len(levels) <= _MOST_UNBINNED:
        edges, names = levels[1:].tolist(), [_spelled(level) for level in levels.tolist()]
    else:
        edges = _bin_edges(numbers[given], levels)
        bounds = [_spelled(edge) for edge in edges]
        inner = (f"{low} to under {high}" for low, high in pairwise(bounds))
        names = [f"under {bounds[0]}", *inner, f"{bounds[-1]} and over"]
    bins = np.where(given, np.searchsorted(edges, numbers, "right"), len(names))
    return _without_empty(bins, [*names, None], ordered=True)


def _bin_edges(numbers: NDArray[np.float64], levels: NDArray[np.float64]) -> list[float]:
    """Return the edges of bins of about equal size, at the roundest numbers that keep them so."""
    shares = np.arange(1, _BINS) / _BINS
    exact = np.unique(np.quantile(numbers, shares, method="higher"))
    if len(exact) < 2:
        # One value fills most of the job, so spread the others.
        exact = np.unique(np.quantile(levels, shares, method="higher"))
    decimals = 1 - math.floor(math.log10(np.diff(exact).min()))
    return sorted({round(edge, decimals) for edge in exact.tolist()})


def _without_empty(codes: Indexes, values: list[str | None], ordered: bool) -> Grouping:
    used = np.bincount(codes, minlength=len(values)) > 0
    kept = [value for value, is_used in zip(values, used.tolist(), strict=True) if is_used]
    return Grouping((np.cumsum(used) - 1)[codes], kept, ordered)
