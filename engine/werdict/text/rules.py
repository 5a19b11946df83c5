"""What a normalizer's module is given, and what it builds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from werdict.model.normalizers import NormalizerName
from werdict.text.context_rules import ContextRule

# Part of the signature, for the rules that tags and replacements follow under any normalizer.
EDITING_VERSION = 1


@dataclass(frozen=True)
class Normalizer:
    """The rules that turn raw text into words."""

    # What the signature says of these rules: their name, version and any dictionary.
    identity: str
    # Raw text to words with whitespace between them. It gets many distinct pieces at once, each ending
    # in NUL, so it must keep every NUL and look across neither that nor the cuts of `boundaries`.
    normalize: Callable[[str], str]
    # Rules that need a whole raw utterance. They run first, on one utterance at a time.
    rewrite: Callable[[str], str] | None = None
    # Rules that need several normalized words. They run last, in this order.
    context_rules: tuple[ContextRule, ...] = ()
    reads_tags: bool = False
    splits_scripts: bool = False
    # For the character unit: words that each end in NUL, to the same with a line feed after each token.
    separate_characters: Callable[[str], str] = "\n".join
    # For the character unit: whether a space beside this character goes uncounted.
    drops_space: Callable[[str], bool] = lambda character: False

    def words(self, text: str) -> list[str]:
        words = self.normalize(self.rewrite(text) if self.rewrite else text).split()
        for context_rule in self.context_rules:
            words = context_rule.apply(words)
        return words


class TextOptions(NamedTuple):
    """The options that choose text rules, except replacements, in a form that can key a cache."""

    normalizer: NormalizerName
    language: str | None
    segmenter: str
    keep_case: bool
    keep_punctuation: bool
    drop_tags: bool
    drop_fillers: bool
    keep_fillers: bool
    delete_hyphens: bool
    keep_ascii_words: bool
    merge_compounds: bool
