"""Speakers' labels in subtitles and plain text. A label is not a word, and a colon in speech is no label."""

import re
from collections import Counter
from typing import NamedTuple

from werdict.errors import first_few
from werdict.formats.source import Source
from werdict.model.corpus import Segment, Transcripts
from werdict.model.spans import with_texts
from werdict.text.numerals import NUMBER_WORDS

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
_NAME_LABEL = re.compile(r"\*{0,2}([\w+][^:：!?;\"“”«»*。，]{0,59}?)\*{0,2} ?(?::\*{0,2}(?:\s+|$)|：\s*)")
_PARTICLES = {"de", "del", "der", "den", "di", "da", "dos", "du", "la", "le", "van", "von", "bin", "al", "el"}
# Words with which people lead up to a colon, and which no speaker is called.
_LEAD_INS = {
    *NUMBER_WORDS,
    *[
        "he",
        "she",
        "it",
        "we",
        "you",
        "they",
        "this",
        "that",
        "these",
        "there",
        "here",
        "what",
        "why",
        "how",
        "is",
        "are",
        "was",
        "were",
        "said",
        "says",
        "asked",
        "wrote",
        "replied",
        "told",
        "note",
        "warning",
        "caution",
        "attention",
        "important",
        "remember",
        "reminder",
        "notice",
        "tip",
        "hint",
        "example",
        "step",
        "chapter",
        "part",
        "section",
        "rule",
        "item",
        "point",
        "option",
        "lesson",
        "number",
        "verse",
        "act",
        "scene",
        "round",
        "day",
        "week",
        "phase",
        "level",
        "question",
        "answer",
        "problem",
        "solution",
        "result",
        "reason",
        "update",
        "breaking",
        "news",
        "title",
        "subject",
        "topic",
        "summary",
        "conclusion",
        "agenda",
        "fact",
        "ingredients",
        "quote",
        "look",
        "listen",
        "okay",
        "ok",
        "so",
        "now",
        "well",
        "yes",
        "no",
        "please",
        "again",
        "also",
        "plus",
        "first",
        "second",
        "third",
        "next",
        "then",
        "last",
        "finally",
        "today",
        "tomorrow",
        "yesterday",
        "tonight",
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
        "dear",
        "ps",
        "achtung",
        "hinweis",
        "frage",
        "antwort",
        "beispiel",
        "schritt",
        "sagte",
        "nota",
        "atención",
        "ejemplo",
        "pregunta",
        "respuesta",
        "paso",
        "dijo",
        "remarque",
        "exemple",
        "étape",
        "dit",
        "внимание",
        "например",
        "вопрос",
        "ответ",
        "сказал",
        "сказала",
    ],
}
_UNSPACED_LEAD_IN = re.compile("[说說问問是]|注意|例如|比如|第.|如下")
_CODE = re.compile(r"[^\W\d]\d")
_ORDINAL = re.compile(r"\d+|[ivx]+|\w")
# A short number, or an utterance's id with words after it. A telephone number is a name.
_ID_OR_NUMBER = re.compile(r"\d{1,6}$|\S*\d\S* .*[^\W\d]")
_MOST_NAME_WORDS = 6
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
    return "peaker" in text or "PEAKER" in text or "spk_" in text


def starts_with_label(source: Source) -> bool:
    """Return whether plain text is a conversation whose turns are labelled, perhaps below a title."""
    if not may_hold_labels(source.start()[:300]) or source.settings.score_speaker_labels:
        return False
    lines = source.sample()
    labels = _Labels([[Segment(line)] for line in lines], in_captions=False)
    return any(labels.split(line)[0][0] for line in lines[:3])


def with_speakers(blocks: list[list[Segment]], source: Source, *, in_captions: bool) -> list[list[Segment]]:
    """Move the labels out of each block's lines. A block is a cue or a line of text."""
    if source.settings.score_speaker_labels:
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


def without_machine_labels(side: Transcripts) -> Transcripts:
    """Remove a diarizer's labels from utterances that have their own ids or rows."""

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
                    elif (label := _NAME_LABEL.match(text)) and _could_be_name(label[1]):
                        candidates.append(_Candidate(number, label[1], text[label.end() :], not place, mark))
        self._has_sayable = len(machine) > 1 and machine[0] == 0
        self.names = dict.fromkeys(_names(candidates, machine, len(blocks), in_captions))

    def split(self, line: str, voice: str | None = None) -> list[tuple[str | None, str]]:
        """Return a line's turns, each with the speaker that it names, if any."""
        if not may_hold_labels(line):
            return [(None, line)]
        _, text = _unmarked(line)
        if label := _MACHINE_LABEL.match(text):
            return _split_machine(text) if self._has_sayable or not _is_sayable(label) else [(None, line)]
        if (label := _NAME_LABEL.match(text)) and (label[1] in self.names or label[1] == voice):
            return [(label[1], text[label.end() :])]
        return _split_machine(line)


def _could_be_name(label: str) -> bool:
    words = re.findall(r"\w+", label.casefold())
    if len(label.split()) > _MOST_NAME_WORDS or _UNSPACED_LEAD_IN.search(label) or _ID_OR_NUMBER.match(label):
        return False
    if not _is_capitalized(label):
        return _LEAD_INS.isdisjoint(words[:3])
    # "Step Two" leads up to a colon, but a "Second Officer" speaks.
    return _LEAD_INS.isdisjoint(words[:1]) or not all(
        word in _LEAD_INS or _ORDINAL.fullmatch(word) for word in words
    )


def _is_capitalized(label: str) -> bool:
    """Whether a label is written as names are. In a script without capitals, it must be short."""
    words = re.sub(r"\(.*\)", "", label).split()
    if label.lower() == label.upper():
        return len(words) <= 2 and len(label) <= (20 if len(words) > 1 else 8)
    return all(word in _PARTICLES or not word[0].islower() for word in words) and not label[0].islower()


def _names(candidates: list[_Candidate], machine: list[int], blocks: int, in_captions: bool) -> list[str]:
    """Return the labels that are speakers. `machine` lists the blocks that have a diarizer's label."""
    opened = {one.block for one in candidates if one.starts_block}
    leading = [one for one in candidates if one.block in opened or one.mark]
    # The same line twice is one saying repeated, and no sign of a speaker.
    counts = Counter(name for name, _ in dict.fromkeys((one.name, one.rest or one.block) for one in leading))
    capitalized = [name for name in counts if _is_capitalized(name)]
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
    takes_turns = 0 in labelled and len(capitalized) + bool(machine) > 1
    is_short_talk = takes_turns and are_names and len(counts) <= _MOST_UNREPEATED
    if are_few and (is_short_talk or (recurring and (is_dense or takes_turns))):
        return [name for name in counts if name in capitalized or (is_dense and name in repeated)]
    if not in_captions:
        return []
    # Captions for the deaf name a speaker only now and then, after >> or in capitals.
    shouted = [one.name for one in candidates if one.name.isupper() and not one.rest.isupper()]
    marked = [one.name for one in candidates if one.mark.startswith(">>") and _is_capitalized(one.name)]
    return marked + (shouted if len(shouted) > 1 else [])
