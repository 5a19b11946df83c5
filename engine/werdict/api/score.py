"""`werdict.score`: texts in memory to a result."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from operator import length_hint
from typing import Any, Unpack

from werdict.api.columns import Texts, paired_texts, refuse_bad_text, refuse_nothing
from werdict.api.keywords import GivenOptions, OptionKeywords, as_options
from werdict.api.short_pair import PLAIN_OPTIONS, align_pair
from werdict.api.small_batch import own_alignments, score_batch
from werdict.api.small_part import SmallPart
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.counts import Metrics
from werdict.model.options import Options, Unit
from werdict.model.provenance import Provenance, fingerprint
from werdict.results.result import Result
from werdict.scoring import score_corpus

# Parts here need not be of equal cost, and measuring each text would take a fifth of the time.
PART_ROWS = 4096
# About this many characters of references make a part too, so that long recordings are shared out.
_PART_CHARACTERS = {"word": 500_000, "character": 250_000}
# A report on such a batch aligns it twice, which must cost less than a new tokenizer would.
_SMALL_ROWS, _SMALL_CHARACTERS = 128, 16_000
# None of these asks for a metric.
_SMALL_OPTIONS = PLAIN_OPTIONS | {"unit", "alignment", "optional_words"}


def score(
    references: Texts,
    hypotheses: Texts,
    *,
    ids: Iterable[str | int] | None = None,
    speakers: Iterable[str | int | None] | None = None,
    recordings: Iterable[str | int | None] | None = None,
    metadata: Any = None,
    entities: Iterable[Any] | None = None,
    verify: bool = True,
    options: GivenOptions = None,
    **named: Unpack[OptionKeywords],
) -> Result:
    """Score two strings, or two equally long lists, arrays or columns of strings, paired by position.

    `ids`, `speakers` and `recordings` have a value for each utterance. `metadata` is a mapping of such
    columns, a data frame, or a dict for each utterance. `entities` has a list of spans for each reference,
    such as `{"class": "PERSON", "start": 7, "end": 10}`. Options go by name, or as one `Options` or mapping.

    >>> result = werdict.score(["we met Ana", "yes"], ["we met Hannah", "yes"], speakers=["ben", "eva"])
    >>> result.metrics.wer, result.sampling
    (0.25, {'unit': 'speaker', 'units': 2})
    """
    given = {"ids": ids, "speakers": speakers, "recordings": recordings, "metadata": metadata}
    given["entities"] = [entities] if entities is not None and isinstance(references, str) else entities
    labels = {name: values for name, values in given.items() if values is not None}
    options = as_options(options, named)
    references, hypotheses = paired_texts(references, hypotheses)
    if not references:
        refuse_nothing()
    if not labels and (result := _score_small(references, hypotheses, options, verify)):
        return result
    if labels:
        # Only now, since it loads the readers.
        from werdict.api.labels import labelled

        reference = labelled(references, labels)
    else:
        reference = Transcripts(references)
    corpus = Corpus(reference, Transcripts(hypotheses, reference.ids))
    try:
        # A recording that is scored by speaker must stay in one part, which only the usual cuts see to.
        cuts = None if labels and options.extra_metrics else _even_cuts(references, options.unit)
        return score_corpus(corpus, options, lambda: Provenance(fingerprint(reference)), verify, cuts=cuts)
    except (AttributeError, TypeError, ValueError):
        # Looking at each text first would cost a tenth of the whole time.
        refuse_bad_text(references=references, hypotheses=hypotheses)
        raise


def _score_small(
    references: list[str], hypotheses: list[str], options: Options, verify: bool
) -> Result | None:
    """Return the result of a few pairs with no extra metric, or None for any other job."""
    if len(references) == 1 and (pair := align_pair(references[0], hypotheses[0], options, verify)):
        part = SmallPart(references, hypotheses, pair.options, verify, pair.alignments)
        metrics = Metrics.of_one(pair.counts, options.unit)
    elif options.model_fields_set <= _SMALL_OPTIONS and _is_small(references):
        scored = score_batch(references, hypotheses, options, verify)
        part = SmallPart(references, hypotheses, scored.options, verify, partial(own_alignments, scored))
        metrics = Metrics.pooled(scored.counts, options.unit)
    else:
        return None
    result = Result(part.options, (part,), part.provenance)
    result.metrics = metrics
    return result


def _is_small(texts: list[str]) -> bool:
    # Not `len`, so that what is no text gets as far as its refusal.
    return len(texts) <= _SMALL_ROWS and sum(map(length_hint, texts)) <= _SMALL_CHARACTERS


def _even_cuts(references: list[str], unit: Unit) -> list[range]:
    rows, sample = len(references), references[:: len(references) // 32 + 1]
    characters = sum(map(len, sample)) * rows // len(sample)
    parts = min(max((rows - 1) // PART_ROWS, characters // _PART_CHARACTERS[unit]) + 1, rows)
    return [range(*ends) for ends in pairwise(rows * part // parts for part in range(parts + 1))]
