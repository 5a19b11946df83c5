"""Finishing the reading of two sides, each by what the other shows, and pairing them."""

from collections import Counter
from dataclasses import replace

from werdict.errors import InputError, first_few
from werdict.formats.pairing.cross_checks import check_copied_references, check_empty_rows
from werdict.formats.pairing.ids import is_positional
from werdict.formats.pairing.own_references import check_own_references
from werdict.formats.pairing.pair import Paired, Rules, pair
from werdict.formats.sides import SideReader, is_recordings
from werdict.formats.tables.columns import OWN_REFERENCE
from werdict.model.corpus import Corpus, Transcripts


def pair_sides(references: SideReader, hypotheses: SideReader, rules: Rules) -> Paired:
    """Settle the format of each side's plain text, and pair the sides."""
    references.find_shuffled_ids(hypotheses)
    references.find_ids(hypotheses.known())
    hypotheses.find_ids(references.known())
    references.refuse_ambiguity(hypotheses)
    hypotheses.refuse_ambiguity(references)
    documents = references.has_documents(), hypotheses.has_documents()
    reference, hypothesis = references.finish(documents[1]), hypotheses.finish(documents[0])
    if references.is_read_as("lines"):
        reference = _without_blank_end(reference, len(hypothesis))
    paired = _pair_read(reference, hypothesis, hypotheses, rules)
    if reference.ids is None and hypothesis.ids is None:
        check_empty_rows(references.first_source(), hypotheses.first_source())
    if references.is_named_by_its_file(reference):
        # The same document under another name is the same reference.
        corpus = paired.corpus
        unnamed = replace(corpus.reference, ids=None), replace(corpus.hypothesis, ids=None)
        return replace(paired, corpus=Corpus(*unnamed))
    return paired


def pair_with_dataset(reference: Transcripts, hypotheses: SideReader, rules: Rules) -> Paired:
    """Settle the format of the hypotheses' plain text, and pair them with stored references."""
    hypotheses.find_ids([reference])
    hypotheses.refuse_ambiguity(None)
    return _pair_read(reference, hypotheses.finish(is_recordings(reference)), hypotheses, rules)


def _pair_read(
    reference: Transcripts, hypothesis: Transcripts, hypotheses: SideReader, rules: Rules
) -> Paired:
    """Pair two sides that are read, and check any references that the hypothesis file holds."""
    if hypotheses.is_read_as("lines"):
        hypothesis = _with_blank_end(_without_blank_end(hypothesis, len(reference)), reference)
    if hypotheses.is_numbered_by_file() and not rules.by_position:
        _check_counts_by_file(reference, hypothesis)
    paired = pair(reference, hypothesis, rules)
    corpus, metadata = paired.corpus, dict(paired.corpus.hypothesis.metadata)
    check_copied_references(corpus, hypotheses.first_source())
    if (own := metadata.pop(OWN_REFERENCE, None)) is None:
        return paired
    differences = [] if rules.ignore_own_references else check_own_references(corpus.reference, own)
    corpus = replace(corpus, hypothesis=replace(corpus.hypothesis, metadata=metadata))
    return replace(paired, corpus=corpus, warnings=paired.warnings + differences)


def _without_blank_end(lines: Transcripts, wanted: int) -> Transcripts:
    """Drop the blank lines that editors leave at a file's end, unless the other side has as many lines."""
    if lines.ids is None and 0 < wanted < len(lines) and not any(lines.texts[wanted:]):
        return Transcripts(lines.texts[:wanted], speakers=lines.speakers and lines.speakers[:wanted])
    return lines


def _with_blank_end(lines: Transcripts, reference: Transcripts) -> Transcripts:
    """Add the blank lines that a dataset has kept from the end of its file."""
    lacking = len(reference) - len(lines)
    if lacking > 0 and lines.ids is None and is_positional(reference) and not any(reference.texts[-lacking:]):
        return Transcripts([*lines.texts, *[""] * lacking])
    return lines


def _check_counts_by_file(reference: Transcripts, hypothesis: Transcripts) -> None:
    """Refuse files of unequal length. Their rows are named `file:row`, so a gap would shift the rest."""
    wanted, given = (
        Counter(name.rpartition(":")[0] for name in side.ids or []) for side in (reference, hypothesis)
    )
    if unequal := [name for name, count in given.items() if name and wanted.get(name, count) != count]:
        raise InputError(
            "unequal_counts",
            f"The two sides have unequal numbers of lines in {first_few(unequal, len(unequal))}.",
            "Keep a blank line for each empty utterance, or set `format` to `document`.",
            field="hypothesis",
        )
