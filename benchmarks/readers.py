"""Reading and pairing, against the time that the standard library takes just to parse the same bytes.

Run: python -m benchmarks.readers [UTTERANCES]
"""

import ast
import csv
import io
import json
import random
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import pyarrow
from pyarrow import parquet

from benchmarks.corpora import short_utterances
from benchmarks.files import as_csv, as_json_lines
from benchmarks.timing import cpu_time
from werdict.formats import Upload, parse_body, read_corpus, read_records, read_reference
from werdict.model.limits import DEFAULT_LIMITS

ROUNDS = 3
Row = tuple[str, str, str]
Case = tuple[str, Callable[[], object], Callable[[], object]]


def make_rows(size: int, endings: list[str]) -> list[Row]:
    chance = random.Random(1)
    return [
        (f"spk{number // 500:04}-{number:07}", said + chance.choice(endings), heard + chance.choice(endings))
        for number, (said, heard) in enumerate(zip(*short_utterances(size), strict=True))
    ]


def parse_csv(*files: bytes) -> object:
    return [list(csv.reader(io.StringIO(data.decode(), newline=""))) for data in files]


def parse_json_lines(*files: bytes) -> object:
    return [[json.loads(line) for line in data.decode().split("\n")[:-1]] for data in files]


def table_cases(name: str, rows: list[Row]) -> Iterator[Case]:
    for ending, write, parse in [("csv", as_csv, parse_csv), ("jsonl", as_json_lines, parse_json_lines)]:
        table = Upload(f"pairs.{ending}", write(["id", "reference", "hypothesis"], [*rows]))
        yield (
            f"{ending}, {name}, one table",
            lambda table=table: read_corpus(pairs=[table]),
            lambda table=table, parse=parse: parse(table.data),
        )
        for order, given in [("in order", rows), ("shuffled", random.Random(2).sample(rows, len(rows)))]:
            said = Upload(f"said.{ending}", write(["id", "text"], [row[:2] for row in rows]))
            heard = Upload(f"heard.{ending}", write(["id", "text"], [row[::2] for row in given]))
            yield (
                f"{ending}, {name}, two files {order}",
                lambda said=said, heard=heard: read_corpus(reference=[said], hypothesis=[heard]),
                lambda said=said, heard=heard, parse=parse: parse(said.data, heard.data),
            )


def cases(size: int) -> Iterator[Case]:
    rows = make_rows(size, [""])
    yield from table_cases("plain", rows)
    yield from table_cases("punctuated", make_rows(size, [".", ", yes.", " café.", ', "no".']))
    untidy = (
        as_csv(
            ["id", "reference", "hypothesis"],
            [
                row if number % 100 else (row[0], f"{row[1]}\nand more", row[2])
                for number, row in enumerate(rows)
            ],
        )
        + b",,\r\n"
    )
    yield (
        "csv, line breaks in cells, an empty row",
        lambda: read_corpus(pairs=[Upload("t.csv", untidy)]),
        lambda: parse_csv(untidy),
    )
    said, heard = ("\n".join(f"{row[0]} {row[side]}" for row in rows).encode() for side in (1, 2))
    yield (
        "kaldi",
        lambda: read_corpus(reference=[Upload("said", said)], hypothesis=[Upload("heard", heard)]),
        lambda: [dict(line.split(None, 1) for line in data.decode().split("\n")) for data in (said, heard)],
    )
    records = [dict(zip(["id", "reference", "hypothesis"], row, strict=True)) for row in rows]
    body = json.dumps({"utterances": records}).encode()
    del records
    yield (
        "JSON body",
        lambda: read_records(parse_body(io.BytesIO(body), DEFAULT_LIMITS)["utterances"]),
        lambda: json.loads(body),
    )


def zipped(rows: list[Row], side: int, lines: int = 1) -> Upload:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for start in range(0, len(rows), lines):
            text = "".join(f"{row[side]}\n" for row in rows[start : start + lines])
            archive.writestr(f"texts/{rows[start][0]}.txt", text)
    return Upload("texts.zip", packed.getvalue())


def unzip(upload: Upload) -> object:
    with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
        return {entry.filename: archive.read(entry).decode() for entry in archive.infolist()}


