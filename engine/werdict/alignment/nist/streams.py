"""Raw texts to streams of word ids and marks."""

import numpy as np

from werdict.alignment.nist import marks
from werdict.errors import InputError
from werdict.model.alignments import Tokens
from werdict.model.corpus import Transcripts
from werdict.model.options import Options
from werdict.model.ragged import RowNamer, join_tokens, take_tokens
from werdict.text.tokenizer import Tokenizer


def _mark_texts(
    texts: list[str], side: str, source: Transcripts, options: Options, name_row: RowNamer
) -> list[str]:
    """Mark each text, or raise InputError for markup that is malformed or that a GLM makes too long."""
    marked: list[str] = []
    try:
        for text in texts:
            marked.append(marks.mark_text(text, source.markup, options))
        if options.glm is not None:
            from werdict.alignment.nist.glm import rewriter_for

            pending, marked = marked, []
            for text in rewriter_for(options, side, source).rewrite(pending):
                # A rule may put a word in parentheses.
                marked.append(marks.mark_optional(text, options) if options.optional_words else text)
    except InputError as fault:
        raise marks.about(fault, side, name_row(len(marked))) from None
    if options.fragments and options.unit == "word" and marks.removes_punctuation(options):
        return list(map(marks.mark_fragments, marked))
    return marked


def _fragment(written: str, tokenizer: Tokenizer, options: Options) -> str:
    """Normalize a fragment and keep its hyphen. Rules for whole words are left out where they can be."""
    normalizer, indivisible = tokenizer.normalizer, options.traits.indivisible
    words = " ".join(normalizer.words(written) if indivisible else normalizer.normalize(written).split())
    if not words:
        return ""
    return (
        f"{'-' * bool(marks.LACKS_START.match(written))}{words}{'-' * bool(marks.BREAKS_OFF.search(written))}"
    )


def read_streams(
    texts: list[str],
    side: str,
    source: Transcripts,
    options: Options,
    tokenizer: Tokenizer,
    name_row: RowNamer,
) -> Tokens:
    whole = "".join(texts)
    # The rest would read it as the edge of a mark.
    if "\0" in whole:
        raise ValueError("A text holds a NUL character.")
    if options.glm is None and not any(sign in whole for sign in marks.SIGNS):
        return tokenizer.words(texts)
    marked = _mark_texts(texts, side, source, options, name_row)
    # An empty mark ends each row.
    items = "\0\0".join(marked).split("\0")
    if len(items) < 2 * len(marked):
        return tokenizer.words(marked)
    runs, written = items[::2], [*items[1::2], ""]
    fragments = [mark for mark in dict.fromkeys(written) if mark and mark not in marks.MARKS]
    codes = Tokens(np.array([*marks.MARKS.values()], np.int32), np.arange(len(marks.MARKS) + 1))
    meanings = tokenizer.literal(["", *(_fragment(fragment, tokenizer, options) for fragment in fragments)])
    places = {mark: place for place, mark in enumerate([*marks.MARKS, "", *fragments], len(runs))}
    order = np.empty(2 * len(runs), np.intp)
    order[::2], order[1::2] = np.arange(len(runs)), [places[mark] for mark in written]
    ids, offsets = take_tokens(join_tokens([tokenizer.words(runs), codes, meanings]), order)
    return Tokens(ids, offsets[np.append(0, np.flatnonzero(order == places[""]) + 1)])
