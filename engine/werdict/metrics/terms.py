"""The figures on words that the user named: keywords, the recognizer's vocabulary and concepts."""

from typing import NamedTuple

from werdict.metrics.base import LivePart
from werdict.metrics.concepts import concept_tallies
from werdict.metrics.keywords import Keywords, keyword_tallies
from werdict.metrics.oov import vocabulary_tallies
from werdict.model.corpus import Corpus
from werdict.model.tally import Tally


class Terms(NamedTuple):
    totals: Tally
    analysis: Tally


def _own_keywords(corpus: Corpus) -> list[tuple[int, Keywords]]:
    sides = (corpus.reference.keywords or (), corpus.hypothesis.keywords or ())
    return [(row, keywords) for side in sides for row, keywords in enumerate(side) if keywords]


def score_terms(part: LivePart) -> Terms:
    """They are about words, whatever the job's unit."""
    options, corpus = part.options, part.corpus
    # A part whose own utterances list nothing still has words that count to the job's U-WER.
    has_keywords = bool(options.keywords or corpus.reference.keywords or corpus.hypothesis.keywords)
    if not (has_keywords or options.vocabulary or options.concepts):
        return Terms({}, {})
    by_word = part.in_unit("word")
    alignments, edits, found = by_word.alignments, by_word.edits, {}
    if has_keywords:
        found["keywords"] = keyword_tallies(alignments, edits, _own_keywords(corpus), options)
    if options.vocabulary:
        found["vocabulary"] = vocabulary_tallies(alignments, edits, options)
    if options.concepts:
        found["concepts"] = concept_tallies(alignments, options)
    return Terms(*({name: tallies[side] for name, tallies in found.items()} for side in range(2)))
