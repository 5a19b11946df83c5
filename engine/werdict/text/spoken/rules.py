"""The `spoken` normalizer's tokens: `standard` and the letter rules, less tags, debris and fillers."""

import re
from dataclasses import replace

import regex

from werdict.model.languages import language_of, primary_language
from werdict.text import standard
from werdict.text.fillers import without_fillers
from werdict.text.letters import spoken_letters
from werdict.text.rules import Normalizer, TextOptions

# Part of the signature. Raise it with any change that can alter a count: in this folder, in its data, in the
# letter rules, the fillers or restyling, or in the pinned releases of Babel, OpenCC and unicode-rbnf.
VERSION = 1

_TIME = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?[.,][0-9]{3}"
_EVENTS = (
    "laughter|applause|music|noise|breath|inaudible|indistinct|unintelligible|crosstalk|silence"
    "|(?:laugh|cough|sigh|gasp|groan|grunt|sniff|scream|cheer)(?:s|ing)?|chuckl(?:es|ing)|sob(?:s|bing)"
)
# Each lies within one piece: a text may be cut after `>`, so a range of times is two. The patterns are kept
# apart by their first character, since a search for one character is many times as quick.
_DEBRIS = {
    sign: re.compile(re.escape(sign) + f"(?:{rest})")
    for sign, rest in {
        "<": r"\|[^\s\0|<>]{1,40}\|>|[0-9]{1,5}\.[0-9]{1,3}>",
        "[": rf"{_TIME}(?: {{1,3}}-->|\])?",
        "%": "(?i:hesitation)",
        "{": rf"(?i:{_EVENTS})\}}|[A-Z_]{{2,24}}\}}",
        "(": rf"(?i:{_EVENTS})\)",
        "*": rf"(?i:{_EVENTS})\*",
        "+": r"\+[A-Za-z_]{2,24}\+\+",
    }.items()
}
_END_TIME = re.compile(rf"{_TIME}\]")
_ASCII = bytes(range(128))
# Without its apostrophe, 'cause is another word. A noncharacter keeps its place.
_ELIDED, _APOSTROPHE = re.compile(r"['’‘](?<![^\s\0].)(?=(?i:cause)(?![\w'’]))"), "\ufdd1"
_EMOJI = regex.compile(
    r"[[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u20e3\ufffd]--[‼⁉ℹ]]+", regex.V1
)


def build(options: TextOptions) -> Normalizer:
    language = primary_language(options.language) or "en"
    rules = standard.build(options._replace(drop_tags=True))
    as_standard = rules.normalize

    def fold(text: str) -> str:
        return spoken_letters(_EMOJI.sub("", text), language)

    def keeps_letters(text: str) -> bool:
        """Whether this is English whose few other characters no rule touches."""
        if language != "en":
            return False
        others = text.encode().translate(None, _ASCII).decode()
        return fold(others) == others

    def normalize(text: str) -> str:
        for sign, debris in _DEBRIS.items():
            if sign in text:
                text = debris.sub(" ", text)
        if "]" in text and ":" in text:
            text = _END_TIME.sub(" ", text)
        if language == "en" and ("'" in text or not text.isascii()) and _ELIDED.search(text):
            text = as_standard(_ELIDED.sub(_APOSTROPHE, text)).replace(_APOSTROPHE, "'")
        else:
            text = as_standard(text)
        # After `standard`, and word by word, so that words which it finds equal stay equal.
        return text if text.isascii() or keeps_letters(text) else fold(text)

    rules = replace(rules, identity=f"spoken.{VERSION}+{rules.identity}", normalize=normalize)
    if language_of(language).segmenter:
        # Where words have no spaces between them, those in a foreign name are not heard either.
        rules = replace(rules, drops_space=lambda character: True)
    return rules if options.keep_fillers else without_fillers(rules, language)
