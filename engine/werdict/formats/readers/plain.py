"""Plain text: one document, one utterance a line, or Kaldi's `id text`."""

from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.readers.documents import document
from werdict.formats.source import Source
from werdict.model.corpus import Transcripts


def read_document(source: Source) -> Transcripts:
    return document(source, " ".join(line for _, line in source.filled_lines()))


def read_lines(source: Source) -> Transcripts:
    text = source.text.removesuffix("\n")
    source.check_count(text.count("\n") + 1)
    return Transcripts(list(map(str.strip, text.split("\n"))) if source.text else [])


def read_kaldi(source: Source) -> Transcripts:
    ids: list[str] = []
    texts: list[str] = []
    for chunk in source.chunks():
        for line in chunk.split("\n"):
            if fields := line.split(None, 1):
                ids.append(fields[0])
                texts.append(fields[1].rstrip() if len(fields) == 2 else "")
        source.check_count(len(ids))
    if (row := first_repeat(ids)) is not None:
        hint = " If the lines start with words and not with ids, set `format` to `lines`."
        raise repeated_ids(ids, hint, file=source.name, line=source.line_of(row))
    return Transcripts(texts, ids)
