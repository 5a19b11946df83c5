"""Refuse at once what could not be scored later."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from werdict.alignment.nist.marks import about, mark_text
from werdict.alignment.token_limits import token_limit, too_many_tokens
from werdict.errors import InputError, LimitError
from werdict.metrics.requirements import check_extras
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.text.normalizer import Normalizer, normalizer_for

# For one utterance. Its hypothesis is held and aligned once for each.
MAX_REFERENCES = 32


def check_requirements(corpus: Corpus, options: Options) -> None:
    """The checks that are made once for a whole job, in the library too."""
    for row, others in enumerate(corpus.reference.alternatives or ()):
        if others and len(others) >= MAX_REFERENCES:
            utterance = corpus.reference.ids_or_positions([row])[0]
            detail = f"Utterance {utterance!r} has more than {MAX_REFERENCES} references."
            remedy = "Give fewer, or write their differences as alternations in a trn file."
            raise LimitError("too_many_references", detail, remedy, field="reference")
    if options.glm is not None:
        from werdict.alignment.nist.glm_file import read_rule_file

        read_rule_file(options.glm)
    if "cpwer" in options.extra_metrics:
        from werdict.metrics.cpwer.grouping import require_speakers

        require_speakers(corpus.reference)


def admit(corpus: Corpus, options: Options, limits: Limits) -> None:
    """Raise an InputError for options that cannot be met, bad markup, or input past a limit."""
    normalizer_for(options)
    check_extras(options)
    check_requirements(corpus, options)
    for side, transcripts in (("reference", corpus.reference), ("hypothesis", corpus.hypothesis)):
        has_marks = transcripts.markup or options.optional_words
        if (
            has_marks
            or transcripts.alternatives
            or max(map(len, transcripts.texts), default=0) > limits.max_tokens
        ):
            _check_texts(side, transcripts, options, limits)
    if "cpwer" in options.extra_metrics:
        from werdict.metrics.cpwer.grouping import group_by_speaker, spoken

        for recording in group_by_speaker(corpus):
            for side, speakers in (("reference", recording.reference), ("hypothesis", recording.hypothesis)):
                text = " ".join(map(spoken, speakers.values()))
                if (tokens := _tokens_past(limits.max_tokens, text, options)) is not None:
                    raise too_many_tokens(side, f"recording {recording.name!r}", tokens, limits)


def _all_texts(transcripts: Transcripts) -> Iterator[tuple[int, str]]:
    yield from enumerate(transcripts.texts)
    for row, texts in enumerate(transcripts.alternatives or ()):
        yield from ((row, text) for text in texts or ())


def _check_texts(side: str, transcripts: Transcripts, options: Options, limits: Limits) -> None:
    least = token_limit(limits, marked=True)
    for row, text in _all_texts(transcripts):
        if len(text) <= least and not (transcripts.markup and ("{" in text or "}" in text)):
            continue
        utterance = transcripts.ids_or_positions([row])[0]
        try:
            items = mark_text(text, transcripts.markup, options).split("\0")
        except InputError as fault:
            raise about(fault, side, utterance) from None
        marked = len(items) > 1
        if (tokens := _tokens_past(token_limit(limits, marked), " ".join(items[::2]), options)) is not None:
            raise too_many_tokens(side, f"utterance {utterance!r}", tokens, limits, marked)


def _tokens_past(limit: int, text: str, options: Options) -> int | None:
    """A count of some of the tokens that is over the limit, if there is one."""
    if len(text) <= limit:
        return None
    # Rules that need a whole utterance are slow and move a count little: the worker has the last word.
    normalizer = normalizer_for(options)
    by_character = options.unit == "character" or "cer" in options.extra_metrics
    tokens = start = 0
    while start < len(text):
        # A stretch at a time, so that the work is bounded by the limit and not by the input.
        end = text.find(" ", start + limit, start + 2 * limit)
        end = end if end > 0 else start + 2 * limit
        words = normalizer.normalize(text[start:end]).split()
        tokens += _count_characters(words, normalizer) if by_character else len(words)
        if tokens > limit:
            return tokens
        start = end
    return None


def _count_characters(words: list[str], normalizer: Normalizer) -> int:
    drops_space = cache(normalizer.drops_space)
    spaces = sum(not (drops_space(left[-1]) or drops_space(right[0])) for left, right in pairwise(words))
    return spaces + sum(map(len, words))
