"""The text rules that a set of options asks for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from werdict.model.languages import fillers_of, primary_language
from werdict.model.options import Options
from werdict.text import sclite, standard
from werdict.text.context_rules import ContextRule
from werdict.text.fillers import dropping_fillers
from werdict.text.scripts import UNSPACED
from werdict.text.tags import around_tags, no_token

# Part of the signature, for the rules that tags, fillers and replacements follow under any normalizer.
EDITING_VERSION = 1


def _unspaced(character: str) -> bool:
    return UNSPACED.match(character) is not None


def _never(character: str) -> bool:
    return False


def _always(character: str) -> bool:
    return True


@dataclass(frozen=True)
class Normalizer:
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
    drops_space: Callable[[str], bool] = _never

    def words(self, text: str) -> list[str]:
        words = self.normalize(self.rewrite(text) if self.rewrite else text).split()
        for context_rule in self.context_rules:
            words = context_rule.apply(words)
        return words


class _Choices(NamedTuple):
    """The options that choose text rules, but for replacements, in a form that can key a cache."""

    normalizer: str
    language: str | None
    segmenter: str
    keep_case: bool
    keep_punctuation: bool
    drop_tags: bool
    drop_fillers: bool
    delete_hyphens: bool
    keep_ascii_words: bool


_choices_of = attrgetter(*_Choices._fields)


def normalizer_for(options: Options) -> Normalizer:
    """Raises MissingExtraError for a missing dictionary, and InputError for replacements that cannot work."""
    if options.replacements:
        return _with_replacements(_choices_of(options), tuple(options.replacements.items()))
    return _build(_choices_of(options))


@lru_cache(maxsize=4)
def _with_replacements(values: tuple[object, ...], pairs: tuple[tuple[str, str], ...]) -> Normalizer:
    from werdict.text.replacements import replacing

    normalizer = _build(values)
    return _revised(normalizer, f"replacements.{EDITING_VERSION}", replacing(pairs, normalizer.words))


def _revised(normalizer: Normalizer, identity: str, context_rule: ContextRule) -> Normalizer:
    identity = f"{normalizer.identity}+{identity}"
    return replace(normalizer, identity=identity, context_rules=(*normalizer.context_rules, context_rule))


@lru_cache(maxsize=256)
def _build(values: tuple[object, ...]) -> Normalizer:
    choices = _Choices._make(values)
    language = primary_language(choices.language)
    normalizer = _named(choices, language)
    if choices.drop_tags and not normalizer.reads_tags:
        normalize = normalizer.normalize
        normalizer = replace(
            normalizer,
            identity=f"{normalizer.identity}+tags.{EDITING_VERSION}",
            normalize=lambda text: normalize(around_tags(text, str, no_token)),
            reads_tags=True,
        )
    if language and choices.segmenter == "dictionary":
        from werdict.text.segmenters import segmenting

        normalizer = _revised(normalizer, *segmenting(language))
    if choices.drop_fillers or choices.normalizer == "english":
        # Unasked, "er" stays: it is also the ER of "metformin ER".
        fillers = fillers_of(language) if choices.drop_fillers else fillers_of("en") - {"er"}
        normalizer = _revised(normalizer, f"fillers.{EDITING_VERSION}", dropping_fillers(fillers))
    return normalizer


def _named(choices: _Choices, language: str | None) -> Normalizer:
    match choices.normalizer:
        case "none":
            return Normalizer("none.1", str)
        case "lower":
            return Normalizer("lower.1", str.lower)
        case "sclite":
            return Normalizer(
                f"sclite.{sclite.VERSION}",
                partial(sclite.normalize_sclite, language=language, keep_case=choices.keep_case),
                separate_characters=partial(
                    sclite.separate_characters,
                    delete_hyphens=choices.delete_hyphens,
                    keep_ascii_words=choices.keep_ascii_words,
                ),
                drops_space=_always,
            )
        case "whisper-english":
            from werdict.text import whisper

            identity = f"whisper-english.{whisper.VERSION}+{_library_identity()}"
            return Normalizer(identity, str, whisper.rewrite_as_whisper)
        case "english":
            from werdict.text import english

            normalizer = _standard(choices, english.respell)
            identity = f"english.{english.VERSION}+{normalizer.identity}+{_library_identity()}"
            return replace(normalizer, identity=identity, rewrite=english.rewrite)
        case _:
            return _standard(choices)


def _standard(choices: _Choices, respell: Callable[[str], str] | None = None) -> Normalizer:
    switches = (choices.keep_case, choices.keep_punctuation, choices.drop_tags)
    return Normalizer(
        f"standard.{standard.VERSION}",
        standard.standard_rules(choices.language, choices.segmenter, *switches, respell),
        reads_tags=True,
        splits_scripts=choices.segmenter == "characters",
        drops_space=_unspaced,
    )


def _library_identity() -> str:
    import whisper_normalizer

    return f"whisper_normalizer.{whisper_normalizer.__version__}"
