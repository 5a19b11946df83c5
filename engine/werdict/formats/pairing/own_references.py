"""Checking the references that hypotheses bring along against those that they are scored on."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from werdict.errors import InputError
from werdict.formats.pairing.likeness import letters, likeness
from werdict.formats.source import quoted
from werdict.model.corpus import Corpus, Scalar, Transcripts

# A reference that was corrected or normalized stays more alike than this.
_SAME_UTTERANCE = 0.5
_KEPT_LETTERS = 0.7
_MOST_LETTERS = 5_000
# Two corrections may exchange `yes` and `no`, but hardly so many letters.
_MOST_EXCHANGED_LETTERS = 20


def check_own_references(reference: Transcripts, own: Sequence[Scalar]) -> list[str]:
    """Refuse if an id stands for other speech in the hypothesis file. Warn of smaller changes."""
    if own == reference.texts:
        return []
    differing = [
        (row, ours, theirs)
        for row, (text, other) in enumerate(zip(reference.texts, own, strict=True))
        if text != other and other and (ours := letters(text)) != (theirs := letters(str(other))) and theirs
        if not (reference.alternatives and other in (reference.alternatives[row] or ()))
    ]
    # Two references that changed places may be much alike, as commands are.
    displaced = {ours for _, ours, _ in differing}
    for row, ours, theirs in differing:
        if theirs in displaced or _is_other_speech(ours, theirs):
            (name,) = reference.ids_or_positions([row])
            raise InputError(
                "references_disagree",
                f"The hypothesis file has its own references, and they disagree. For the id {quoted(name)} "
                f"it has {quoted(own[row])}, but the reference is {quoted(reference.texts[row])}.",
                "Give each utterance the same id in both files, or score the hypothesis file by itself. "
                "Only if the ids are right and the reference was corrected, set `ignore_own_references`.",
                field="hypothesis",
            )
    if not differing:
        return []
    return [f"The hypothesis file's own references differ a little in {len(differing):,} of its rows."]


def check_moved_references(earlier: Transcripts, corpus: Corpus) -> None:
    """Refuse if references have moved to other ids since the hypotheses were paired with `earlier`.

    Exchanging two references may also be a correction, which brings them closer to the hypotheses.
    """
    old = dict(zip(earlier.ids_or_positions(), earlier.texts, strict=True))
    rows = zip(
        corpus.reference.ids_or_positions(), corpus.reference.texts, corpus.hypothesis.texts, strict=True
    )
    changed = [
        (name, letters(before or ""), letters(text), letters(heard))
        for name, text, heard in rows
        if (before := old.pop(name, None)) != text
    ]
    gone = {*(before for _, before, _, _ in changed), *map(letters, old.values())}
    come = {after for _, _, after, _ in changed}
    losses = {
        name: len(heard) * (likeness(heard, before) - likeness(heard, after))
        for name, before, after, heard in changed
        if before and after and (before in come or after in gone)
    }
    if sum(losses.values()) > _MOST_EXCHANGED_LETTERS:
        raise InputError(
            "references_disagree",
            "The references were reordered or renumbered after these hypotheses were submitted, "
            f"so that {quoted(max(losses, key=losses.__getitem__))} now stands for other speech.",
            "Submit the hypotheses again, in the new order or under the new ids.",
            field="dataset",
        )


def _is_other_speech(ours: str, theirs: str) -> bool:
    if ours.isalpha() == theirs.isalpha():
        return likeness(ours, theirs) < _SAME_UTTERANCE
    # One side may spell its numbers out, so look only for the other letters of the side with digits.
    spelled, written = (ours, theirs) if ours.isalpha() else (theirs, ours)
    rest = "".join(filter(str.isalpha, written))[:_MOST_LETTERS]
    return LCSseq.similarity(rest, spelled[: 4 * _MOST_LETTERS]) < _KEPT_LETTERS * len(rest)