def toolkit_cases(size: int) -> Iterator[Case]:
    """A fifth as many utterances, as files of their own or in the formats of toolkits and vendors."""
    rows = make_rows(size // 5, [""])
    for lines, texts in [(1, rows), (5, make_rows(size, ["", ".", ", yes."]))]:
        said, heard = zipped(texts, 1, lines), zipped(texts, 2, lines)
        yield (
            f"two zips of {len(rows):,} {lines}-line files",
            lambda said=said, heard=heard: read_corpus(reference=[said], hypothesis=[heard]),
            lambda said=said, heard=heard: (unzip(said), unzip(heard)),
        )
    recogs = "".join(f"{name}:\tref={ref.split()}\n{name}:\thyp={hyp.split()}\n" for name, ref, hyp in rows)
    yield (
        "icefall",
        lambda: read_corpus(pairs=[Upload("recogs.txt", recogs.encode())]),
        lambda: [ast.literal_eval(line.partition("=")[2]) for line in recogs.splitlines()],
    )
    span = {"start": 0, "duration": 2.5, "channel": 0}
    cuts = as_lines(
        {
            "id": name,
            **span,
            "supervisions": [{"id": name, "recording_id": name, **span, "text": text, "speaker": name[:7]}],
            "recording": {
                "id": name,
                "sources": [{"type": "file", "channels": [0], "source": f"{name}.flac"}],
            },
        }
        for name, text, _ in rows
    )
    yield "Lhotse cuts", lambda: read_reference([Upload("cuts.jsonl", cuts)]), lambda: parse_json_lines(cuts)
    words = [
        (word, n / 4, n / 4 + 0.25) for n, word in enumerate(" ".join(row[1] for row in rows[::5]).split())
    ]
    timed = [{"word": word, "start": start, "end": end, "confidence": 0.98} for word, start, end in words]
    text = " ".join(word for word, _, _ in words)
    responses = {
        "Deepgram": {"results": {"channels": [{"alternatives": [{"transcript": text, "words": timed}]}]}},
        "Speechmatics": {
            "results": [
                {"type": "word", "start_time": start, "end_time": end, "alternatives": [{"content": word}]}
                for word, start, end in words
            ]
        },
        "Vosk": [
            {"result": run, "text": " ".join(word["word"] for word in run)}
            for run in (timed[n : n + 20] for n in range(0, len(timed), 20))
        ],
    }
    for name, response in responses.items():
        data = json.dumps(response).encode()
        yield (
            name,
            lambda data=data: read_reference([Upload("h.json", data)]),
            lambda data=data: json.loads(data),
        )
    nlp = "token|speaker|ts|endTs|punctuation\n" + "".join(
        f"{word}|1|{start}|{end}|\n" for word, start, end in words
    )
    yield (
        ".nlp",
        lambda: read_reference([Upload("call.nlp", nlp.encode())]),
        lambda: [
            (row, float(row[2]), float(row[3])) for row in csv.reader(nlp.splitlines()[1:], delimiter="|")
        ],
    )


def clock(seconds: int, mark: str) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}000"


def parse_cues(data: bytes) -> object:
    """The standard library has no parser of subtitles or TextGrids. One regular expression stands in."""
    time = r"(\d+):(\d+):(\d+)[.,](\d+)"
    return [
        (
            *(int(h) * 3600 + int(m) * 60 + int(s) + int(ms) / 1000 for h, m, s, ms in (cue[:4], cue[4:8])),
            cue[8],
        )
        for cue in re.findall(rf"{time} --> {time}\n((?:.+\n)+)", data.decode())
    ]


def parse_intervals(data: bytes) -> object:
    found = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"', data.decode())
    return [(float(start), float(end), text) for start, end, text in found]


def other_cases(size: int) -> Iterator[Case]:
    rows = make_rows(size, [""])
    texts = [row[1] for row in rows[::5]]
    for ending, header, mark in [("srt", "", ","), ("vtt", "WEBVTT\n\n", ".")]:
        cues = (
            f"{n + 1}\n{clock(5 * n, mark)} --> {clock(5 * n + 5, mark)}\n{text}\n\n"
            for n, text in enumerate(texts)
        )
        file = Upload(f"talk.{ending}", (header + "".join(cues)).encode())
        yield ending, lambda file=file: read_reference([file]), lambda file=file: parse_cues(file.data)
    span = f"xmin = 0\nxmax = {5 * len(texts)}\n"
    grid = (
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{span}tiers? <exists>\nsize = 1\nitem []:\n'
        f'item [1]:\nclass = "IntervalTier"\nname = "text"\n{span}intervals: size = {len(texts)}\n'
        + "".join(
            f'intervals [{n + 1}]:\n    xmin = {5 * n}\n    xmax = {5 * n + 5}\n    text = "{text}"\n'
            for n, text in enumerate(texts)
        )
    ).encode()
    yield "TextGrid", lambda: read_reference([Upload("talk.TextGrid", grid)]), lambda: parse_intervals(grid)
    columns = dict(zip(["id", "reference", "hypothesis"], zip(*rows, strict=True), strict=True))
    parquet.write_table(pyarrow.table(columns), written := io.BytesIO())
    yield (
        "Parquet, against pyarrow",
        lambda: read_corpus(pairs=[Upload("pairs.parquet", written.getvalue())]),
        lambda: parquet.read_table(pyarrow.BufferReader(written.getvalue()), use_threads=False).to_pydict(),
    )


def as_lines(records: Iterable[object]) -> bytes:
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    print(f"{size:,} utterances; CPU seconds, best of {ROUNDS}. Ours includes pairing and the fingerprint.")
    print(f"{'input':42}{'werdict':>9}{'stdlib':>9}{'ratio':>7}")
    for name, ours, theirs in chain(cases(size), toolkit_cases(size), other_cases(size)):
        ours_best, theirs_best = map(
            min, zip(*((cpu_time(ours), cpu_time(theirs)) for _ in range(ROUNDS)), strict=True)
        )
        print(f"{name:42}{ours_best:9.3f}{theirs_best:9.3f}{ours_best / theirs_best:7.2f}")


if __name__ == "__main__":
    main()
