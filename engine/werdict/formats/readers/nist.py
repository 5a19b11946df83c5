"""NIST's formats: trn, STM and CTM."""

import re
from collections.abc import Iterator

from werdict.formats.pairing.ids import first_repeat, repeated_ids
from werdict.formats.pairing.timelines import Channels, Timeline, Turn, from_words, midpoint
from werdict.formats.readers.documents import seconds
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Segment, Transcripts

COMMENT = (";;",)
_NUMBER = r"-?\d+(?:[.,]\d+)?"
_CTM_LINE = re.compile(
    rf"\S+\s+\S+\s+(?:{_NUMBER}|\*)\s+(?:{_NUMBER}|\*)\s+\S+(?:\s+(?:{_NUMBER}|NA)(?:\s+\S+){{0,2}})?"
)
_STM_LINE = re.compile(rf"\S+\s+\S{{1,4}}\s+\S+\s+{_NUMBER}\s+{_NUMBER}(?:\s.*)?")
_TRN_END = re.compile(r"\(\s?([^\s()]+)(?: -\d+)?\s?\)$")
_CLOCK = re.compile(r"\d\d:\d\d:\d\d")
_ALTERNATION = re.compile(r"\{[^{}/]*/")
_BRACE = re.compile(r"[{}]")
_DECLARED_LABEL = re.compile(r'^;;\s*LABEL\s+"([^"\n]*)"', re.MULTILINE)
# Recognizers' own tags, which sclite takes for a label and loses when a transcript starts with one.
_TAG = re.compile(
    r"<(?:unk|oov|sil|silence|noise|spoken_noise|hes|laugh|laughter|cough|breath|music|inaudible|foreign)>",
    re.I,
)


def is_ctm(source: Source) -> bool:
    lines = source.sample()
    return bool(lines) and all(map(_CTM_LINE.fullmatch, lines)) and _has_times(lines, 2)


def is_stm(source: Source) -> bool:
    lines = source.sample()
    return bool(lines) and all(map(_STM_LINE.fullmatch, lines)) and _has_times(lines, 3)


def _has_times(lines: list[str], column: int) -> bool:
    """Whether two columns hold times. Spoken digits lack their fractions and their repeated recording."""
    rows = [line.split(None, 6) for line in lines]
    # One sentence may have two numbers just there, but its second word is no channel.
    if len(rows) == 1 and rows[0][0].isalpha() and rows[0][1].isalpha() and not rows[0][1].isupper():
        return False
    if any("." in row[column] + row[column + 1] for row in rows):
        return True
    return len({row[0] for row in rows}) < len(rows) and not any(row[0].isdecimal() for row in rows)


def is_trn(source: Source) -> bool:
    if ")" not in source.head:
        return False
    lines = source.sample()
    names = [found[1] for line in lines if (found := _TRN_END.search(line[-200:]))]
    if 2 * len(names) <= len(lines):
        return False
    coded = [name for name in names if re.search(r"[\d_]", name) and not _CLOCK.fullmatch(name)]
    is_year = len(lines) == 1 and names[0].isdecimal()
    if 2 * len(coded) > len(names) and not is_year:
        return True
    if len(set(names)) == len(lines) > 1:
        detail = (
            f"Every line ends in parentheses, such as ({names[0][:60]}), which could be ids or spoken words."
        )
        raise source.fault("ambiguous_format", detail, "Set `format` to `trn` or to `lines`.", 1)
    return False


def _holds_alternations(source: Source) -> bool:
    if not source.holds("{"):
        return False
    lines = [(number, line) for number, line in source.filled_lines(COMMENT) if _BRACE.search(line)]
    if not any(_ALTERNATION.search(line) or re.search(r"\}\s*/", line) for _, line in lines):
        return False
    for number, line in lines:
        depth = 0
        for brace in _BRACE.findall(line):
            depth += 1 if brace == "{" else -1
            if depth < 0:
                break
        if depth:
            remedy = "Write an alternation as { a / b }, on one line."
            raise source.fault("malformed_file", "The braces on this line do not match.", remedy, number)
    return True


def read_trn(source: Source) -> Transcripts:
    ids, texts, batch = [], source.new_column(), []
    for number, line in source.filled_lines(COMMENT):
        text, bracket, rest = line.rpartition("(")
        name, closed, after = rest.partition(")")
        # sclite drops whatever follows the id. Here only a score or a comment may, so that no word is lost.
        if not (bracket and closed and name.strip()) or (after and not _is_trailer(after)):
            detail = (
                f"A trn line ends with its id in parentheses, but this one ends with {quoted(line[-40:])}."
            )
            raise source.fault("malformed_file", detail, "Write it as: words (id), or set `format`.", number)
        ids.append(_without_score(name.strip()))
        batch.append(text.rstrip())
        if len(batch) == 4096:
            source.check_count(len(ids))
            texts.extend(batch)
            batch = []
    texts.extend(batch)
    if (row := first_repeat(ids)) is not None:
        raise repeated_ids(ids, file=source.name, line=source.line_of(row, COMMENT))
    return Transcripts(texts, ids, speakers=_speakers(ids), markup=_holds_alternations(source))


