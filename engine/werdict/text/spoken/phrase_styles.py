"""Find the other ways in which a text may write a listed phrase, such as a keyword.

Restyling forgives a difference only where the two sides of an error could be the same speech. A phrase is
looked for everywhere, so it gets only the forms that seldom mean anything else: other spellings and scripts,
numbers and units, and joins. It gets no abbreviations or contractions, or `CT` would be found in `court`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, product
from typing import cast

from werdict.kernels.reading_model import AMOUNT, NEGATION, PREFIX, VARIANT
from werdict.model.options import Options
from werdict.text.phrase_lists import Phrases
from werdict.text.spoken.readers import SpokenReader, reader_of

_Form = tuple[str, ...]
# Longer phrases are found only as they are written.
_MOST_CHARACTERS = 64
# Only a phrase's first few forms are restated in turn, as `five grams` is to `5 grams` and then `5 g`.
_MOST_FORMS, _MOST_RESTATED = 24, 4
# A split into shorter words finds other speech, as `Meta` would find `met a`.
_LEAST_PART, _MOST_INITIALS = 3, 5
# Words, with `b12` as two.
_PARTS = re.compile(r"[^\W\d]+(?=[0-9])|[^ ]+")


def _respaced(form: _Form, reader: SpokenReader) -> Iterator[_Form]:
    """Yield the form with two words joined, or one word split."""
    for place, word in enumerate(form):
        before, after, traits = form[:place], form[place + 1 :], reader.traits(word)
        joins_figures = after and word[-1].isdigit() and after[0][0].isdigit()
        if after and not joins_figures and not traits & (NEGATION | PREFIX):
            yield (*before, word + after[0], *after[1:])
        if word.isalpha() and not traits & NEGATION:
            if _LEAST_PART <= len(word) <= _MOST_INITIALS:
                yield (*before, *word, *after)
            for cut in range(_LEAST_PART, len(word) - _LEAST_PART + 1):
                if word[:cut] not in reader.negations:
                    yield (*before, word[:cut], word[cut:], *after)
    if len(form) > 2 and all(len(word) == 1 and word.isalpha() for word in form):
        yield ("".join(form),)


def _restated(form: _Form, reader: SpokenReader) -> list[_Form]:
    """Return the form with any of its numbers and units written in other ways."""
    found = list(dict.fromkeys([form, tuple(_PARTS.findall(" ".join(form)))]))
    for words in islice(found, _MOST_RESTATED):
        if any(reader.traits(word) & AMOUNT for word in words):
            text = " ".join(words)
            for start, end, other in reader.amounts.restatements(text):
                restated = tuple(f"{text[:start]} {other} {text[end:]}".split())
                if restated not in found and len(found) < _MOST_FORMS:
                    found.append(restated)
    return found


@lru_cache(3)
def _forms_by_first_word(phrases: Phrases, reader: SpokenReader) -> dict[str, list[tuple[int, str, _Form]]]:
    """Return every form of every phrase in the usual spelling, after the phrase's index and words."""
    found = defaultdict(list)
    for index, words in enumerate(phrases.words()):
        if 0 < len(name := " ".join(words)) <= _MOST_CHARACTERS:
            forms = _restated(tuple(map(reader.usual_spelling, words)), reader)
            for form in dict.fromkeys(chain(forms, *(_respaced(form, reader) for form in forms))):
                found[form[0]].append((index, name, form))
    return found


def other_styles(
    phrases: Phrases, options: Options, vocabulary: list[str]
) -> list[tuple[int, str, tuple[int, ...]]]:
    """Return each way in which a vocabulary can write a phrase: the phrase's index and words, and the ids."""
    reader = cast(SpokenReader, reader_of(options))
    ids = {word: [token] for token, word in enumerate(vocabulary)}
    for token in (reader.traits_of(vocabulary) & VARIANT).nonzero()[0].tolist():
        if (usual := reader.usual_spelling(vocabulary[token])) != vocabulary[token]:
            ids.setdefault(usual, []).append(token)
    forms = _forms_by_first_word(phrases, reader)
    return sorted(
        (index, name, tokens)
        for first in forms.keys() & ids.keys()
        for index, name, form in forms[first]
        for tokens in islice(product(*(ids.get(word, ()) for word in form)), _MOST_FORMS)
    )
