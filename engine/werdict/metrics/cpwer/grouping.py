"""Gather what each speaker of each recording said."""

from dataclasses import dataclass, field

from werdict.alignment.speaking import UNNAMED
from werdict.formats.pairing.timelines import in_time_order, joined
from werdict.model.corpus import Corpus, Segment, Transcripts
from werdict.model.turns import recording_names


@dataclass
class Recording:
    name: str
    reference: dict[str, list[Segment]] = field(default_factory=dict)
    hypothesis: dict[str, list[Segment]] = field(default_factory=dict)


def speaker_text(turns: list[Segment]) -> str:
    return joined(in_time_order(turns))


def _turns(side: Transcripts, row: int, text: str, fallback: str | None = None) -> list[Segment]:
    segments = side.segments[row] if side.segments else None
    if segments and any(segment.speaker for segment in segments):
        return segments
    speaker = side.speakers[row] if side.speakers else None
    return [Segment(text, speaker or fallback, side.starts[row] if side.starts else None)]


def _add(speakers: dict[str, list[Segment]], turns: list[Segment]) -> None:
    for turn in turns:
        if turn.text and not turn.text.isspace():
            speakers.setdefault(turn.speaker or UNNAMED, []).append(turn)


def group_by_speaker(corpus: Corpus, chosen: list[int] | None = None) -> list[Recording]:
    """Gather each speaker's turns. `chosen` is the reference that counts in each row."""
    reference, hypothesis = corpus.reference, corpus.hypothesis
    recordings: dict[str, Recording] = {}
    for row, name in enumerate(recording_names(corpus)):
        recording = recordings.get(name) or recordings.setdefault(name, Recording(name))
        ref = _turns(reference, row, reference.chosen_text(row, chosen[row] if chosen else 0))
        # A row that is one turn names its speaker, and its time, for both sides.
        hyp = _turns(hypothesis, row, hypothesis.texts[row], ref[0].speaker if len(ref) == 1 else None)
        if len(ref) == len(hyp) == 1 and hyp[0].start is None:
            hyp = [hyp[0]._replace(start=ref[0].start)]
        _add(recording.reference, ref)
        _add(recording.hypothesis, hyp)
    return list(recordings.values())
