"""The `standard` normalizer."""

from werdict.model.languages import language_of, writes_decimal_comma
from werdict.text.characters import LETTER_RULES, fold_case, fold_forms
from werdict.text.punctuation import break_at_punctuation, keep_minus_signs
from werdict.text.rules import Normalizer, TextOptions
from werdict.text.scripts import UNSPACED, split_scripts
from werdict.text.tags import around_tags, no_token, tag_token

# Part of the signature. Raise it with any change that can alter a count, here or in the rules used here.
VERSION = 2


def build(options: TextOptions) -> Normalizer:
    segmenter, keep_case, keep_punctuation = options.segmenter, options.keep_case, options.keep_punctuation
    decimal_comma = writes_decimal_comma(options.language)
    letter_rules = [LETTER_RULES[name] for name in language_of(options.language).letter_rules]
    on_tag = no_token if options.drop_tags else tag_token

    def on_speech(text: str) -> str:
        if segmenter != "spaces" and not text.isascii():
            text = split_scripts(text, whole_runs=segmenter == "dictionary")
        if not keep_punctuation:
            text = break_at_punctuation(text, decimal_comma)
        return text

    def normalize(text: str) -> str:
        text = fold_forms(text)
        for rule in letter_rules:
            text = rule(text, keep_case)
        if not keep_punctuation and "-" in text:
            text = keep_minus_signs(text)
        return around_tags(text if keep_case else fold_case(text), on_speech, on_tag)

    return Normalizer(
        f"standard.{VERSION}",
        normalize,
        reads_tags=True,
        splits_scripts=segmenter == "characters",
        drops_space=lambda character: UNSPACED.match(character) is not None,
    )