def _is_trailer(text: str) -> bool:
    return text.lstrip().startswith(COMMENT) or bool(re.fullmatch(r"\s*-?[\d.]+", text))


def _without_score(name: str) -> str:
    """Remove the score from Sphinx's `(id -1234)`."""
    return re.sub(r"(?<=\S)\s+-\d+$", "", name) if " -" in name else name


def _speakers(ids: list[str]) -> list[str | None] | None:
    """Return each id up to its first hyphen, or else its first underscore, as sclite's spu_id does."""
    speakers: list[str | None] = [name.partition("-" if "-" in name else "_")[0] for name in ids]
    # An id with neither names no speaker, and a prefix that all share, such as `utt`, need not be one.
    if not all(map(str.__ne__, ids, speakers)) or not all(speakers) or len(set(speakers)) < 2:
        return None
    return speakers


def read_stm(source: Source) -> Timeline:
    declared = set(_DECLARED_LABEL.findall(source.text))
    turns = []
    for number, line in source.filled_lines(COMMENT):
        try:
            recording, channel, speaker, begin, finish, *rest = line.split(None, 5)
            start, end = seconds(begin), seconds(finish)
        except ValueError:
            detail = f"An STM line is: file channel speaker start end words. This one is {quoted(line)}."
            raise source.fault(
                "malformed_file", detail, "Correct the line, or set `format`.", number
            ) from None
        if end < start:
            detail = f"The segment ends at {finish}, before its start at {begin}."
            raise source.fault("malformed_file", detail, "Give the end as a time, not a duration.", number)
        label, text = _split_label(rest[0] if rest else "", declared)
        turns.append(Turn(recording, channel, Segment(text, speaker, start, end), label))
        source.check_count(len(turns))
    return Timeline(turns, _holds_alternations(source))


def _split_label(text: str, declared: set[str]) -> tuple[str | None, str]:
    if not text.startswith("<"):
        return None, text
    first, *rest = text.split(None, 1)
    if not first.endswith(">") or (_TAG.fullmatch(first) and first[1:-1] not in declared):
        return None, text
    return first[1:-1], "".join(rest)


def read_ctm(source: Source) -> Transcripts:
    channels: Channels = {}
    markup = False
    lines = source.filled_lines(COMMENT)
    for number, line in lines:
        fields = line.split()
        if len(fields) > 4 and fields[4].upper() == "<ALT_BEGIN>":
            word, markup = _alternation(source, number, lines), True
        else:
            word = _word(source, number, fields)
        words = channels.setdefault((fields[0], fields[1]), [])
        if word is not None:
            words.append(word)
    return from_words(channels, markup)


def _word(source: Source, number: int, fields: list[str]) -> Segment:
    try:
        _, channel, begin, duration, text, *rest = fields
        start = seconds(begin)
        # After the word come a confidence, a type and a speaker, never a second word.
        if rest and rest[0].upper() not in ("NA", "<NA>", "-", "NAN"):
            seconds(rest[0])
        if text.upper() in ("<ALT>", "<ALT_END>"):
            raise ValueError(text)
        return Segment(text, rest[2] if len(rest) > 2 else channel, start, start + seconds(duration))
    except ValueError:
        line = quoted(" ".join(fields))
        detail = (
            f"A CTM line is: file channel start duration word, and perhaps a confidence. This one is {line}."
        )
        raise source.fault("malformed_file", detail, "Correct the line, or set `format`.", number) from None


def _alternation(source: Source, opened: int, lines: Iterator[tuple[int, str]]) -> Segment | None:
    """Read one block, from after its <ALT_BEGIN>, as a single timed word."""
    choices: list[list[Segment]] = [[]]
    for number, line in lines:
        fields = line.split()
        tag = fields[4].upper() if len(fields) > 4 else ""
        if tag == "<ALT_END>":
            words = [word for choice in choices for word in choice]
            if not words:
                return None
            text = " / ".join(" ".join(word.text for word in choice) or "@" for choice in choices)
            # sclite places the whole block by its latest word.
            return max(words, key=midpoint)._replace(text=f"{{ {text} }}")
        if tag == "<ALT>":
            choices.append([])
        elif tag == "<ALT_BEGIN>":
            break
        elif tag != "@":
            choices[-1].append(_word(source, number, fields))
    detail = "This <ALT_BEGIN> has no <ALT_END>."
    raise source.fault("malformed_file", detail, "Close each block before the next one starts.", opened)
