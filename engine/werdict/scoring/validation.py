"""Refuse at once what could not be scored later."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from werdict.alignment.nist.marks import about, mark_text
from werdict.alignment.token_limits import (
    has_word_past,
    token_limit,
    tokens_past,
    too_many_tokens,
    word_too_long,
)
from werdict.errors import InputError, LimitError
from werdict.metrics.registry import load_metric, requested_metrics
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.limits import Limits
from werdict.model.metric_specs import NAMED_METRICS
from werdict.model.options import Options
from werdict.model.turns import both_name_speakers
from werdict.text.normalizer import normalizer_for

# For one utterance. Its hypothesis is held and aligned once for each.
MAX_REFERENCES = 32
# On one side of a recording. The time of cpWER grows with the square, and nobody has asked for it.
_UNASKED_TOKENS = 100_000


def validate(corpus: Corpus, options: Options, limits: Limits, *, aligning_now: bool = False) -> None:
    """Raise an InputError for options that cannot be met, bad markup, or input past a limit.

    With `aligning_now`, faults that the aligner will meet are left to it, and `check_words` to the caller.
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
    if not aligning_now:
        check_words(corpus, range(len(corpus)), options, limits)
    metrics = requested_metrics(corpus, options)
    # A metric may align again in another unit, and only when its figure is asked for.
    if metrics or not aligning_now:
        for side, transcripts in (("reference", corpus.reference), ("hypothesis", corpus.hypothesis)):
            has_marks = transcripts.markup or options.optional_words
            longest = max(map(len, transcripts.texts), default=0)
            if has_marks or transcripts.alternatives or longest > limits.max_tokens:
                _check_texts(side, transcripts, options, limits)
    for spec in metrics:
        load_metric(spec).validate(corpus, options, limits)


def _texts(transcripts: Transcripts, rows: range) -> Sequence[str]:
    # A slice would bring a whole spooled column into memory.
    return transcripts.texts if len(rows) == len(transcripts) else transcripts.texts[rows.start : rows.stop]


def _all_texts(transcripts: Transcripts, rows: range) -> Iterator[tuple[int, str]]:
    yield from zip(rows, _texts(transcripts, rows), strict=True)
    if alternatives := transcripts.alternatives:
        yield from ((row, text) for row in rows for text in alternatives[row] or ())


def check_words(corpus: Corpus, rows: range, options: Options, limits: Limits) -> None:
    """Views repeat a word many times, and could not be kept small if one had no bound."""
    if options.unit != "word":
        return
    for side, transcripts in (("reference", corpus.reference), ("hypothesis", corpus.hypothesis)):
        longest = max(map(len, _texts(transcripts, rows)), default=0)
        if transcripts.alternatives or longest > limits.max_word_length:
            for row, text in _all_texts(transcripts, rows):
                if has_word_past(text, options, limits):
                    raise word_too_long(side, transcripts.ids_or_positions([row])[0], limits)


def _check_texts(side: str, transcripts: Transcripts, options: Options, limits: Limits) -> None:
    least = token_limit(limits, marked=True)
    for row, text in _all_texts(transcripts, range(len(transcripts))):
        if len(text) <= least and not (transcripts.markup and ("{" in text or "}" in text)):
            continue
        utterance = transcripts.ids_or_positions([row])[0]
        try:
            items = mark_text(text, transcripts.markup, options).split("\0")
        except InputError as fault:
            raise about(fault, side, utterance) from None
        marked = len(items) > 1
        if (tokens := tokens_past(token_limit(limits, marked), " ".join(items[::2]), options)) is not None:
            raise too_many_tokens(side, f"utterance {utterance!r}", tokens, limits, marked)


def settle_speakers(corpus: Corpus, options: Options, limits: Limits) -> Corpus:
    """Mark a corpus for cpWER if both sides name their speakers, and it lies within that metric's limits."""
    if "cpwer" in options.extra_metrics or not both_name_speakers(corpus):
        return corpus
    try:
        load_metric(NAMED_METRICS["cpwer"]).validate(
            corpus, options, replace(limits, max_tokens=min(limits.max_tokens, _UNASKED_TOKENS))
        )
    except InputError:
        return corpus
    return replace(corpus, by_speaker=True)
