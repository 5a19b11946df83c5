"""The `standard` normalizer."""

from werdict.options import Options
from werdict.text.characters import fold_case, fold_forms
from werdict.text.punctuation import break_at_punctuation
from werdict.text.scripts import split_scripts
from werdict.text.tags import TAG, tag_token

# Part of the signature. Raise it with any change that can alter a count.
VERSION = 1


def normalize_standard(text: str, options: Options) -> str:
    text = fold_forms(text)
    if not options.keep_case:
        text = fold_case(text, options.primary_language)
    if "[" not in text and "<" not in text:
        return _normalize_speech(text, options)
    stretches = TAG.split(text)
    stretches[::2] = [_normalize_speech(speech, options) for speech in stretches[::2]]
    stretches[1::2] = ["" if options.drop_tags else tag_token(tag) for tag in stretches[1::2]]
    return " ".join(stretches)


def _normalize_speech(text: str, options: Options) -> str:
    if options.segmenter == "characters" and not text.isascii():
        text = split_scripts(text)
    return text if options.keep_punctuation else break_at_punctuation(text, options.primary_language)
