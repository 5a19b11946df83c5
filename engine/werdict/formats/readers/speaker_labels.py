"""Speakers' labels in subtitles and plain text. A label is not a word, and a colon in speech is no label."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from werdict.errors import first_few
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.speaker_names import (
    is_capitalized,
    is_plain_name,
    is_usual,
    leads_in,
    with_colons,
)
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment, Transcripts
from werdict.model.spans import with_texts

_NUMBERED = r"(?i:speaker|spk|channel|ch)[ _-]?(?:\d{1,3}|\?)|(?i:speaker)[ _](?:[A-Z]|(?i:unknown))|S\d{1,2}"
_IN_BRACKETS = r"(?i:speaker|spk)[ _:-]{0,2}(?:\d{1,3}|\?)|(?i:speaker)[ _](?:[A-Z]|(?i:unknown))"
# What diarizers write and nobody says. Each alternative has one group, which is the speaker.
_MACHINE_LABEL = re.compile(
    rf"[\[(]{{1,2}}({_IN_BRACKETS})[\])]{{1,2}}:?|(?<!\S)\*{{0,2}}({_NUMBERED})\*{{0,2}} ?:\*{{0,2}}(?!\d)"
    r"|(?<!\S)(SPEAKER_\d\d)(?!\S)|^\[([^\[\]]{1,40})\]:|^SPEAKER: (S\d+|UU)$|^(Speaker \d{1,2})$"
)
# "Channel 4:" and "S1:" can be said, so they need to label more than one line.
_SAYABLE = re.compile(r"(?i:channel|ch) ?\d+|S\d+")
# whisper.cpp marks a change of speaker without saying who speaks.
_TURN_MARK = "[SPEAKER_TURN]"
_NEW_TURN = re.compile(r"(?:>>+|[-–—])\s*")
_NAME_LABEL = re.compile(r"\*{0,2}([^\s:：*][^:：]{0,99}?)\*{0,2} ?(?::\*{0,2}(?:\s+|$)|：\s*)")
_INNER_LABEL = re.compile(r"(?<=[.?!…] )(?=(?:[^\W\d_]+ ){0,2}[^\W\d_]+: )")
_CODE = re.compile(r"[^\W\d]\d")
# What Otter, Teams and Google Meet write between and below the turns.
_NOTICE = re.compile(
    r"\d\d:\d\d:\d\d|Transcribed by https://otter\.ai|.{1,60} (?:started|stopped) transcription"
    r"|(?:Meeting|Transcription) ended after \d\d:\d\d:\d\d\W*"
)
# What f4 and typists put between the words.
_INNER_TIME = re.compile(r" ?(?:#\d\d:\d\d:\d\d-\d+#|\(0\d:\d\d:\d\d\))")
_SENTENCE_END = re.compile(r"[.?!…。？！][\"”’)]*$")
# A title and the notes below it take at most this many lines.
MOST_TITLE_LINES = 12
_SAMPLE_ROWS = 200
# So many people may each speak once. More labels that never repeat are headings.
_MOST_UNREPEATED = 4


class _Candidate(NamedTuple):
    block: int
    name: str
    rest: str
    starts_block: bool
    # Whether >> or a dash stands before it.
    mark: str


def may_hold_labels(text: str) -> bool:
    return ":" in text or "：" in text or names_a_speaker(text)


def names_a_speaker(text: str) -> bool:
    # One letter is found many times more quickly than a word.
    return ("k" in text and ("peaker" in text or "spk_" in text)) or ("K" in text and "PEAKER" in text)


def starts_with_label(source: Source) -> bool:
    """Return whether plain text is a conversation whose turns are labelled, perhaps below a title."""
    if source.settings.score_speaker_labels:
        return False
    lines = source.sample()
    if not may_hold_labels(source.start()[:300]):
        return bool(with_colons(lines))
    lines = with_colons(lines) or [piece for line in lines for piece in _turns_within(line)]
    labels = _Labels([[Segment(line)] for line in lines], in_captions=False)
    labelled = [bool(labels.split(line)[0][0]) for line in lines]
    return any(labelled[:3]) or (any(labelled[: MOST_TITLE_LINES + 1]) and 2 * sum(labelled) >= len(lines))


def _turns_within(line: str) -> list[str]:
    """Split a conversation that has lost its line breaks, if the name that opens it comes back."""
    first = _NAME_LABEL.match(line)
    if not (first and is_plain_name(first[1]) and f" {first[1]}: " in line):
        return [line]
    return [piece.strip() for piece in _INNER_LABEL.split(line)]


def conversation(lines: list[Segment], source: Source) -> list[Segment]:
    """Return a text's lines with the speakers that its labels name, less a title and a tool's notices."""
    lines = [line._replace(text=text) for line in lines if (text := _INNER_TIME.sub("", line.text).strip())]
    if not source.settings.score_speaker_labels and len(lines) == 1:
        lines = [lines[0]._replace(text=piece) for piece in _turns_within(lines[0].text)]
    spoken = [[line] for line in lines if line.start is not None or not is_notice(line.text)]
    segments = [line for block in with_speakers(spoken, source, in_captions=False) for line in block]
    first = next((place for place, line in enumerate(segments) if line.speaker), None)
    if first is None:
        return segments if len(spoken) == len(lines) else lines
    return below_title(segments, first, source) if _is_title(segments[:first], segments[first:]) else segments


def is_notice(line: str) -> bool:
    return bool(_NOTICE.fullmatch(line))


def _is_title(above: list[Segment], turns: list[Segment]) -> bool:
    """Whether the text above the first label starts unlike the turns: they are sentences, and it is none."""
    if not 0 < len(above) <= MOST_TITLE_LINES or above[0].start is not None:
        return False
    title, changes = above[0].text, sum(1 for _ in groupby(turns, attrgetter("speaker")))
    are_sentences = 2 * sum(bool(_SENTENCE_END.search(turn.text)) for turn in turns) > len(turns)
    is_heading = not (title[0].islower() or title.endswith(",") or _SENTENCE_END.search(title))
    return is_heading and are_sentences and 3 * changes >= len(turns)


def below_title(lines: list[Segment], count: int, source: Source) -> list[Segment]:
    if count:
        source.warnings.append(
            f"The text above the first turn, from {quoted(lines[0].text)} on, was read as a title."
        )
    return lines[count:]


def with_speakers(blocks: list[list[Segment]], source: Source, *, in_captions: bool) -> list[list[Segment]]:
    """Move the labels out of each block's lines. A block is a cue or a line of text."""
    if source.settings.score_speaker_labels:
        return blocks
    texts = [line.text for block in blocks for line in block]
    if labelled_texts := with_colons(texts):
        rewritten = iter(labelled_texts)
        blocks = [[line._replace(text=next(rewritten)) for line in block] for block in blocks]
    elif in_captions and not may_hold_labels("\n".join(texts)):
        return blocks
    labels = _Labels(blocks, in_captions)
    if labels.names:
        source.warnings.append(
            f"The labels {first_few(labels.names, len(labels.names))} were read as speakers. "
            "If they were said, set `score_speaker_labels`."
        )
    speaker = None
    labelled: list[list[Segment]] = []
    for block in blocks:
        labelled.append([])
        for line in block:
            for name, text in labels.split(line.text, line.speaker):
                speaker = name or speaker
                if text:
                    labelled[-1].append(Segment(text, line.speaker or speaker, line.start, line.end))
    return labelled


