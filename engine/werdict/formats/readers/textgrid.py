"""Praat's TextGrid, in its long and its short text form. Tiers of speech are speakers."""

import re
from itertools import combinations, compress, islice
from math import isfinite
from typing import NamedTuple

from werdict.errors import first_few
from werdict.formats.pairing.timelines import covered_seconds, in_time_order, shared_seconds
from werdict.formats.readers.documents import Words, joined_document, seconds, single_spaced, turns
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment, Transcripts

_HEADER = re.compile(r'(?:File type = )?"ooTextFile(?: short)?"\s+(?:Object class = )?"TextGrid"')
# As in Praat, only texts and numbers count. Names, indexes in brackets and comments are passed over.
_VALUE = re.compile(
    r'[^"!\[\d.-]*+(?:(?:![^\n]*+|\[\d*+\])[^"!\[\d.-]*+)*+("[^"]*+"(?:"[^"]*+")*+|[\d.-][\d.eE+-]*+|.|\Z)',
    re.DOTALL | re.ASCII,
)
# Tiers that hold the words, best first. A speaker's name may stand before or after, as in "Ann - words".
_TRANSCRIPTS = (
    *("transcript", "transcription", "text", "utterances", "utterance", "sentences", "sentence"),
    *("orthography", "ortho", "phrases", "phrase", "words", "word", "ort", "ort-mau"),
)
_WORD_TIERS = _TRANSCRIPTS[-4:]
_ANNOTATIONS = (
    *("phones", "phone", "phonemes", "phoneme", "phonetic", "ipa", "segments", "syllables", "syllable"),
    *("kan-mau", "kan", "mau", "tones", "pos", "gloss", "translation", "notes", "note"),
    *("comments", "comment", "noise", "noises", "events", "silences", "speakers"),
)
_KINDS = "|".join(sorted((*_TRANSCRIPTS, *_ANNOTATIONS), key=len, reverse=True))
_NAMES = (
    re.compile(rf"(?P<speaker>)(?P<kind>{_KINDS})", re.I),
    re.compile(rf"(?P<speaker>.+?) ?[ _:-] ?(?P<kind>{_KINDS})", re.I),
    re.compile(rf"(?P<kind>{_KINDS}) ?[ _@:-] ?(?P<speaker>.+)", re.I),
)
# What forced aligners write between words.
_PAUSES = {"sil", "sp", "<p:>", "<eps>", "<sil>"}
# Tiers that share this much of their time describe the same speech.
_SAME_TIME = 0.8
_MOST_TIERS = 256


class _Tier(NamedTuple):
    name: str
    speaker: str
    kind: str | None
    intervals: Words


def is_textgrid(source: Source) -> bool:
    return bool(_HEADER.match(source.start()))


def read_textgrid(source: Source) -> Transcripts:
    try:
        tiers = _tiers(source)
    except (StopIteration, ValueError):
        detail = "The TextGrid is cut short, or its numbers of tiers and intervals are wrong."
        raise source.fault(
            "malformed_file", detail, 'Open it in Praat, and choose "Save as text file".'
        ) from None
    chosen = _stated(tiers, source) if source.settings.tier else _speech(tiers, source)
    segments: list[Segment] = []
    for tier in chosen:
        speaker = (tier.speaker or tier.name) if len(chosen) > 1 else tier.speaker or None
        words = tier.intervals._replace(speakers=[speaker] * len(tier.intervals.texts))
        if are_words := tier.kind in _WORD_TIERS:
            words = words.take([row for row, text in enumerate(words.texts) if text not in _PAUSES])
        # With several speakers, words stay apart so that they interleave as they were said.
        segments += turns(words) if are_words and len(chosen) == 1 else map(Segment, *words)
    return joined_document(source, in_time_order(segments))


def _tiers(source: Source) -> list[_Tier]:
    """Return the tiers of intervals. Raises StopIteration or ValueError for a broken file."""
    header = _HEADER.search(source.text)
    if not header:
        raise ValueError(source.name)
    values = iter([*filter(None, _VALUE.findall(source.text, header.end()))])

    def span() -> tuple[float, float]:
        return seconds(next(values)), seconds(next(values))

    span()
    count = int(next(values, "0"))
    if count > _MOST_TIERS:
        raise ValueError(count)
    tiers = []
    for _ in range(count):
        kind, name = map(_text, (next(values), next(values)))
        span()
        width = 3 if kind == "IntervalTier" else 2
        cells = [*islice(values, size := min(width * int(next(values)), len(source.text)))]
        if len(cells) < size:
            raise ValueError(size)
        starts, ends = ([*map(float, cells[place::width])] for place in (0, width - 2))
        if not isfinite(sum(starts) + sum(ends)):
            raise ValueError(name)
        texts = [*map(_text, cells[width - 1 :: width])]
        if width == 3:
            intervals = Words(
                [*filter(None, texts)], (), [*compress(starts, texts)], [*compress(ends, texts)]
            )
            found = next(filter(None, (pattern.fullmatch(name[:200]) for pattern in _NAMES)), None)
            speaker, held = (found["speaker"], found["kind"].lower()) if found else (name, None)
            tiers.append(_Tier(name, speaker, held, intervals))
    if next(values, None) is not None:
        raise ValueError(source.name)
    return tiers


def _text(value: str) -> str:
    if len(value) < 2 or value[0] != '"':
        raise ValueError(value)
    return single_spaced(value[1:-1].replace('""', '"'))


def _stated(tiers: list[_Tier], source: Source) -> list[_Tier]:
    stated, names = source.settings.tier or "", [tier.name for tier in tiers]
    wanted = [stated] if stated in names else [name.strip() for name in stated.split(",")]
    for name in wanted:
        if name not in names:
            detail = f"There is no tier {quoted(name)}. The tiers are {first_few(names, len(names), 12)}."
            raise source.fault("unknown_tier", detail, "Name one or several of them in `tier`.")
    return [tier for tier in tiers if tier.name in wanted]


def _speech(tiers: list[_Tier], source: Source) -> list[_Tier]:
    """Return one tier for each speaker, or refuse if it is unclear which tiers hold speech."""
    filled = [tier for tier in tiers if tier.intervals.texts]
    named = sorted(
        (tier for tier in filled if tier.kind in _TRANSCRIPTS), key=lambda t: _TRANSCRIPTS.index(t.kind)
    )
    best = {tier.speaker: tier for tier in reversed(named)}
    chosen = [tier for tier in filled if best.get(tier.speaker) is tier]
    if "" not in best:
        chosen += [tier for tier in filled if tier.kind is None and tier.speaker not in best]
    if (filled and not chosen) or any(_are_parallel(*pair) for pair in combinations(chosen, 2)):
        names = [tier.name for tier in filled]
        detail = f"It is unclear which of the tiers {first_few(names, len(names), 12)} hold the speech."
        raise source.fault("ambiguous_format", detail, "Name them in `tier`, separated by commas.")
    if left := [tier.name for tier in filled if tier.kind is None and tier not in chosen]:
        source.warnings.append(f"The tiers {first_few(left, len(left))} were left out. Set `tier` to choose.")
    return chosen


def _are_parallel(first: _Tier, second: _Tier) -> bool:
    spans = [
        [(start or 0.0, end or 0.0) for start, end in zip(one.starts, one.ends, strict=True)]
        for one in (first.intervals, second.intervals)
    ]
    return shared_seconds(*spans) > _SAME_TIME * max(map(covered_seconds, spans))
