"""The names that people give to a table's columns."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

from werdict.formats.pairing.likeness import letters
from werdict.formats.source import Source


def _with_suffixes(listed: str) -> set[str]:
    suffixes = ("", "text", "txt", "transcript", "transcription", "sentence", "output")
    return {name + suffix for name in listed.split() for suffix in suffixes}


# Names are compared in lower case, without spaces or punctuation. Lists are in order of preference.
_IDS = """id uttid utteranceid uid segmentid sampleid clipid audioid key utt fileid audiofilepath audiopath
    audiofile audiofilename wavfilename wavpath filename filepath path file audio wav clip"""
IDS = _IDS.split()
SPEAKERS = ["speaker", "speakerid", "spk", "spkid", "spkr", "speakername", "clientid"]
RECORDINGS = ["recording", "recordingid", "sessionid"]
REFERENCES = _with_suffixes(
    "reference ref references truth groundtruth gt gold target expected human true actual"
)
HYPOTHESES = _with_suffixes(
    "hypothesis hyp hypo pred prediction predicted asr stt recognized recognised decoded"
)
HYPOTHESES |= {"output", "modeloutput", "systemoutput", "predictions", "hypotheses"}
# Either side's text, depending on the other columns and on which side the file was given as.
TEXTS = {"text", "txt", "transcript", "transcription", "sentence", "words"}
_REFERENCE_STEMS, _REFERENCE_LETTERS = ("reference", "ref"), "abcd"
NUMBERED_REFERENCE = re.compile(rf"(?:{'|'.join(_REFERENCE_STEMS)})(?:\d{{1,2}}|[{_REFERENCE_LETTERS}])")
_KEY_NAMES = {name for name in (*IDS, *RECORDINGS, *SPEAKERS) if name.endswith(("id", "name", "path"))}
_KNOWN = {*IDS, *SPEAKERS, *RECORDINGS, *REFERENCES, *HYPOTHESES, *TEXTS}
DELIMITERS = ",\t;|"
# For `may_name_texts`, which keeps only a to z of each cell.
_LETTERED_REFERENCES = [name + letter for name in _REFERENCE_STEMS for letter in _REFERENCE_LETTERS]
_TEXT_KEYS = {name.encode() for name in (*TEXTS, *REFERENCES, *HYPOTHESES, *_LETTERED_REFERENCES)}
_AS_SPACES = bytes.maketrans(DELIMITERS.encode(), b" " * len(DELIMITERS))
_IGNORED = bytes(set(range(256)) - set(f"{ascii_lowercase}{DELIMITERS}\n".encode()))


def key_of(name: str) -> str:
    return letters(name)


def _is_text_name(key: str) -> bool:
    return key in TEXTS or key in REFERENCES or key in HYPOTHESES or bool(NUMBERED_REFERENCE.fullmatch(key))


@lru_cache(8)
def _stated_keys(reference: str | None, hypothesis: str | None) -> set[str]:
    given = [reference, *(reference or "").split(","), hypothesis]
    return {key_of(name) for name in given if name and not name.strip().isdigit()}


def may_name_texts(text: str, source: Source) -> bool:
    """Return False if no cell of a text names a column of text, whatever the delimiter. This is quick."""
    if source.settings.reference_column or source.settings.hypothesis_column:
        return True
    keys = text.casefold().encode().translate(_AS_SPACES, _IGNORED).split()
    return not _TEXT_KEYS.isdisjoint(keys)


def header_strength(row: Sequence[str], source: Source) -> int:
    """Count a row's cells that are names of columns, or return 0 if none names a column of text."""
    if source.role == "labels":
        # A table of labels has no column of text, and may call its ids anything.
        keys = [key_of(cell) for cell in row if cell.strip()]
        return (len(keys) > 1) * (1 + any(key in _KEY_NAMES for key in keys))
    stated = _stated_keys(source.settings.reference_column, source.settings.hypothesis_column)
    keys = [key_of(cell) for cell in row if len(cell) <= 200]
    texts = sum(_is_text_name(key) or key in stated for key in keys)
    return texts and texts + sum(key in _KNOWN and not _is_text_name(key) for key in keys)


def names_an_id(names: Sequence[str]) -> int | None:
    """Return the index of the name that most likely heads the ids."""
    keys = [key_of(name) for name in names]
    return next((keys.index(key) for key in IDS if key in keys), None)
