"""Find and order the utterances that a query asks for."""

from collections.abc import Iterable, Iterator

import numpy as np

from werdict.analysis.grouping import group
from werdict.analysis.hallucinations import FLAGS
from werdict.analysis.query import UtteranceQuery
from werdict.analysis.speakers import BySpeakers, has_turn_speakers
from werdict.model.alignments import INSERTION, OPERATIONS, Counts
from werdict.model.counts import errors_and_lengths
from werdict.model.edits import Edits
from werdict.model.part import Part, Parts
from werdict.model.ragged import Floats, Indexes, Mask, rows_of
from werdict.text.normalizer import normalizer_for


def select(result: Parts, query: UtteranceQuery) -> Indexes:
    chosen = np.ones(result.size, bool)
    for passes in _filters(result, query):
        chosen &= passes
    rows = np.flatnonzero(chosen)
    if query.sort != "position":
        rows = rows[np.argsort(-_badness(result.counts[rows], query.sort), kind="stable")]
    return rows[::-1] if query.reverse else rows


def _badness(counts: Counts, sort: str) -> Floats:
    errors, lengths = errors_and_lengths(counts)
    # Speech against an empty reference has no rate, and is the worst there is.
    with np.errstate(divide="ignore"):
        return errors / np.where((errors > 0) & (sort == "error_rate"), lengths, 1)


def _filters(result: Parts, query: UtteranceQuery) -> Iterator[Mask]:
    if query.id is not None:
        yield _with_id(result, query.id)
    if (text := query.id_contains) is not None:
        yield np.array([text in name for part in result.parts for name in part.labels.ids])
    if query.by == "speaker" and has_turn_speakers(result):
        shares = BySpeakers(result)
        speaking = np.array([name == query.value for name in shares.labels.speakers or ()], bool)
        yield np.isin(np.arange(result.size), np.array(shares.utterances)[speaking])
    elif query.by is not None:
        codes, values, _ = group(result.labels, errors_and_lengths(result.counts)[1], query.by)
        yield codes == (values.index(query.value) if query.value in values else -1)
    if query.word is not None:
        yield _with_word(result, query.word, query.replaced_by, query.error)
    if query.error in ("any", "none"):
        yield (errors_and_lengths(result.counts)[0] > 0) == (query.error == "any")
    elif query.error is not None:
        yield result.counts[:, OPERATIONS.index(query.error)] > 0
    if query.word_kind is not None:
        yield _listed(result, "kinds", [query.word_kind])
    if query.flag is not None:
        yield _listed(result, "flags", FLAGS if query.flag == "any" else [query.flag])
    if query.keyword is not None:
        found = _listed(result, "keywords", [query.keyword])
        yield found if found.any() else _listed(result, "keywords", [_normalized(result, query.keyword)])
    for section, name in {"concepts": query.concept, "punctuation": query.mark}.items():
        if name is not None:
            yield _listed(result, section, [name])


def _with_id(result: Parts, wanted: str) -> Mask:
    found, start = np.zeros(result.size, bool), 0
    for part in result.parts:
        # Ids are unique, so the parts after it need not be read.
        if wanted in part.labels.ids:
            found[start + part.labels.ids.index(wanted)] = True
            break
        start += part.size
    return found


def _listed(result: Parts, section: str, names: Iterable[str]) -> Mask:
    """Mark the rows that the analysis lists under any of these names."""
    masks = [np.zeros(part.size, bool) for part in result.parts]
    for part, found in zip(result.parts, masks, strict=True):
        entries = part.analysis.get(section, {})
        for name in entries.keys() & names:
            found[entries[name]["rows"]] = True
    return np.concatenate(masks)


def _normalized(result: Parts, text: str) -> str:
    return " ".join(normalizer_for(result.options).words(text))


def _with_word(result: Parts, word: str, replaced_by: str | None, error: str | None) -> Mask:
    """Mark the rows that hold a word, taken as the analysis lists it or else as someone might type it."""
    found = np.concatenate([_holding(part, word, replaced_by, error) for part in result.parts])
    if found.any():
        return found
    plain = _normalized(result, word), replaced_by and _normalized(result, replaced_by)
    if plain == (word, replaced_by) or not plain[0]:
        return found
    return np.concatenate([_holding(part, *plain, error) for part in result.parts])


def _holding(part: Part, word: str, replaced_by: str | None, error: str | None) -> Mask:
    alignments, found = part.alignments, np.zeros(part.size, bool)
    try:
        token = alignments.vocabulary.index(word)
        replacement = None if replaced_by is None else alignments.vocabulary.index(replaced_by)
    except ValueError:
        return found
    if replacement is None and error in (None, "none"):
        for side in (alignments.reference, alignments.hypothesis):
            found[rows_of(np.flatnonzero(side.ids == token), side.offsets)] = True
        return found
    edits = Edits(alignments)
    wanted = edits.tokens == token
    if replacement is not None:
        wanted &= (edits.hypothesis == replacement) & (edits.ops != INSERTION)
    if error in OPERATIONS:
        wanted &= edits.ops == OPERATIONS.index(error)
    found[edits.rows[wanted]] = True
    return found
