"""Joining the contents of a side's files: turns, timed words and rows."""

from dataclasses import replace

from werdict.formats.pairing import timelines
from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.pairing.timelines import Timeline
from werdict.formats.source import Source
from werdict.formats.tables.cells import check_width
from werdict.model.corpus import Transcripts, join_transcripts


def size_of(part: Transcripts | Timeline) -> int:
    return len(part.turns if isinstance(part, Timeline) else part.texts)


def join_files(files: list[tuple[Source, Transcripts | Timeline]]) -> Transcripts:
    """Return the contents of a side's files, of which at least one is not empty, as one side."""
    named = [(source, part) for source, part in files if size_of(part)]
    turns = [part for _, part in named if isinstance(part, Timeline)]
    rows = [(source, part) for source, part in named if isinstance(part, Transcripts)]
    words = [(source, part) for source, part in rows if timelines.has_words(part)]
    timed = []
    if turns:
        everyone = [turn for timeline in turns for turn in timeline.turns]
        timed.append(timelines.from_turns(everyone, any(timeline.markup for timeline in turns)))
    if words:
        timed.append(_joined_words(words))
        rows = [(source, part) for source, part in rows if not timelines.has_words(part)]
    if len(timed) + len(rows) == 1:
        return (timed or [rows[0][1]])[0]
    rows += [(named[0][0], timelines.by_recording(part)) for part in timed]
    return _joined_rows(rows)


def _joined_words(files: list[tuple[Source, Transcripts]]) -> Transcripts:
    if len(files) == 1:
        return files[0][1]
    each = [(source, timelines.words_of(part)) for source, part in files]
    # A system that tells speakers apart writes one CTM for each, all on the same channel.
    shared = sum(len(words) for _, words in each) > len({place for _, words in each for place in words})
    if shared:
        files[0][0].warnings.append(
            "Several CTM files cover the same channel, so each was read as one speaker."
        )
    channels: timelines.Channels = {}
    for source, words in each:
        for place, spoken in words.items():
            named = [word._replace(speaker=source.stem) for word in spoken] if shared else spoken
            channels.setdefault(place, []).extend(named)
    return timelines.from_words(channels, any(part.markup for _, part in files))


def _joined_rows(files: list[tuple[Source, Transcripts]]) -> Transcripts:
    parts = [
        part
        if part.ids is not None
        else replace(part, ids=[f"{source.stem}:{row + 1}" for row in range(len(part))])
        for source, part in files
    ]
    check_width(
        len({key for part in parts for key in part.metadata}), files[0][0].name, sum(map(size_of, parts))
    )
    whole = join_transcripts(parts)
    ids = whole.ids or []
    if (row := first_repeat(ids)) is not None:
        owners = [source.name for source, part in files for _ in range(len(part))]
        raise repeated_ids(
            ids,
            " A document's id is its file's name without the ending, so give each in one format.",
            file=owners[row],
        )
    return whole
