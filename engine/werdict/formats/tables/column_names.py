"""The names that people give to a table's columns."""

import re
from collections.abc import Sequence
from functools import lru_cache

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
NUMBERED_REFERENCE = re.compile(r"(?:reference|ref)(?:\d{1,2}|[a-d])")
_KEY_NAMES = {name for name in (*IDS, *RECORDINGS, *SPEAKERS) if name.endswith(("id", "name", "path"))}
_KNOWN = {*IDS, *SPEAKERS, *RECORDINGS, *REFERENCES, *HYPOTHESES, *TEXTS}


def key_of(name: str) -> str:
    return letters(name)


def _is_text_name(key: str) -> bool:
    return key in TEXTS or key in REFERENCES or key in HYPOTHESES or bool(NUMBERED_REFERENCE.fullmatch(key))


@lru_cache(8)
def _stated_keys(reference: str | None, hypothesis: str | None) -> set[str]:
    given = [reference, *(reference or "").split(","), hypothesis]
    return {key_of(name) for name in given if name and not name.strip().isdigit()}


def is_sure_header(row: Sequence[str], source: Source) -> bool:
    """Return whether a row of a side's table names two columns."""
    stated = _stated_keys(source.settings.reference_column, source.settings.hypothesis_column)
    # One of the two is not the longest cell, which is most of a line of speech.
    for key in map(key_of, sorted(row, key=len)[:-1]):
        if key in _KNOWN or key in stated or _is_text_name(key):
            return header_strength(row, source) > 1
    return False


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
