"""Rev's .nlp: a header, and then one word on each line."""

from werdict.formats.readers.documents import joined_document, seconds, turns
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment, Transcripts


def is_nlp(source: Source) -> bool:
    return source.start()[:6].lower() == "token|"


def read_nlp(source: Source) -> Transcripts:
    """The token column alone is the text, as in Rev's own scorer."""
    lines = source.filled_lines()
    number, header = next(lines, (1, ""))
    names = [name.strip().lower() for name in header.split("|")]
    if names[0] != "token":
        detail = f"An .nlp file starts with a header such as token|speaker|ts|endTs, not {quoted(header)}."
        raise source.fault("malformed_file", detail, "Add the header, or set `format`.", number)
    places = [names.index(name) if name in names else None for name in ("speaker", "ts", "endts")]
    least = max(place or 0 for place in places) + 1
    words = []
    for number, line in lines:
        if line == header:
            continue
        fields = line.split("|")
        try:
            if len(fields) < least:
                raise ValueError(line)
            speaker, start, end = ["" if place is None else fields[place].strip() for place in places]
            span = seconds(start) if start else None, seconds(end) if end else None
        except ValueError:
            detail = f"The line {quoted(line)} does not fit the header {quoted(header)}."
            remedy = "Give every word the header's fields, with times in seconds."
            raise source.fault("malformed_file", detail, remedy, number) from None
        if token := fields[0].strip():
            words.append(Segment(token, speaker or None, *span))
    return joined_document(source, turns(words))
