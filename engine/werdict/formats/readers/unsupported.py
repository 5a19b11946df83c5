"""Files that have no reader, and would otherwise pass for plain text with their markup scored as words."""

import re

from werdict.errors import InputError
from werdict.formats.source import Source, quoted

_UNSUPPORTED = {
    re.compile(r"\s*(?:<\?xml|<!doctype|<html|<tt[\s>])", re.I): "XML or HTML",
    re.compile(r"\{\\rtf"): "RTF",
    re.compile(r"%PDF-"): "PDF",
    re.compile(r"\[Script Info\]"): "SubStation subtitles",
    re.compile(r'File type = "ooTextFile'): "a Praat TextGrid",
    re.compile(r"(?:SPEAKER|SPKR-INFO) \S+ \d+ \S+ \S+ <NA>"): "RTTM, which holds no words",
    re.compile(r"\d+:\d\d:\d\d\.\d{3},\d+:\d\d:\d\d\.\d{3}\n"): "SBV subtitles",
    re.compile(r"\[[\d:.]+ ?--?> ?[\d:.]+\]"): "a log with times in brackets",
}
_TIMED_LINE = re.compile(r"[\[(]\d+:\d\d[\d:.,]*[\])]|\d\d:\d\d:\d\d\b")
_BARE_TIME = re.compile(r"(?:Speaker \d+\s+)?\d+:\d\d(?::\d\d)?")
_SPEAKER_LABEL = re.compile(
    r"\[?(?:((?i:speaker)[ _](?:\d{1,3}|[A-Z]))|[A-Z][A-Za-z.]{0,20}(?: [A-Z][A-Za-z]{0,20})?)\]?:\s"
)


def refuse_markup(source: Source) -> None:
    start = source.start()
    for pattern, kind in _UNSUPPORTED.items():
        if pattern.match(start):
            raise _unsupported(source, kind)


def refuse_annotated(source: Source) -> None:
    if annotated := _annotation(source.sample()):
        raise _unsupported(source, annotated)


def _unsupported(source: Source, kind: str) -> InputError:
    remedy = (
        "Export it as plain text, SRT or a table, or set `format` to `document` or `lines` "
        "to score it as it is."
    )
    return source.fault("unsupported_format", f"The file is {kind}.", remedy, 1)


def _annotation(lines: list[str]) -> str | None:
    """Describe the times or labels that a transcript has beside its words, if it has any."""
    if not lines:
        return None
    if 2 * sum(bool(_TIMED_LINE.match(line)) for line in lines) > len(lines):
        return "a transcript with times before its lines"
    if len(lines) > 3 and [bool(_BARE_TIME.fullmatch(line)) for line in lines[:4]] == [True, False] * 2:
        return "a transcript with times between its lines"
    labels = [label for line in lines if (label := _SPEAKER_LABEL.match(line))]
    are_speakers = any(label[1] for label in labels) or len({label[0] for label in labels}) < len(labels)
    if are_speakers and 2 * len(labels) > len(lines):
        return f"a transcript with speakers' labels, such as {quoted(labels[0][0].strip())}"
    return None
