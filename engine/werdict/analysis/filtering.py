"""Find and order the utterances that a query asks for."""

from collections.abc import Iterable, Iterator

import numpy as np

from werdict.analysis.grouping import group
from werdict.analysis.hallucinations import FLAGS
from werdict.analysis.occurrences import find_steps, readings_of
from werdict.analysis.query import UtteranceQuery
from werdict.analysis.speakers import BySpeakers, has_turn_speakers
from werdict.model.alignments import OPERATIONS, Counts
from werdict.model.counts import errors_and_lengths
from werdict.model.part import Parts
from werdict.model.ragged import Floats, Indexes, Mask, rows_of
from werdict.text.normalizer import normalizer_for
from werdict.text.scripts import join_words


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
        yield _listed(result, "keywords", next(filter(None, _keyword_names(result, query.keyword))))
    listed = {"concepts": query.concept, "entities": query.entity, "punctuation": query.mark}
    for section, name in listed.items():
        if name is not None:
            yield _listed(result, section, [name])


def _with_id(result: Parts, wanted: str) -> Mask:
    found = np.zeros(result.size, bool)
    for start, part in zip(result.starts, result.parts, strict=True):
        # Ids are unique, so the parts after it need not be read.
        if wanted in part.labels.ids:
            found[start + part.labels.ids.index(wanted)] = True
            break
    return found


def _listed(result: Parts, section: str, names: Iterable[str]) -> Mask:
    """Mark the rows that the analysis lists under any of these names."""
    masks = [np.zeros(part.size, bool) for part in result.parts]
    for part, found in zip(result.parts, masks, strict=True):
        entries = part.analysis.get(section, {})
        for name in entries.keys() & names:
            found[entries[name]["rows"]] = True
    return np.concatenate(masks)


def _keyword_names(result: Parts, text: str) -> Iterator[list[str]]:
    """Yield the names that a keyword may be stored under: as it is listed, and as it is typed."""
    names = {name for part in result.parts for name in part.analysis.get("keywords", ())}
    yield [name for name in names if text in (name, join_words(name.split(" ")))]
    yield [" ".join(normalizer_for(result.options).words(text))]


def _with_word(result: Parts, word: str, replaced_by: str | None, error: str | None) -> Mask:
    found = np.zeros(result.size, bool)
    for sought in readings_of(word, replaced_by, error, result.options):
        for start, part in zip(result.starts, result.parts, strict=True):
            alignments = part.alignments
            steps = np.sort(find_steps(alignments, sought)[:, 0])
            found[start + rows_of(steps, alignments.op_offsets)] = True
        if found.any():
            break
    return found
