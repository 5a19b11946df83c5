"""Files that have no reader, and would otherwise pass for text or be scored with their markup."""

import re

from werdict.formats.source import Source, quoted

_EXPORT = "Export the transcript as plain text, SRT or a table."
_TRANSCRIBE = "Give the transcript that a recognizer made of it."
_BINARY = {
    rb"%PDF-": ("PDF", _EXPORT),
    rb"RIFF....(?:WAVE|AVI )|fLaC[\0\x80]|OggS\0|ID3[\2-\4]|\0...ftyp|NIST_1A\n|FORM....AIF|#!AMR"
    rb"|\x1aE\xdf\xa3|0&\xb2u|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb].{0,600}\0\0": ("sound or video", _TRANSCRIBE),
    rb"\x89PNG|\xff\xd8\xff[\xdb\xe0-\xee]|GIF8[79]a": ("a picture", _EXPORT),
    rb"\xd0\xcf\x11\xe0\xa1\xb1": (
        "an old or locked Office document",
        "Save it without a password as .xlsx, or as plain text.",
    ),
    rb"BZh\d1AY&SY|\xfd7zXZ|7z\xbc\xaf|\(\xb5/\xfd|Rar!\x1a|.{257}ustar[\0 ]{1,2}[\0\x30]": (
        "an archive other than zip or gzip",
        "Unpack it, or pack the files as a zip.",
    ),
    rb"ARROW1\0|\xff\xff\xff\xff..\0\0|SQLite format 3\0|\x93NUMPY|\x80[\4\5]\x95|\x89HDF": (
        "a program's own binary data",
        "Export the table as CSV, JSON Lines or Parquet.",
    ),
    rb"ooBinaryFile": ("a binary Praat file", 'In Praat, choose "Save as text file".'),
}
_MARKUP = {
    r"(?i:<\?xml|<!doctype|<html|<tt[\s>]|<sami>|<(?:transcript|timedtext)[\s>])": "XML or HTML",
    r"\{\\rtf": "RTF",
    r"\[?\{'[^'\n]+': |(?:\['.*'\]|b'.*')(?:\n|$)|\[?[A-Z]\w+\(\w+=": "a Python object as it is printed",
    r"results \{\n": "a protocol buffer as it is printed",
    r'"(?:\[?\{\\"|[^"\n\\ ]*+ [^"\n\\]*+\\n|[^"\n]*\\u[\da-f]{4})': "a JSON string, with its escapes",
    r"Traceback \(most recent call last\)": "a program's error message",
    r"version https://git-lfs": "a Git LFS pointer, without the file's content",
    r"@(?:UTF8|Begin)\n": "a CHAT transcript",
    r"#!MLF!#": "an HTK label file",
    r'\( ?\S+\d ".*" ?\)(?:\n|$)': "a list of Festival's prompts",
    r"\{\d+\}\{\d+\}": "MicroDVD subtitles",
    r"\[Script Info\]": "SubStation subtitles",
    r'"Praat chronological': "a chronological TextGrid",
    r"(?:SPEAKER|SPKR-INFO) \S+ \d+ \S+ \S+ <NA>": "RTTM, which holds no words",
    r"\d+:\d\d:\d\d\.\d{3},\d+:\d\d:\d\d\.\d{3}\n": "SBV subtitles",
}
# One group for each entry, so that the group that matched names the entry.
_ANY_BINARY = re.compile(b"|".join(b"(%s)" % magic for magic in _BINARY), re.DOTALL)
_ANY_MARKUP = re.compile("|".join(f"({start})" for start in _MARKUP))
_JSON_LINE = re.compile(r'\n(?:\[\s*)?\{\s*"[^"\n]*"\s*:')


def refuse_binary(source: Source) -> None:
    if found := _ANY_BINARY.match(source.data):
        kind, remedy = [*_BINARY.values()][(found.lastindex or 1) - 1]
        raise source.fault(
            "unsupported_format", f"The file is {kind}, not a transcript that can be read.", remedy
        )


def refuse_markup(source: Source) -> None:
    if found := _ANY_MARKUP.match(source.start()):
        kind = [*_MARKUP.values()][(found.lastindex or 1) - 1]
        raise source.fault("unsupported_format", f"The file is {kind}.", _EXPORT, 1)
    if "{" in (start := source.start()) and start[0] not in "{[" and (found := _JSON_LINE.search(start)):
        detail = f"The file holds JSON below other text, which starts {quoted(start[: found.start()])}."
        raise source.fault("malformed_file", detail, "Remove the text around the JSON.", 1)
