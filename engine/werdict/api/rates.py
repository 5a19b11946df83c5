"""One number, or one text's words, with no result to keep."""

from math import nan
from typing import Unpack

from werdict.api.columns import Texts, paired_texts
from werdict.api.counting import count
from werdict.api.keywords import GivenOptions, OptionKeywords, as_options
from werdict.api.score import score
from werdict.errors import InputError
from werdict.model.options import Unit


def wer(
    references: Texts,
    hypotheses: Texts,
    *,
    verify: bool = True,
    options: GivenOptions = None,
    **named: Unpack[OptionKeywords],
) -> float:
    """Return the word error rate of all the pairs together, or NaN if the references have no words.

    >>> werdict.wer(["We met at 5.", "Thank you."], ["we met at five", "thanks"])
    0.333...
    """
    return _error_rate("word", references, hypotheses, verify, options, named)


def cer(
    references: Texts,
    hypotheses: Texts,
    *,
    verify: bool = True,
    options: GivenOptions = None,
    **named: Unpack[OptionKeywords],
) -> float:
    """Return the character error rate of all the pairs together, or NaN if the references are empty.

    >>> werdict.cer("Word.", "ward")
    0.25
    """
    return _error_rate("character", references, hypotheses, verify, options, named)


def normalize(text: str, *, options: GivenOptions = None, **named: Unpack[OptionKeywords]) -> list[str]:
    """Return the words that a reference is scored as, or its characters if that is the unit.

    >>> werdict.normalize("Um, it's well-known: $15. [noise]")
    ["it's", 'well', 'known', '$15']
    """
    if not isinstance(text, str):
        detail = f"A {type(text).__name__} is not one text."
        raise InputError("invalid_type", detail, "Pass one string at a time.", field="text")
    steps = score(text, "", options=as_options(options, named)).utterances[0].columns(raw=False)
    return list(filter(None, steps.reference))


def _error_rate(
    unit: Unit, references: Texts, hypotheses: Texts, verify: bool, given: GivenOptions, named: OptionKeywords
) -> float:
    options = as_options(given, named)
    if options.unit != unit:
        if "unit" in options.model_fields_set:
            detail = f"This rate is by {unit}, but the unit is {options.unit}."
            raise InputError("invalid_option", detail, "Leave the unit out.", field="options.unit")
        options = options.model_copy(update={"unit": unit})
    rate = count(*paired_texts(references, hypotheses), options, verify).error_rate
    return nan if rate is None else rate
