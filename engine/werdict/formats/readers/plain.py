"""Plain text: one document, one utterance a line, or Kaldi's `id text`."""

import re

from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers import speaker_labels
from werdict.formats.readers.documents import document, joined_document, turns
from werdict.formats.readers.speaker_names import with_colons
from werdict.formats.source import Source
from werdict.formats.tables.column_names import header_strength, may_name_texts
from werdict.model.corpus import Segment, Transcripts

# One line that starts with a plain word, and has no tab, colon, times in NIST's columns or id at its end.
_SENTENCE = re.compile(
    r"(?!WEBVTT|SPEAKER |SPKR-)[^\W\d_][^\s\d_|;:,.]*+[,.]?"
    r"(?: (?! *(?:\S+ +){1,2}[-\d.,*]+ +[-\d.,*]+(?!\S))[^\t\n:]*+)?(?<!\))"
)
# Lines whose first words are neither times nor ids: they have no digit or inner capital, and are no `b`.
_PLAIN_LINES = re.compile(
    r"(?: *+(?![bB]\b)(?:[^\W\d_](?:[a-z'’]++|[^\W\d_A-Z])*+|[A-Z']++)[,.?!]?(?: .*+)?(?:\n++|\Z))++"
)


def is_prose(source: Source) -> bool:
    """Return True for lines that are surely speech, unless the other side has their first words as ids."""
    text = source.head
    if "\t" in text or ":" in text or ")" in text or "=" in text or not _PLAIN_LINES.fullmatch(text):
        return False
    return is_sentence(text.lstrip().partition("\n")[0]) and not may_name_texts(text, source)


def is_sentence(text: str) -> bool:
    """Return True for a text that is surely speech, which spares a small file all the sniffers."""
    return "\n" not in (text := text.rstrip()) and bool(_SENTENCE.fullmatch(text))


def read_document(source: Source) -> Transcripts:
    return text_document(source, source.text)


def text_document(source: Source, text: str) -> Transcripts:
    """Return a text's lines as one utterance, with the speakers that its labels name."""
    # Whisper may invent these words too, but puts no blank line above them.
    text = text.strip().removesuffix("\n\nTranscribed by https://otter.ai")
    lines = [*filter(None, map(str.strip, text.split("\n")))] if "\n" in text else [text]
    if speaker_labels.may_hold_labels(text) or with_colons(lines):
        segments = speaker_labels.conversation([*map(Segment, lines)], source)
        if any(segment.speaker for segment in segments):
            return joined_document(source, turns(segments))
        lines = [segment.text for segment in segments]
    return document(source, " ".join(lines))


def read_lines(source: Source) -> Transcripts:
    lines = source.new_column()
    for chunk in source.chunks():
        lines.extend(list(map(str.strip, chunk.removesuffix("\n").split("\n"))))
        source.check_count(len(lines))
    if not speaker_labels.starts_with_label(source):
        return Transcripts(lines)
    filled = [[Segment(line)] for line in lines if line]
    labelled = iter(speaker_labels.with_speakers(filled, source, in_captions=False))
    blocks = [next(labelled) if line else [] for line in lines]
    return Transcripts(
        [*map(joined, blocks)], speakers=[block[0].speaker if block else None for block in blocks]
    )


def read_kaldi(source: Source) -> Transcripts:
    ids, texts = source.new_column(), source.new_column()
    first = source.start().partition("\n")[0]
    header = header_strength(first.split(None, 1), source) > 1
    for chunk in source.chunks(source.head.index(first) + len(first) if header else 0):
        heads, rests = [], []
        for line in chunk.split("\n"):
            if fields := line.split(None, 1):
                heads.append(fields[0])
                rests.append(fields[1].rstrip() if len(fields) == 2 else "")
        ids.extend(heads)
        texts.extend(rests)
        source.check_count(len(ids))
    if (row := first_repeat(ids)) is not None:
        hint = " If the lines start with words and not with ids, set `format` to `lines`."
        raise repeated_ids(ids, hint, file=source.name, line=source.line_of(row + header))
    return Transcripts(texts, ids)
