"""Texts to verified alignments. Only the pairs that hold markup go by way of lattices."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.alignment.plain import Scored, align
from werdict.alignment.restyling import Restyler, realigned
from werdict.alignment.token_limits import check_token_limit, check_words
from werdict.alignment.verification import minimal_distances, verify, verify_sclite
from werdict.model.alignments import DELETION, Tokens
from werdict.model.corpus import Transcripts
from werdict.model.counts import errors_of
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.model.ragged import (
    Indexes,
    RowNamer,
    among,
    join_alignments,
    offsets_after,
    take_alignments,
    take_differences,
    take_tokens,
)
from werdict.text.tokenizer import Tokenizer


def _reads_markup(options: Options) -> bool:
    asked = options.optional_words or options.fragments or options.glm is not None
    return asked or options.imitates_sclite


def _in_order(first: Scored, second: Scored, order: Indexes) -> Scored:
    """Return these rows of two batches laid end to end."""
    alignments = take_alignments(join_alignments([first.alignments, second.alignments]), order)
    if first.minimum is None or second.minimum is None:
        return Scored(alignments)
    return Scored(alignments, np.concatenate([first.minimum, second.minimum])[order])


def _only(tokens: Tokens, kept: NDArray[np.bool_]) -> Tokens:
    return Tokens(tokens.ids[kept], offsets_after(kept, tokens.offsets))


class Aligner(NamedTuple):
    options: Options
    tokenizer: Tokenizer
    verify: bool
    limits: Limits
    # Whether either side's texts hold alternations.
    alternations: bool

    def read(self, texts: list[str], side: str, source: Transcripts, name_row: RowNamer) -> Tokens:
        """Tokenize texts that come from `source`, with any marks among the words."""
        options, tokenizer = self.options, self.tokenizer
        pieces = None if source.markup or _reads_markup(options) else tokenizer.split(texts)
        if pieces is None or tokenizer.pieces.longest > self.limits.max_word_length:
            check_words(side, enumerate(texts), options, self.limits, name_row)
        if pieces is not None:
            return tokenizer.words_of_pieces(pieces)
        from werdict.alignment.nist.streams import read_streams

        return read_streams(texts, side, source, options, tokenizer, name_row)

    def read_both(self, references: list[str], hypotheses: list[str]) -> tuple[Tokens, Tokens] | None:
        """Tokenize both sides in one call, or return None if they must be read one by one."""
        if self.alternations or _reads_markup(self.options):
            return None
        pieces = self.tokenizer.split(references + hypotheses)
        if self.tokenizer.pieces.longest > self.limits.max_word_length:
            return None
        ids, offsets = self.tokenizer.words_of_pieces(pieces)
        split = offsets[len(references)]
        return Tokens(ids[:split], offsets[: len(references) + 1]), Tokens(
            ids[split:], offsets[len(references) :] - split
        )

    def align(self, reference: Tokens, hypothesis: Tokens, name_row: RowNamer) -> Scored:
        """Align words, after restyling the hypothesis if the options ask for that."""
        options = self.options
        if not options.restyles:
            return self.align_as_written(reference, hypothesis, name_row)
        is_marked = (self.alternations or _reads_markup(options)) and self._marked_rows(
            reference, hypothesis
        ).any()
        if is_marked or options.unit != "word" or options.alignment != "minimal":
            return self._align_restyled(reference, hypothesis, bool(is_marked), name_row)
        return self._align_plain(reference, hypothesis, name_row, Restyler(options, self.tokenizer))

    def _align_restyled(
        self, reference: Tokens, hypothesis: Tokens, is_marked: bool, name_row: RowNamer
    ) -> Scored:
        """Restyle by words and minimal costs, and keep the rows that gain by the job's own unit and costs."""
        options, vocabulary = self.options, self.tokenizer.word_vocabulary
        as_written = self.align_as_written(reference, hypothesis, name_row)
        restyler, by_character, path = (
            Restyler(options, self.tokenizer),
            options.unit == "character",
            reference,
        )
        if is_marked:
            by_word = self._replace(options=options.model_copy(update={"unit": "word"}), verify=False)
            chosen = (
                by_word.align_as_written(reference, hypothesis, name_row) if by_character else as_written
            )[0]
            empty = vocabulary.index("") if "" in vocabulary else -1
            path, hypothesis = (
                _only(side, side.ids != empty) for side in (chosen.reference, chosen.hypothesis)
            )
        aligned = align(vocabulary, path, hypothesis)
        changes = restyler.changes(aligned)
        if changes and by_character:
            changes = restyler.nearer_by_character(changes, aligned)
        if is_marked:
            # The choice that was said in another style need not be the one that is closest as written.
            others = restyler.changes(align(vocabulary, _only(reference, reference.ids >= 0), hypothesis))
            others = others and others.matches_among(np.flatnonzero(aligned.ops[aligned.ops != DELETION]))
            changes = changes.merged(others) if changes and others else changes or others
        if not changes or not len(changes.table):
            return as_written
        words, differences = restyler.apply(changes, hypothesis, by_character)
        rows = np.flatnonzero(np.diff(differences.offsets))
        restyled = self.align_as_written(
            take_tokens(reference, rows), take_tokens(words, rows), among(rows, name_row)
        )
        gains = np.flatnonzero(
            errors_of(restyled.alignments.counts) < errors_of(as_written.alignments.counts)[rows]
        )
        order = np.arange(len(as_written.alignments))
        order[rows[gains]] = len(order) + gains
        marked_up = replace(restyled.alignments, differences=take_differences(differences, rows))
        return _in_order(as_written, Scored(marked_up, restyled.minimum), order)

    def align_as_written(self, reference: Tokens, hypothesis: Tokens, name_row: RowNamer) -> Scored:
        if not (self.alternations or _reads_markup(self.options)):
            return self._align_plain(reference, hypothesis, name_row)
        marked = self._marked_rows(reference, hypothesis)
        if marked.all() or not marked.any():
            return (self._align_marked if marked.any() else self._align_plain)(
                reference, hypothesis, name_row
            )
        groups = {self._align_plain: np.flatnonzero(~marked), self._align_marked: np.flatnonzero(marked)}
        plain, lattices = (
            method(take_tokens(reference, rows), take_tokens(hypothesis, rows), among(rows, name_row))
            for method, rows in groups.items()
        )
        return _in_order(plain, lattices, np.argsort(np.concatenate([*groups.values()])))

    def _marked_rows(self, *sides: Tokens) -> NDArray[np.bool_]:
        items = [side.ids < 0 for side in sides]
        if self.options.fragments:
            from werdict.alignment.nist.fragments import may_hold_fragment

            # The spare last entry is a mark's.
            broken = np.append(may_hold_fragment(self.tokenizer.word_vocabulary, self.options), True)
            items = [broken[np.maximum(side.ids, -1)] for side in sides]
        counts = (
            np.diff(offsets_after(flags, side.offsets)) for flags, side in zip(items, sides, strict=True)
        )
        return np.asarray(sum(counts)) > 0

    def _align_plain(
        self, reference: Tokens, hypothesis: Tokens, name_row: RowNamer, restyler: Restyler | None = None
    ) -> Scored:
        options, vocabulary = self.options, self.tokenizer.word_vocabulary
        if options.unit == "character":
            reference, hypothesis = (
                self.tokenizer.characters(reference),
                self.tokenizer.characters(hypothesis),
            )
            vocabulary = self.tokenizer.character_vocabulary
        check_token_limit("reference", reference.offsets, self.limits, name_row)
        check_token_limit("hypothesis", hypothesis.offsets, self.limits, name_row)
        alignments = align(vocabulary, reference, hypothesis, options.alignment)
        if restyler and (changes := restyler.changes(alignments)):
            alignments = realigned(alignments, *restyler.apply(changes, hypothesis, by_character=False))
        if options.alignment == "minimal":
            if self.verify:
                verify(alignments, name_row)
            return Scored(alignments)
        minimum = minimal_distances(alignments, errors_of(alignments.counts))
        if self.verify:
            verify_sclite(alignments, minimum, name_row)
        return Scored(alignments, minimum)

    def _align_marked(self, reference: Tokens, hypothesis: Tokens, name_row: RowNamer) -> Scored:
        from werdict.alignment.nist import lattices
        from werdict.alignment.nist import verification as lattice_verification

        options, tokenizer = self.options, self.tokenizer
        problem = lattices.pose(reference, hypothesis, tokenizer, options, self.limits, name_row)
        walks = lattices.walk(
            problem, lattices.vocabulary_of(tokenizer, options.unit), options.alignment, name_row
        )
        alignments = lattices.as_alignments(problem, walks, tokenizer, options.unit)
        if options.alignment == "minimal" and not self.verify:
            return Scored(alignments)
        minimum = lattice_verification.fewest_errors(problem, errors_of(alignments.counts))
        if self.verify:
            lattice_verification.verify_lattices(problem, walks, alignments, minimum, options, name_row)
        return Scored(alignments, minimum if options.alignment == "sclite" else None)
