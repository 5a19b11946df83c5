"""Two sides in; one corpus out, with a hypothesis beside each reference."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from werdict.errors import InputError, first_few
from werdict.formats.pairing import by_time, ignored, timelines
from werdict.formats.pairing.ids import Fold, is_positional, match
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.spooled import reordered

_SECONDS = re.compile(r"\s*[0-9.]+(?:[eE][-+]?[0-9]+)?\s*")


@dataclass(frozen=True)
class Rules:
    fold_case: Fold | None = None
    ignore_extra_hypotheses: bool = False
    by_position: bool = False
    # Whether a side without ids is known to be in the order of a side with them.
    in_order: bool = False
    ignore_own_references: bool = False


@dataclass(frozen=True)
class Paired:
    corpus: Corpus
    ignored_hypotheses: int = 0
    warnings: list[str] = field(default_factory=list)


def pair(reference: Transcripts, hypothesis: Transcripts, rules: Rules) -> Paired:
    """Pair by time, recording, position or id, as the two sides allow. Neither side repeats an id."""
    if not len(reference):
        raise no_utterances("reference")
    if not len(hypothesis):
        raise no_utterances("hypothesis")
    reference = _without_timing(reference)
    if timelines.has_turns(reference) and "channel" in reference.metadata and timelines.has_words(hypothesis):
        corpus, extra = by_time.share_words(reference, hypothesis, rules.fold_case)
        _check_extra(
            extra, corpus.missing is not None and all(corpus.missing), reference.recordings or [], rules
        )
        return Paired(corpus, len(extra))

    # Names that both files state must agree; a file's own name need not.
    named_inside = all(
        timelines.has_turns(side) or timelines.has_words(side) for side in (reference, hypothesis)
    )
    reference, hypothesis = _in_common_units(reference, hypothesis)
    hypothesis = replace(hypothesis, unscored=None)
    if rules.by_position or (not named_inside and _are_single_documents(reference, hypothesis)):
        paired = _by_position(reference, hypothesis)
    elif hypothesis.ids is None or reference.ids is None:
        paired = _without_ids(reference, hypothesis, rules)
    else:
        paired = _by_id(reference, hypothesis, rules)
    if reference.unscored and not timelines.has_turns(reference):
        return replace(paired, corpus=ignored.leave_out(paired.corpus))
    return paired


def _without_timing(reference: Transcripts) -> Transcripts:
    """Drop a manifest's `time` beside `duration`, which timed the recognizer that wrote the file."""
    times = reference.metadata.get("time") if "duration" in reference.metadata else None
    if not times or not _SECONDS.fullmatch(str(next((time for time in times if time not in (None, "")), ""))):
        return reference
    return replace(
        reference, metadata={key: column for key, column in reference.metadata.items() if key != "time"}
    )


def unpair(corpus: Corpus) -> Transcripts:
    """Return the hypotheses as they were given, so that they can be paired with another reference."""
    hypothesis = corpus.hypothesis
    if hypothesis.unscored and not timelines.has_words(hypothesis):
        hypothesis = ignored.restore(hypothesis)
    aside = timelines.unscored_turns(hypothesis)
    if corpus.missing:
        hypothesis = hypothesis.take([row for row, missing in enumerate(corpus.missing) if not missing])
    return replace(hypothesis, unscored=timelines.set_aside(aside, len(hypothesis)))


def no_utterances(field: str) -> InputError:
    return InputError("empty_input", "There are no utterances to score.", "Give at least one.", field=field)


def _in_common_units(reference: Transcripts, hypothesis: Transcripts) -> tuple[Transcripts, Transcripts]:
    """Join turns and words into recordings, unless the other side names the same turns or channels."""

    def units(side: Transcripts, other: Transcripts) -> Transcripts:
        if timelines.has_words(side):
            if side.ids != side.recordings and not timelines.has_words(other) and _share_ids(side, other):
                return side
            channels = timelines.from_words(timelines.words_of(side), side.markup)
            by_channel = channels.ids != channels.recordings and _share_ids(channels, other)
            return channels if by_channel else timelines.by_recording(side)
        if timelines.has_turns(side) and (timelines.has_turns(other) or not _share_ids(side, other)):
            return timelines.by_recording(side)
        return side

    return units(reference, hypothesis), units(hypothesis, reference)


