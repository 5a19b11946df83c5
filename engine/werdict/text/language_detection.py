"""Tell a job's language from its references."""

import re
from collections.abc import Sequence

import pycld2
import regex

from werdict.model.languages import LANGUAGES, primary_language
from werdict.model.options import Options, with_language

_SAMPLE_ROWS, _LEAST_ROWS, _SAMPLE_CHARACTERS = 64, 12, 1_500
# Fewer words of Latin letters are too often a word of some other language.
_LEAST_WORDS = 3
# CLD2 refuses control characters and noncharacters, and needs nothing but letters.
_TAG = re.compile(r"<[^<>\s]{1,40}>|\[[^\[\]]{1,40}\]")
_REFUSED = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U0001f000-\U0010ffff]")
# In a short text these mislead CLD2, which takes "yeah um tell me" for Portuguese.
_HESITATION = re.compile(r"\b(?:u+[hm]+|erm?|ah|eh|h?mm+|ok)\b", re.IGNORECASE)
# The languages in which an English filler is a word, which English rules would delete.
_WORD_IN = {"er": ("da", "de", "is", "nl", "nn", "no"), "um": ("de", "is", "pt")}
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ][A-Za-zÀ-ɏḀ-ỿ'’]*")
# About a word in another script. A lone Greek letter is a symbol.
_OTHER_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,4}|\p{Greek}{2,}"
    r"|[\p{L}--\p{Latin}--\p{Common}--\p{Greek}][[\p{L}\p{M}]--\p{Latin}]*",
    regex.V1,
)
_KANA = re.compile(r"[ぁ-ヿｦ-ﾟ]")
# Where CLD2 has no guess at all, the commonest language that has every letter.
_ALPHABETS = {
    "ru": "[а-яё]",
    "zh": r"\p{Han}",
    "ja": r"[\p{Han}ぁ-ヿ]",
    "hi": r"\p{Devanagari}",
    "ar": "[ء-ي]",
}


def _sample(texts: Sequence[str]) -> str:
    if len(texts) > _SAMPLE_ROWS:
        texts = [texts[row * len(texts) // _SAMPLE_ROWS] for row in range(_SAMPLE_ROWS)]
    # Long rows say enough in fewer.
    texts = texts[:: max(min(sum(map(len, texts)) // _SAMPLE_CHARACTERS, len(texts) // _LEAST_ROWS), 1)]
    share = 2 * _SAMPLE_CHARACTERS // max(len(texts), 1)
    # From the middle, since a recording may start with a greeting in another language.
    return " ".join(
        [text[(len(text) - share) // 2 :][:share] if len(text) > share else text for text in texts]
    )


def detect_language(references: Sequence[str]) -> str | None:
    """Return the language of a bounded sample of the references, or None if that is unsure."""
    text = _sample(references)
    if "<" in text or "[" in text:
        text = _TAG.sub(" ", text)
    if not text.isprintable():
        text = _REFUSED.sub(" ", text)
    # By words and not by letters, or a few long English terms would outweigh a Mandarin sentence.
    others = 0 if text.isascii() else len(_OTHER_WORD.findall(text))
    if others and others > len(_LATIN_WORD.findall(text)):
        return _in_other_script(_LATIN_WORD.sub(" ", text))
    language = _guess(text) if text.count(" ") >= _LEAST_WORDS - 1 else None
    if language == "en" or not (sounds := _HESITATION.findall(text)):
        return language
    rest = " ".join(_HESITATION.sub("", text).split())
    if language and _guess(rest):
        return _guess(rest)
    # Rather than delete a word, take a language that has it if the other words point there at all.
    likeliest = _guess(rest, must_be_sure=False)
    return likeliest if any(likeliest in _WORD_IN.get(sound.lower(), ()) for sound in sounds) else None


def _in_other_script(text: str) -> str | None:
    """Return the best guess, since English is no fallback for another script."""
    if language := _guess(text, must_be_sure=False):
        return "zh" if language == "ja" and not _KANA.search(text) else language
    letters = "".join(filter(str.isalpha, text.lower()))
    return next((code for code, letter in _ALPHABETS.items() if regex.fullmatch(f"{letter}+", letters)), None)


def _guess(text: str, must_be_sure: bool = True) -> str | None:
    is_sure, _, guesses = pycld2.detect(text, isPlainText=True, bestEffort=not must_be_sure)
    language = primary_language(guesses[0][1])
    return language if (is_sure or not must_be_sure) and language in LANGUAGES else None


def language_to_use(options: Options, references: Sequence[str]) -> str | None:
    """Return the language to fill in, or None if the options have one or their rules need none."""
    if options.language or not options.needs_language:
        return None
    return options.traits.language or detect_language(references) or "en"


def settle_language(options: Options, references: Sequence[str]) -> Options:
    """Return the options with their language filled in, if they have none and their rules need one."""
    language = language_to_use(options, references)
    return with_language(options, language) if language else options
