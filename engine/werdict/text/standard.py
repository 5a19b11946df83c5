"""The `standard` normalizer."""

from collections.abc import Callable

from werdict.model.languages import primary_language, writes_decimal_comma
from werdict.text.characters import fold_arabic, fold_case, fold_forms
from werdict.text.punctuation import break_at_punctuation
from werdict.text.scripts import split_scripts
from werdict.text.tags import around_tags, no_token, tag_token

# Part of the signature. Raise it with any change that can alter a count, here or in the rules used here.
VERSION = 1


def standard_rules(
    language_tag: str | None,
    segmenter: str,
    keep_case: bool,
    keep_punctuation: bool,
    drop_tags: bool,
    respell: Callable[[str], str] | None = None,
) -> Callable[[str], str]:
    """`respell` has the last word on all but tags."""
    language, decimal_comma = primary_language(language_tag), writes_decimal_comma(language_tag)
    on_tag = no_token if drop_tags else tag_token

    def on_speech(text: str) -> str:
        if segmenter != "spaces" and not text.isascii():
            text = split_scripts(text, whole_runs=segmenter == "dictionary")
        if not keep_punctuation:
            text = break_at_punctuation(text, decimal_comma)
        return respell(text) if respell else text

    def normalize(text: str) -> str:
        text = fold_forms(text)
        if language == "ar":
            text = fold_arabic(text)
        return around_tags(text if keep_case else fold_case(text, language), on_speech, on_tag)

    return normalize
