"""Refuse at once the further metrics that could not be computed."""

from importlib.util import find_spec

from werdict.errors import MissingExtraError
from werdict.model.options import Options


def check_meteor() -> None:
    if not (find_spec("nltk") and find_spec("Stemmer")):
        raise MissingExtraError("meteor", "METEOR", "options.extra_metrics")


def check_extras(options: Options) -> None:
    if "meteor" in options.extra_metrics:
        check_meteor()
    if options.concepts:
        from werdict.metrics.concepts import check_concepts

        check_concepts(options)