def _share_ids(side: Transcripts, other: Transcripts) -> bool:
    return not set(map(str.lower, side.ids or [])).isdisjoint(map(str.lower, other.ids or []))


def _are_single_documents(*sides: Transcripts) -> bool:
    return all(len(side) == 1 for side in sides) and any(
        is_positional(side) or side.ids == side.recordings for side in sides
    )


def _by_position(reference: Transcripts, hypothesis: Transcripts) -> Paired:
    if len(reference) != len(hypothesis):
        raise InputError(
            "unequal_counts",
            f"The reference has {len(reference):,} lines or utterances and the hypothesis has "
            f"{len(hypothesis):,}, so they cannot be paired by position.",
            "Keep a blank line for each empty utterance. If each file is one text, set `format` to "
            "`document`; if the lines start with ids, set it to `kaldi`.",
            field="hypothesis",
        )
    return Paired(Corpus(reference, replace(hypothesis, ids=reference.ids)))


def _without_ids(reference: Transcripts, hypothesis: Transcripts, rules: Rules) -> Paired:
    if is_positional(reference) and is_positional(hypothesis):
        return _by_position(reference, hypothesis)
    named, bare = ("hypothesis", "reference") if reference.ids is None else ("reference", "hypothesis")
    ids = hypothesis.ids or reference.ids or []
    if set(ids) == set(map(str, range(1, len(reference if reference.ids is None else hypothesis) + 1))):
        positions = hypothesis.ids_or_positions()
        return _by_id(reference, replace(hypothesis, ids=positions), rules)
    if rules.in_order:
        return _by_position(reference, hypothesis)
    raise InputError(
        "ids_on_one_side",
        f"The {named} has ids ({first_few(ids, len(ids), 3)}), but the {bare} has none.",
        f"Give the {bare} the same ids, or set `pair_by_position` if both are in the same order. "
        f"If the {bare}'s lines do start with ids, set `{bare}_format` to `kaldi`; if those of the {named} "
        f"start with words, set `{named}_format` to `lines`.",
        field="hypothesis",
    )


def _by_id(reference: Transcripts, hypothesis: Transcripts, rules: Rules) -> Paired:
    wanted, given = reference.ids_or_positions(), hypothesis.ids_or_positions()
    if wanted == given:
        return Paired(Corpus(reference, replace(hypothesis, ids=reference.ids)))
    rows, warnings = match(wanted, given, rules.fold_case)
    absent = rows.count(None)
    extra = []
    if len(rows) - absent < len(given):
        used = set(rows)
        extra = [name for row, name in enumerate(given) if row not in used]
    _check_extra(extra, absent == len(rows), wanted, rules)
    missing = [row is None for row in rows] if absent else None
    return Paired(Corpus(reference, _arrange(hypothesis, rows, reference.ids), missing), len(extra), warnings)


def _check_extra(extra: list[str], none_match: bool, wanted: Sequence[Any], rules: Rules) -> None:
    if none_match:
        names = list(dict.fromkeys(wanted))
        raise InputError(
            "extra_hypotheses",
            f"No hypothesis has a reference. The hypotheses are {first_few(extra, len(extra), 3)}; "
            f"the references are {first_few(names, len(names), 3)}.",
            "Use the same ids or file names on both sides, or set `id_column` or `pair_by_position`.",
            field="hypothesis",
        )
    if extra and not rules.ignore_extra_hypotheses:
        raise InputError(
            "extra_hypotheses",
            f"These hypotheses have no reference: {first_few(extra, len(extra))}.",
            "Add their references, or set `ignore_extra_hypotheses` to score the rest.",
            field="hypothesis",
        )


def _arrange(side: Transcripts, rows: list[int | None], ids: Sequence[str] | None) -> Transcripts:
    """Return the side's rows in the given order, with an empty utterance for each None."""

    def arranged(column: Sequence[Any]) -> list[Any]:
        return [None if row is None else column[row] for row in rows]

    columns: dict[str, Any] = {
        column.name: arranged(values)
        for column in fields(side)
        if column.name not in ("ids", "texts") and isinstance(values := getattr(side, column.name), Sequence)
    }
    metadata = {name: arranged(values) for name, values in side.metadata.items()}
    return replace(side, texts=reordered(side.texts, rows), ids=ids, metadata=metadata, **columns)
