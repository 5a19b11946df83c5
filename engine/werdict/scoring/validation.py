"""Refuse at once what could not be scored later."""

from collections.abc import Iterator
from dataclasses import replace

from werdict.alignment.nist.marks import about, mark_text
from werdict.alignment.token_limits import (
    check_words,
    token_limit,
    tokens_past,
    too_many_tokens,
)
from werdict.errors import InputError, LimitError
from werdict.metrics.registry import load_metric, requested_metrics
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.limits import Limits
from werdict.model.metric_specs import METRICS
from werdict.model.options import Options
from werdict.model.turns import both_name_speakers
from werdict.text.normalizer import normalizer_for

# For one utterance. Its hypothesis is held and aligned once for each.
MAX_REFERENCES = 32
# On one side of a recording. The time of cpWER grows with the square, and nobody has asked for it.
_UNASKED_TOKENS = 100_000


def validate(corpus: Corpus, options: Options, limits: Limits, *, aligning_now: bool = False) -> None:
    """Raise an InputError for options that cannot be met, bad markup, or input past a limit.

    With `aligning_now`, faults that the aligner will meet are left to it.
    """
    normalizer_for(options)
    for row, others in enumerate(corpus.reference.alternatives or ()):
        if others and len(others) >= MAX_REFERENCES:
            utterance = corpus.reference.ids_or_positions([row])[0]
            detail = f"Utterance {utterance!r} has more than {MAX_REFERENCES} references."
            remedy = "Give fewer, or write their differences as alternations in a trn file."
            raise LimitError("too_many_references", detail, remedy, field="reference")
    if options.glm is not None:
        from werdict.alignment.nist.glm_file import read_rule_file

        read_rule_file(options.glm)
    metrics = requested_metrics(corpus, options)
    # A metric may align again in another unit, and only when its figure is asked for.
    if metrics or not aligning_now:
        for side, transcripts in (("reference", corpus.reference), ("hypothesis", corpus.hypothesis)):
            _check_side(side, transcripts, options, limits)
    for spec in metrics:
        load_metric(spec).validate(corpus, options, limits)


def _all_texts(transcripts: Transcripts) -> Iterator[tuple[int, str]]:
    yield from enumerate(transcripts.texts)
    for row, others in enumerate(transcripts.alternatives or ()):
        yield from ((row, text) for text in others or ())


def _check_side(side: str, transcripts: Transcripts, options: Options, limits: Limits) -> None:
    def name_row(row: int) -> str:
        return transcripts.ids_or_positions([row])[0]

    longest = transcripts.lengths.max(initial=0)
    if transcripts.alternatives or longest > limits.max_word_length:
        check_words(side, _all_texts(transcripts), options, limits, name_row)
    has_marks = transcripts.markup or options.optional_words
    if not (has_marks or transcripts.alternatives or longest > limits.max_tokens):
        return
    least = token_limit(limits, marked=True)
    for row, text in _all_texts(transcripts):
        if len(text) <= least and not (transcripts.markup and ("{" in text or "}" in text)):
            continue
        utterance = name_row(row)
        try:
            items = mark_text(text, transcripts.markup, options).split("\0")
        except InputError as fault:
            raise about(fault, side, utterance) from None
        marked = len(items) > 1
        if (tokens := tokens_past(token_limit(limits, marked), " ".join(items[::2]), options)) is not None:
            raise too_many_tokens(side, f"utterance {utterance!r}", tokens, limits, marked)


def settle_speakers(corpus: Corpus, options: Options, limits: Limits) -> Corpus:
    """Mark a corpus for the metrics that follow speakers, if both sides name theirs, within limits."""
    unasked = [spec for spec in METRICS if spec.follows_speakers and spec.name not in options.extra_metrics]
    if not unasked or not both_name_speakers(corpus):
        return corpus
    limits = replace(limits, max_tokens=min(limits.max_tokens, _UNASKED_TOKENS))
    try:
        for spec in unasked:
            load_metric(spec).validate(corpus, options, limits)
    except InputError:
        return corpus
    return replace(corpus, by_speaker=True)
