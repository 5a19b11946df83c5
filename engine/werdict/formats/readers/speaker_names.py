"""What can be a speaker's name, and the ways to set one off from speech other than by a colon."""

import re
from collections import Counter
from collections.abc import Sequence

from werdict.text.numerals import NUMBER_WORDS

_PARTICLES = {"de", "del", "der", "den", "di", "da", "dos", "du", "la", "le", "van", "von", "bin", "al", "el"}
# Words with which people lead up to a colon, and which no speaker is called.
_LEAD_INS = {
    *NUMBER_WORDS,
    *str.split(
        "he she it we you they this that these there here what why how is are was were said says asked "
        "wrote replied told note warning caution attention important remember reminder notice tip hint "
        "example step chapter part section rule item point option lesson number verse act scene round day "
        "week phase level question answer problem solution result reason update breaking news title "
        "subject topic summary conclusion agenda fact ingredients quote look listen okay ok so now well "
        "yes no please again also plus first second third next then last finally today tomorrow yesterday "
        "tonight monday tuesday wednesday thursday friday saturday sunday dear ps date time location "
        "place duration attendees participants present file transcript assessment plan impression "
        "findings history diagnosis medications allergies subjective objective achtung hinweis frage "
        "antwort beispiel schritt sagte nota atención ejemplo pregunta respuesta paso dijo remarque "
        "exemple étape dit внимание например вопрос ответ сказал сказала "
    ),
}
_UNSPACED_LEAD_IN = re.compile("[说說](?![话話][人者])|[问問是]|注意|例如|比如|第.|如下")
_ORDINAL = re.compile(r"\d+|[ivx]+|\w")
# A short number, or an utterance's id with words after it. A telephone number is a name.
_ID_OR_NUMBER = re.compile(r"\d{1,6}$|\S*\d\S* .*[^\W\d]")
_USUAL = re.compile(r"[\w+][^!?;\"“”«»*。，]{0,59}")
_MOST_WORDS = 6
_NAME = r"([^\W\d_][\w'’ -]{0,39}?)"
_ALONE = re.compile(rf"{_NAME}(?<![ -])$")
_BEFORE_SPEECH = [
    re.compile(pattern)
    for pattern in (rf"{_NAME}\t+(?=[^\t]+$)", rf"{_NAME} [-–—] ", rf"{_NAME}:(?=[^\W\d])", rf"\[{_NAME}\] ")
]
# A line in any of these is short, or soon has a mark. This is far quicker to try.
_ANY_LAYOUT = re.compile(r"[^\t:\[–—-]{0,41}+(?:[\t:\[–—-]|$)")


def leads_in(label: str) -> bool:
    """Whether a label is speech that leads up to a colon, such as "He said" or "Step 2"."""
    words = re.findall(r"\w+", label.casefold())
    if _UNSPACED_LEAD_IN.search(label):
        return True
    if not is_capitalized(label):
        return not _LEAD_INS.isdisjoint(words[:3])
    # "Step Two" leads up to a colon, but a "Second Officer" speaks.
    return not _LEAD_INS.isdisjoint(words[:1]) and all(
        word in _LEAD_INS or _ORDINAL.fullmatch(word) for word in words
    )


def is_usual(label: str) -> bool:
    """Whether a label has the length and the characters of most names."""
    is_short = len(label.split()) <= _MOST_WORDS
    return is_short and bool(_USUAL.fullmatch(label)) and not _ID_OR_NUMBER.match(label)


def is_capitalized(label: str) -> bool:
    """Whether a label is written as names are. In a script without capitals, it must be short."""
    words = re.sub(r"\(.*\)", "", label).split()
    if label.lower() == label.upper():
        return len(words) <= 2 and len(label) <= (20 if len(words) > 1 else 8)
    return all(word in _PARTICLES or not word[0].islower() for word in words) and not label[0].islower()


def is_plain_name(label: str) -> bool:
    """Whether a label is a name by its capitals alone."""
    return label[0].isupper() and is_capitalized(label) and is_usual(label) and not leads_in(label)


def with_colons(lines: Sequence[str]) -> list[str] | None:
    """Return a conversation with a colon after each name, if it sets its names off in another way.

    A name may stand on a line of its own, before a tab or a dash, in brackets, or before a colon without a
    space. Speech can look like each of these, so people must take turns from the first line on.
    """
    if len(lines) < 3 or lines[0][:1].islower() or not _ANY_LAYOUT.match(lines[0]):
        return None
    for layout in (_ALONE, *_BEFORE_SPEECH):
        if not ((first := layout.match(lines[0])) and is_plain_name(first[1])):
            continue
        labels = [
            label if (label := layout.match(line)) and is_plain_name(label[1]) else None for line in lines
        ]
        if layout is _ALONE:
            # Below a name, a word or two with capitals are what that person said.
            for place in range(1, len(lines)):
                labels[place] = None if labels[place - 1] else labels[place]
        names = Counter(label[1] for label in labels if label)
        least = len(lines) / 4 if layout is _ALONE else len(lines) / 2
        takes_turns = 1 < len(names) <= 0.7 * names.total() and names.total() > least
        # In a list of names, or a text in capitals, every line looks like a name.
        if takes_turns and any(not is_capitalized(line[:100]) for line in lines if line):
            return [
                f"{label[1]}: {line[label.end() :]}".rstrip() if label else line
                for label, line in zip(labels, lines, strict=True)
            ]
    return None
