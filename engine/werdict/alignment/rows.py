"""Some rows of a corpus to their alignments, with several references and overlapping speech."""

from dataclasses import replace
from typing import NamedTuple

from werdict.alignment.aligner import Aligner
from werdict.alignment.multi_reference import align_closest
from werdict.alignment.overlap.dealing import deal_words
from werdict.alignment.overlap.interleave import Side, align_interleaved
from werdict.alignment.plain import Scored
from werdict.alignment.speaking import as_written
from werdict.model.alignments import Tokens
from werdict.model.corpus import Corpus, Transcripts, take_rows
from werdict.model.ragged import RowNamer
from werdict.model.tally import Tally
from werdict.model.turns import is_shared_by_time, overlapping_rows, row_turns


class AlignedRows(NamedTuple):
    scored: Scored
    # Empty if no speakers overlap.
    overlap: Tally
    # The rows as they were scored, if the hypothesis's words were dealt anew among them.
    dealt: Corpus | None


def align_rows(aligner: Aligner, corpus: Corpus, rows: range, name_row: RowNamer) -> AlignedRows:
    is_free, overlap, dealt = not aligner.options.traits.follows_sclite, {}, None
    if is_free and is_shared_by_time(corpus) and (found := deal_words(aligner, own := corpus.take(rows))):
        corpus = dealt = replace(own, hypothesis=found[0])
        rows, overlap = range(len(corpus)), found[1] | {"dealt": 1}
    references, hypotheses, span = corpus.reference, corpus.hypothesis, slice(rows.start, rows.stop)
    said = heard = overlapping = overlapping_rows(references, rows) if is_free else {}
    if overlapping:
        said, heard = (
            {row - rows.start: as_written(row_turns(side, row), side.texts[row]) for row in overlapping}
            for side in (references, hypotheses)
        )

    def read(name: str, side: Transcripts) -> Tokens:
        return aligner.read(take_rows(side.texts, rows), name, side, name_row)

    if references.alternatives and any(references.alternatives[span]):
        hypothesis = Side("hypothesis", hypotheses, read("hypothesis", hypotheses), heard)
        scored, searched = align_closest(aligner, references.take(rows), said, hypothesis, name_row)
    else:
        both = aligner.read_both(take_rows(references.texts, rows), take_rows(hypotheses.texts, rows))
        ref, hyp = both or (read("reference", references), read("hypothesis", hypotheses))
        scored, searched = align_interleaved(
            aligner,
            Side("reference", references, ref, said),
            Side("hypothesis", hypotheses, hyp, heard),
            name_row,
        )
    return AlignedRows(scored, overlap or searched, dealt)