def without_labels(side: Transcripts, source: Source) -> Transcripts:
    """Remove the labels from utterances that have their own ids or rows, if the first ones have any."""
    if source.settings.score_speaker_labels:
        return side
    sample = side.texts[:_SAMPLE_ROWS]
    if _are_conversations(sample):
        rows = [[[Segment(line.strip())] for line in text.split("\n") if line.strip()] for text in side.texts]
        blocks = iter(with_speakers([block for row in rows for block in row], source, in_captions=False))
        lines = [[line for block in islice(blocks, len(row)) for line in block] for row in rows]
        return with_texts(side, [*map(joined, lines)])
    return _without_machine_labels(side) if any(map(names_a_speaker, sample)) else side


def _are_conversations(texts: Sequence[str]) -> bool:
    """Whether most texts start with a label, and at least two names come back at the starts of lines."""
    texts = [text for text in texts if text]
    if 2 * sum(":" in text[:60] or "：" in text[:60] for text in texts) <= len(texts):
        return False
    labels = (_NAME_LABEL.match(line) for text in texts for line in text.split("\n", _SAMPLE_ROWS))
    names = Counter(label[1] for label in labels if label and is_usual(label[1]) and not leads_in(label[1]))
    return sum(count > 1 and is_capitalized(name) for name, count in names.items()) > 1


def _without_machine_labels(side: Transcripts) -> Transcripts:
    def unlabelled(text: str) -> str:
        return " ".join(
            words for line in text.split("\n") for _, words in _split_machine(line.strip()) if words
        )

    texts = [
        unlabelled(text) if names_a_speaker(text) and _has_machine_label(text) else text
        for text in side.texts
    ]
    return with_texts(side, texts)


def _has_machine_label(text: str) -> bool:
    found = _MACHINE_LABEL.match(text.lstrip())
    return _TURN_MARK in text or bool(found and found.end() < len(text.strip()))


