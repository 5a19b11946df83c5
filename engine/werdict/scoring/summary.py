"""The few figures of a part, beyond its counts, that a job's report needs."""

from itertools import filterfalse

import numpy as np

from werdict.metrics.base import LivePart
from werdict.metrics.timed.lateness import lateness_tally
from werdict.model.corpus import Transcripts
from werdict.model.edits import NO_TOKEN, Edits
from werdict.model.ragged import distinct, runs
from werdict.model.tally import Tally
from werdict.model.turns import turns_name_speakers
from werdict.text.numerals import has_digit, is_number_part
from werdict.text.scripts import UNSPACED
from werdict.text.tags import TAG


def _number_style_places(vocabulary: list[str], edits: Edits) -> int:
    """Count the runs of errors that have digits on one side and number words on the other."""
    sides = np.stack([edits.reference, edits.hypothesis])
    # The last entry is for NO_TOKEN.
    digits, spelled = np.zeros((2, len(vocabulary) + 1), bool)
    # Only the words at fault, since a vocabulary that parts share may be far larger than this part.
    at_fault = distinct(sides[sides != NO_TOKEN])
    candidates = [token for token in at_fault if not vocabulary[token].isalpha()]
    digits[candidates] = [has_digit(vocabulary[token]) for token in candidates]
    if not digits.any():
        return 0
    lengths = runs(edits.steps, edits.rows)[1]
    run_of = np.repeat(np.arange(len(lengths)), lengths)
    with_digits = np.zeros((2, len(lengths)), bool)
    for side, tokens in enumerate(sides):
        with_digits[side, run_of[digits[tokens]]] = True
    facing = with_digits[::-1].take(run_of, axis=1) & (sides != NO_TOKEN)
    candidates = distinct(sides[facing])
    spelled[candidates] = [is_number_part(vocabulary[token]) for token in candidates]
    return len(distinct(run_of[(facing & spelled.take(sides)).any(axis=0)]))


def _speaker_totals(reference: Transcripts) -> Tally:
    """Note whether the reference names speakers within its utterances, or has one for each turn."""
    if turns_name_speakers(reference):
        return {"turn_speakers": 1, "timeline": 1}
    return {"timeline": 1} if reference.speakers and reference.recordings and reference.starts else {}


def part_totals(part: LivePart) -> Tally:
    # Parts may share a vocabulary, so the two `has_` figures say only whether the job has any.
    vocabulary, normalizer = part.aligner.tokenizer.word_vocabulary, part.aligner.tokenizer.normalizer
    with_marks = "\0".join(filterfalse(str.isalnum, vocabulary))
    beyond_ascii = "".join(filterfalse(str.isascii, vocabulary))
    by_word = part.options.unit == "word"
    return {
        "verified": part.size if part.verified else 0,
        "missing": sum(part.corpus.missing or ()),
        "has_tags": int(normalizer.reads_tags and TAG.search(with_marks) is not None),
        "has_unspaced_script": int(UNSPACED.search(beyond_ascii) is not None),
        "number_style_places": _number_style_places(part.alignments.vocabulary, part.edits)
        if by_word and not part.options.traits.reads_numbers
        else 0,
        **_speaker_totals(part.corpus.reference),
        **lateness_tally(part),
    }
