"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from werdict.analysis.words import WordTable
from werdict.model.counts import REPORTED, Metrics
from werdict.model.schemas.analysis import WordAccuracy
from werdict.results.result import Result

# Spreadsheets look past leading blanks, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# Where the separator is a semicolon, one in a quoted text starts a cell, as does a line break.
_INNER_FORMULA = re.compile(r"""(?<=[;\r\n])(?="*[=+\-@＝＋－＠])""")


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Yield the lines of a CSV file, after the byte-order mark that makes Excel read UTF-8.

    Readers that do not expect the mark glue it to the first name, so the first column is a mere row number.
    """
    yield "\ufeff"
    line = io.StringIO()
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    line.write("row,")
    writer.writerow(map(_as_text, header))
    for number, row in enumerate(rows, 1):
        writer.writerow([number, *map(_as_text, row)])
        yield line.getvalue()
        line.seek(0)
        line.truncate()
    yield line.getvalue()


def _as_text(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    if ";" in cell:
        cell = _INNER_FORMULA.sub("'", cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def record_table(records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Write JSON records. A nested field is named as in `sampling.unit`, and an interval gets two columns."""
    rows = [dict(_cells(record)) for record in records]
    header = list(dict.fromkeys(name for row in rows for name in row))
    yield from _table(header, ([row.get(name) for name in header] for row in rows))


def _cells(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in record.items():
        if name == "interval" and not prefix.startswith(("metadata", "datasets", "jobs")):
            yield from zip(
                (f"{prefix}interval.low", f"{prefix}interval.high"), value or (None, None), strict=True
            )
        elif isinstance(value, Mapping):
            yield from _cells(value, f"{prefix}{name}.")
        elif not isinstance(value, list):
            yield prefix + name, value
        elif name == "warnings":
            yield prefix + name, " ".join(value)


def utterance_table(result: Result) -> Iterator[str]:
    labels = result.labels
    optional = {"speaker": labels.speakers, "recording": labels.recordings}
    columns: dict[str, Sequence[object]] = {name: column for name, column in optional.items() if column}
    columns |= {f"metadata.{key}": column for key, column in labels.metadata.items()}

    for name, column in (("start", "starts"), ("end", "ends"), ("audio", "audio")):
        # Every part has the same columns.
        if getattr(result.parts[0].corpus.reference, column):
            columns[name] = [cell for part in result.parts for cell in getattr(part.corpus.reference, column)]

    # Short utterances share few distinct counts.
    @lru_cache(10_000)
    def figures(*counts: int) -> list[object]:
        metrics = Metrics.of_one(list(counts), result.options.unit)
        return [getattr(metrics, name) for name in REPORTED]

    def rows() -> Iterator[list[object]]:
        counts = chain.from_iterable(part.counts.tolist() for part in result.parts)
        for utterance, name, own, *cells in zip(
            result.utterances, labels.ids, counts, *columns.values(), strict=True
        ):
            yield [name, utterance.reference, utterance.hypothesis, *figures(*own), *cells]

    yield from _table(["id", "reference", "hypothesis", *REPORTED, *columns], rows())


def word_table(result: Result) -> Iterator[str]:
    words = WordTable([part.analysis["words"] for part in result.parts]).accuracies(None)
    yield from _table(list(WordAccuracy.__annotations__), (list(word.values()) for word in words))
