"""Records of `id`, `reference` and `hypothesis`, written in each format that werdict reads."""

import csv
import gzip
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from tests.formats.reading import workbook, zipped
from tests.formats.test_toolkits import as_parquet, textgrid

Record = dict[str, Any]
# By role, then by name.
Files = dict[str, dict[str, bytes]]
SIDES = ("reference", "hypothesis")
_UTTERANCE_SECONDS = 10


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> bytes:
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows([header, *rows])
    return written.getvalue().encode()


def as_json_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    return _lines(json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in rows)


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _table(ending: str, write: Callable[[list[str], list[list[object]]], bytes]) -> Callable[..., Files]:
    def files(records: list[Record]) -> Files:
        rows = [list(record.values()) for record in records]
        return {"pairs": {f"pairs.{ending}": write(list(records[0]), rows)}}

    return files


def _by_line(ending: str, line: str) -> Callable[..., Files]:
    return lambda records: {
        side: {f"{side}.{ending}": _lines(line.format(text=record[side], **record) for record in records)}
        for side in SIDES
    }


def _timed(records: Iterable[Record]) -> Iterator[tuple[int, Record]]:
    for _, recording in groupby(records, itemgetter("recording")):
        yield from ((place * _UTTERANCE_SECONDS, record) for place, record in enumerate(recording))


def _timed_words(records: Iterable[Record], side: str) -> Iterator[tuple[float, Record, str]]:
    for start, record in _timed(records):
        words = record[side].split()
        for place, word in enumerate(words):
            yield round(start + place * 9 / len(words), 2), record, word


def _stm(records: list[Record], side: str) -> bytes:
    return _lines(
        f"{record['recording']} A {record['speaker']} {start} {start + _UTTERANCE_SECONDS} {record[side]}"
        for start, record in _timed(records)
    )


def _stm_and_ctm(records: list[Record]) -> Files:
    words = _timed_words(records, "hypothesis")
    ctm = _lines(f"{record['recording']} A {start} 0.1 {word}" for start, record, word in words)
    return {"reference": {"ref.stm": _stm(records, "reference")}, "hypothesis": {"hyp.ctm": ctm}}


def _by_recording(ending: str, write: Callable[[list[Record], str], bytes]) -> Callable[..., Files]:
    def files(records: list[Record]) -> Files:
        recordings = {name: list(some) for name, some in groupby(records, itemgetter("recording"))}
        return {
            side: {f"{name}.{ending}": write(some, side) for name, some in recordings.items()}
            for side in SIDES
        }

    return files


def _cues(records: list[Record], side: str, mark: str) -> bytes:
    def clock(seconds: int) -> str:
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}000"

    return _lines(
        f"{number}\n{clock(start)} --> {clock(start + 9)}\n{record[side]}\n"
        for number, (start, record) in enumerate(_timed(records), 1)
    )


def _nlp(records: list[Record], side: str) -> bytes:
    words = _timed_words(records, side)
    rows = (f"{word}|{record['speaker']}|{start}|{start}|||" for start, record, word in words)
    return _lines(["token|speaker|ts|endTs|punctuation|case|tags", *rows])


def _response(records: list[Record], side: str) -> bytes:
    segments = [{"start": start, "end": start + 9, "text": record[side]} for start, record in _timed(records)]
    return json.dumps({"text": " ".join(record[side] for record in records), "segments": segments}).encode()


def _deepgram(records: list[Record], side: str) -> bytes:
    words = [
        {"word": word, "start": start, "end": start + 0.1, "speaker": int(record["speaker"][-1])}
        for start, record, word in _timed_words(records, side)
    ]
    best = {"transcript": " ".join(word["word"] for word in words), "words": words}
    return json.dumps({"results": {"channels": [{"alternatives": [best]}]}}).encode()


def _textgrid(records: list[Record], side: str) -> bytes:
    return textgrid({"Ann": [(start, record[side]) for start, record in _timed(records)]})


def _labelled(records: list[Record], side: str) -> bytes:
    return _lines(f"Speaker {record['speaker'][-1]}: {record[side]}" for record in records)


def _parquet(header: list[str], rows: list[list[object]]) -> bytes:
    return as_parquet(**dict(zip(header, map(list, zip(*rows, strict=True)), strict=True)))["table"]


def _icefall(records: list[Record]) -> Files:
    lines = (f"{record['id']}:\t{side[:3]}={record[side].split()}" for record in records for side in SIDES)
    return {"pairs": {"recogs.txt": _lines(lines)}}


def _lhotse(records: list[Record]) -> Files:
    rows = (
        (record["id"], record["recording"], start, 9, 0, record["reference"])
        for start, record in _timed(records)
    )
    manifest = as_json_lines(["id", "recording_id", "start", "duration", "channel", "text"], rows)
    return WRITERS["kaldi"](records) | {"reference": {"supervisions.jsonl": manifest}}


def _repacked(name: str, pack: Callable[[dict[str, bytes]], bytes], inner: str) -> Callable[..., Files]:
    return lambda records: {
        role: {f"{role}.{name}": pack(files)} for role, files in WRITERS[inner](records).items()
    }


WRITERS: dict[str, Callable[[list[Record]], Files]] = {
    "kaldi": _by_line("txt", "{id} {text}"),
    "lines": _by_line("txt", "{text}"),
    "trn": _by_line("trn", "{text} ({id})"),
    "csv": _table("csv", as_csv),
    "tsv": _table("tsv", lambda header, rows: as_csv(header, rows, "\t")),
    "xlsx": _table("xlsx", lambda header, rows: workbook(pairs=[header, *rows])),
    "jsonl": _table("jsonl", as_json_lines),
    "json": lambda records: {"pairs": {"pairs.json": json.dumps(records).encode()}},
    "parquet": _table("parquet", _parquet),
    "icefall": _icefall,
    "lhotse": _lhotse,
    "stm": lambda records: {side: {f"{side}.stm": _stm(records, side)} for side in SIDES},
    "stm and ctm": _stm_and_ctm,
    "document": _by_recording("txt", lambda records, side: _lines(record[side] for record in records)),
    "nlp": _by_recording("nlp", _nlp),
    "srt": _by_recording("srt", lambda records, side: _cues(records, side, ",")),
    "vtt": _by_recording("vtt", lambda records, side: b"WEBVTT\n\n" + _cues(records, side, ".")),
    "json response": _by_recording("json", _response),
    "deepgram": _by_recording("json", _deepgram),
    "textgrid": _by_recording("TextGrid", _textgrid),
    "speakers' labels": _by_recording("txt", _labelled),
    "zip": _repacked("zip", zipped, "document"),
    "gzip": _repacked("txt.gz", lambda files: gzip.compress(b"".join(files.values()), 1), "kaldi"),
    "utf-16": _repacked("txt", lambda files: b"".join(files.values()).decode().encode("utf-16"), "kaldi"),
}
