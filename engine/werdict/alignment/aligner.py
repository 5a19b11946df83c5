"""Texts to verified alignments. Only the pairs that hold markup go by way of lattices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from werdict.alignment.plain import Scored, align
from werdict.alignment.token_limits import check_token_limit
from werdict.alignment.verification import minimal_distances, verify, verify_sclite
from werdict.model.alignments import Tokens
from werdict.model.corpus import Transcripts
from werdict.model.counts import errors_of
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.model.ragged import RowNamer, among, join_alignments, offsets_after, take_alignments, take_tokens
from werdict.text.tokenizer import Tokenizer


def _reads_markup(options: Options) -> bool:
    asked = options.optional_words or options.fragments or options.glm is not None
    return asked or options.imitates_sclite


class Aligner(NamedTuple):
    options: Options
    tokenizer: Tokenizer
    verify: bool
    limits: Limits
    # Whether either side's texts hold alternations.
    alternations: bool

    def read(self, texts: list[str], side: str, source: Transcripts, name_row: RowNamer) -> Tokens:
        """Tokenize texts that come from `source`, with any marks among the words."""
        if not (source.markup or _reads_markup(self.options)):
            return self.tokenizer.words(texts)
        from werdict.alignment.nist.streams import read_streams

        return read_streams(texts, side, source, self.options, self.tokenizer, name_row)

    def align(self, reference: Tokens, hypothesis: Tokens, name_row: RowNamer) -> Scored:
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
        order = np.argsort(np.concatenate([*groups.values()]))
        alignments = take_alignments(join_alignments([plain.alignments, lattices.alignments]), order)
        if plain.minimum is None or lattices.minimum is None:
            return Scored(alignments)
        return Scored(alignments, np.concatenate([plain.minimum, lattices.minimum])[order])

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

    def _align_plain(self, reference: Tokens, hypothesis: Tokens, name_row: RowNamer) -> Scored:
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
