"""Lhotse's cuts. A cut is one utterance, whose text is that of its supervisions in time order."""

from typing import Any

from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.pairing.timelines import in_time_order, joined
from werdict.formats.readers import json_files
from werdict.formats.readers.documents import seconds
from werdict.formats.source import Source
from werdict.formats.tables import cells
from werdict.model.corpus import Segment, Transcripts

_Json = dict[str, Any]
_CUT_KEYS = ("supervisions", "tracks")
_DESCRIPTIONS = ("language", "gender")


def is_cuts(source: Source) -> bool:
    cuts = json_files.first_records(source, _CUT_KEYS, 1)
    return any("id" in cut and isinstance(cut.get(key), list) for cut in cuts for key in _CUT_KEYS)


def read_cuts(source: Source) -> Transcripts:
    ids, recordings, speakers, segments, descriptions = [], [], [], [], []
    for row, cut in enumerate(json_files.read_values(source)):
        try:
            ids.append(cells.text(cut["id"]))
            supervisions = _supervisions(cut, seconds(cut.get("start", 0)))
            names = {str(one.get("recording_id", ids[-1])) for one, _ in supervisions}
            # A mixed cut has no place in any one recording.
            recordings.append(names.pop() if len(names) == 1 and "tracks" not in cut else ids[-1])
            pieces = [piece for _, piece in supervisions]
            pieces = in_time_order(pieces) if pieces[1:] else pieces
            descriptions.append(_description(supervisions[0][0]) if len(supervisions) == 1 else {})
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
            detail = f"Cut {row + 1} lacks an id, or has a supervision without its text or times."
            remedy = "Give the cuts as Lhotse wrote them, with a text in each supervision."
            raise source.fault("malformed_file", detail, remedy) from None
        source.check_count(row + 1)
        segments.append(pieces)
        voices = {piece.speaker for piece in pieces}
        speakers.append(voices.pop() if len(voices) == 1 else None)
    if first_repeat(ids) is not None:
        raise repeated_ids(ids, file=source.name)
    columns = cells.columns_of(descriptions, source.name)
    is_simple = all(len(pieces) <= 1 for pieces in segments)
    return Transcripts(
        list(map(joined, segments)),
        ids,
        speakers=speakers if any(speakers) else None,
        recordings=[*recordings],
        starts=[pieces[0].start if pieces else None for pieces in segments],
        ends=[max(piece.end or 0.0 for piece in pieces) if pieces else None for pieces in segments],
        segments=None if is_simple else [*segments],
        metadata={name: values for name, values in columns.items() if cells.is_scalar(values)},
    )


def _supervisions(cut: _Json, offset: float) -> list[tuple[_Json, Segment]]:
    """Return each supervision with its text and times. Lhotse counts them from the start of their cut."""
    found = []
    for track in cut.get("tracks", ()):
        found += _supervisions(track["cut"], offset + seconds(track.get("offset", 0)))
    for one in cut.get("supervisions", ()):
        start, speaker = offset + one["start"], one.get("speaker")
        speaker = None if speaker is None else str(speaker)
        found.append((one, Segment(one["text"].strip(), speaker, start, start + one["duration"])))
    return found


def _description(supervision: _Json) -> _Json:
    # The key `channel` marks the words of a CTM.
    custom = {key: value for key, value in (supervision.get("custom") or {}).items() if key != "channel"}
    return custom | {key: supervision[key] for key in _DESCRIPTIONS if key in supervision}