def _split_machine(line: str) -> list[tuple[str | None, str]]:
    """Split a line at a diarizer's labels, if it starts with one."""
    if _TURN_MARK in line:
        line = " ".join(line.replace(_TURN_MARK, " ").split())
    if not _MACHINE_LABEL.match(line):
        return [(None, line)]
    found = [label for label in _MACHINE_LABEL.finditer(line) if not label.start() or not _is_sayable(label)]
    ends = [*(label.start() for label in found[1:]), len(line)]
    return [(_name(label), line[label.end() : end].strip()) for label, end in zip(found, ends, strict=True)]


def _name(label: re.Match[str]) -> str:
    return label[label.lastindex or 0]


def _is_sayable(label: re.Match[str]) -> bool:
    return bool(_SAYABLE.fullmatch(_name(label)))


def _unmarked(line: str) -> tuple[str, str]:
    mark = _NEW_TURN.match(line)
    return (mark[0].strip(), line[mark.end() :]) if mark else ("", line)


class _Labels:
    """The labels of one file. Whether `Ann:` is one shows only in the file as a whole."""

    def __init__(self, blocks: list[list[Segment]], in_captions: bool) -> None:
        candidates, machine = [], []
        for number, block in enumerate(blocks):
            for place, line in enumerate(block):
                if line.speaker is None and may_hold_labels(line.text):
                    mark, text = _unmarked(line.text)
                    if label := _MACHINE_LABEL.match(text):
                        machine.append(number)
                    elif (label := _NAME_LABEL.match(text)) and not leads_in(label[1]):
                        candidates.append(_Candidate(number, label[1], text[label.end() :], not place, mark))
        self._has_sayable = len(machine) > 1 and machine[0] == 0
        self.names = dict.fromkeys(
            _names(_likely(candidates, len(blocks)), machine, len(blocks), in_captions)
        )

    def split(self, line: str, voice: str | None = None) -> list[tuple[str | None, str]]:
        """Return a line's turns, each with the speaker that it names, if any."""
        if not may_hold_labels(line):
            return [(None, line)]
        _, text = _unmarked(line)
        if label := _MACHINE_LABEL.match(text):
            return _split_machine(text) if self._has_sayable or not _is_sayable(label) else [(None, line)]
        if (label := _NAME_LABEL.match(text)) and (label[1] in self.names or label[1] == voice):
            return [(" ".join(label[1].split()), text[label.end() :])]
        return _split_machine(line)


def _likely(candidates: list[_Candidate], blocks: int) -> list[_Candidate]:
    """Keep an odd name, such as people give themselves in a meeting, only beside usual ones."""
    counts = Counter(one.name for one in candidates)
    usual = {name for name in counts if is_usual(name)}
    recurring = {name for name in counts if counts[name] > 1}
    if any(map(is_capitalized, usual)):
        is_everywhere = len({one.block for one in candidates}) == blocks and usual & recurring
        usual |= counts.keys() if is_everywhere else recurring
    return [one for one in candidates if one.name in usual]


def _names(candidates: list[_Candidate], machine: list[int], blocks: int, in_captions: bool) -> list[str]:
    """Return the labels that are speakers. `machine` lists the blocks that have a diarizer's label."""
    opened = {one.block for one in candidates if one.starts_block}
    leading = [one for one in candidates if one.block in opened or one.mark]
    # The same line twice is one saying repeated, and no sign of a speaker.
    counts = Counter(name for name, _ in dict.fromkeys((one.name, one.rest or one.block) for one in leading))
    capitalized = [name for name in counts if is_capitalized(name)]
    repeated = [name for name, count in counts.items() if count > 1]
    labelled = {one.block for one in leading}.union(machine)
    are_few = len(counts) <= max(_MOST_UNREPEATED, 0.7 * counts.total())
    # Labels such as Q1 and Q2 that stand once each are ids or headings.
    are_names = 2 * len(capitalized) >= len(counts) and not any(_CODE.search(name) for name in counts)
    if are_few and len(labelled) == blocks and len(leading) + len(machine) > 1:
        # As from Zoom, where people choose their own names.
        is_known = repeated and (capitalized or len(counts) > 1 or blocks > _MOST_UNREPEATED)
        if is_known or (are_names and counts.total() + len(machine) > 1):
            return [*counts]
    recurring = set(repeated).intersection(capitalized)
    is_dense = 2 * len(labelled) > blocks
    takes_turns = (0 in labelled and len(capitalized) + bool(machine) > 1) or len(recurring) > 1
    is_short_talk = takes_turns and are_names and len(counts) <= _MOST_UNREPEATED
    if are_few and (is_short_talk or (recurring and (is_dense or takes_turns))):
        return [name for name in counts if name in capitalized or (is_dense and name in repeated)]
    if not in_captions:
        return []
    # Captions for the deaf name a speaker only now and then, after >> or in capitals.
    shouted = [one.name for one in candidates if one.name.isupper() and not one.rest.isupper()]
    marked = [one.name for one in candidates if one.mark.startswith(">>") and is_capitalized(one.name)]
    return marked + (shouted if len(shouted) > 1 else [])
