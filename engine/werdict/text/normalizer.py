"""Build the text rules that a set of options asks for."""

from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from operator import attrgetter

from werdict.model.languages import primary_language
from werdict.model.normalizers import NORMALIZERS
from werdict.model.options import Options
from werdict.text.context_rules import ContextRule
from werdict.text.fillers import without_fillers
from werdict.text.rules import EDITING_VERSION, TextOptions
from werdict.text.rules import Normalizer as Normalizer
from werdict.text.tags import around_tags, no_token

_text_options_of = attrgetter(*TextOptions._fields)


def normalizer_for(options: Options) -> Normalizer:
    """Return the rules for these options.

    Raises MissingExtraError for a missing dictionary, and InputError for replacements that cannot work.
    """
    if options.replacements:
        return _with_replacements(_text_options_of(options), tuple(options.replacements.items()))
    return _build(_text_options_of(options))


@lru_cache(maxsize=4)
def _with_replacements(values: tuple[object, ...], pairs: tuple[tuple[str, str], ...]) -> Normalizer:
    from werdict.text.replacements import replacing

    normalizer = _build(values)
    return _with_rule(normalizer, f"replacements.{EDITING_VERSION}", replacing(pairs, normalizer.words))


def _with_rule(normalizer: Normalizer, identity: str, context_rule: ContextRule) -> Normalizer:
    identity = f"{normalizer.identity}+{identity}"
    return replace(normalizer, identity=identity, context_rules=(*normalizer.context_rules, context_rule))


@lru_cache(maxsize=256)
def _build(values: tuple[object, ...]) -> Normalizer:
    options = TextOptions._make(values)
    language = primary_language(options.language)
    module, _, function = NORMALIZERS[options.normalizer].builder.partition(":")
    normalizer: Normalizer = getattr(import_module(f"werdict.text.{module}"), function)(options)
    if options.drop_tags and not normalizer.reads_tags:
        normalize = normalizer.normalize
        normalizer = replace(
            normalizer,
            identity=f"{normalizer.identity}+tags.{EDITING_VERSION}",
            normalize=lambda text: normalize(around_tags(text, str, no_token)),
            reads_tags=True,
        )
    if language and options.segmenter == "dictionary":
        from werdict.text.segmenters import segmenting

        normalizer = _with_rule(normalizer, *segmenting(language))
    if options.drop_fillers and not NORMALIZERS[options.normalizer].restyles:
        normalizer = without_fillers(normalizer, language)
    return normalizer
