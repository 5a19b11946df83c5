"""Reading a corpus from uploads, JSON records, two strings or a stored job."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from werdict.errors import InputError
from werdict.formats import records as json_records
from werdict.formats.archives import Unpacker, Upload
from werdict.formats.labels import with_labels, with_speakers
from werdict.formats.pairing.cross_checks import check_labels, check_line_breaks
from werdict.formats.pairing.ids import is_positional
from werdict.formats.pairing.own_references import check_moved_references
from werdict.formats.pairing.pair import Paired, Rules, no_utterances, pair, unpair
from werdict.formats.safe_json import UNSTORABLE, unstorable_text
from werdict.formats.settings import DEFAULT_SETTINGS, ReadSettings
from werdict.formats.side_pairing import pair_sides, pair_with_dataset
from werdict.formats.sides import SideReader, is_recordings
from werdict.formats.source import FileRole, blamed_on
from werdict.formats.wer_tags import with_entities
from werdict.model.collector import collector_paused
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.environment import environment_limits
from werdict.model.limits import Limits
from werdict.model.options import DEFAULT_OPTIONS, Options
from werdict.model.provenance import Provenance, Reading, fingerprint


@collector_paused()
def read_corpus(
    *,
    reference: Sequence[Upload] | Transcripts = (),
    hypothesis: Sequence[Upload] = (),
    pairs: Sequence[Upload] = (),
    speakers: Sequence[Upload] = (),
    labels: Sequence[Upload] = (),
    entities: Sequence[Upload] = (),
    settings: ReadSettings = DEFAULT_SETTINGS,
    options: Options = DEFAULT_OPTIONS,
    limits: Limits | None = None,
) -> tuple[Corpus, Provenance]:
    """Read and pair files. The reference may be a stored dataset; `pairs` is a table with both sides."""
    limits = limits or environment_limits()
    _check_roles(reference, hypothesis, pairs)
    unpacker, rules = Unpacker(limits), _rules(settings, options)
    references = [] if isinstance(reference, Transcripts) else _unpacked(unpacker, reference, "reference")
    if pairs:
        sides = [SideReader(unpacker.files(pairs), "pairs", settings, limits)]
        paired = Paired(sides[0].pairs())
    elif isinstance(reference, Transcripts):
        sides = [SideReader(_unpacked(unpacker, hypothesis, "hypothesis"), "hypothesis", settings, limits)]
        paired = pair_with_dataset(reference, sides[0], rules)
    else:
        sides = [
            SideReader(references, "reference", settings, limits),
            SideReader(_unpacked(unpacker, hypothesis, "hypothesis"), "hypothesis", settings, limits),
        ]
        paired = pair_sides(sides[0], sides[1], rules)
    if isinstance(reference, Transcripts) or not settings.score_speaker_labels:
        check_labels(paired.corpus)
    if not (rules.in_order or rules.by_position) and any(side.is_read_as("lines") for side in sides):
        check_line_breaks(paired.corpus)
    descriptions = _Descriptions(*map(unpacker.files, (speakers, labels, entities)))
    labelled, readings, warnings = _described(
        paired.corpus.reference, references, sides, descriptions, settings, limits
    )
    return _finished(replace(paired, corpus=replace(paired.corpus, reference=labelled)), readings, warnings)


@collector_paused()
def read_reference(
    uploads: Sequence[Upload],
    *,
    speakers: Sequence[Upload] = (),
    labels: Sequence[Upload] = (),
    entities: Sequence[Upload] = (),
    settings: ReadSettings = DEFAULT_SETTINGS,
    limits: Limits | None = None,
) -> tuple[Transcripts, Provenance]:
    """Read a dataset's files."""
    limits = limits or environment_limits()
    if not uploads:
        raise _missing("reference")
    unpacker = Unpacker(limits)
    references = _unpacked(unpacker, uploads, "reference")
    side = SideReader(references, "reference", settings, limits)
    side.refuse_ambiguity(None)
    whole = side.finish(False)
    if not len(whole):
        raise no_utterances("reference")
    if side.is_named_by_its_file(whole):
        whole = replace(whole, ids=None)
    descriptions = _Descriptions(*map(unpacker.files, (speakers, labels, entities)))
    whole, readings, warnings = _described(whole, references, [side], descriptions, settings, limits)
    return whole, Provenance(fingerprint(whole), readings, warnings=warnings)


def read_records(
    records: object,
    *,
    reference: Transcripts | None = None,
    settings: ReadSettings = DEFAULT_SETTINGS,
    options: Options = DEFAULT_OPTIONS,
    limits: Limits | None = None,
) -> tuple[Corpus, Provenance]:
    """Check and pair a body's `utterances`, as `parse_json` returned them."""
    limits = limits or environment_limits()
    table = json_records.table_of(records, limits)
    if reference is not None:
        if json_records.has_references(table):
            detail = "The utterances have references, and the job also names a dataset."
            raise InputError("conflicting_input", detail, "Leave out one of the two.", field="utterances")
        return _finished(pair(reference, json_records.hypothesis_side(table), _rules(settings, options)))
    reference = json_records.reference_side(table)
    texts, missing = json_records.hypothesis_texts(table)
    return _finished(Paired(Corpus(reference, Transcripts(texts, reference.ids), missing)))


def read_reference_records(
    records: object, *, limits: Limits | None = None
) -> tuple[Transcripts, Provenance]:
    """Check a dataset's `utterances`, as `parse_json` returned them."""
    limits = limits or environment_limits()
    reference = json_records.reference_side(json_records.table_of(records, limits))
    return reference, Provenance(fingerprint(reference))


def read_pair(
    reference: object,
    hypothesis: object,
    *,
    settings: ReadSettings = DEFAULT_SETTINGS,
    options: Options = DEFAULT_OPTIONS,
    limits: Limits | None = None,
) -> tuple[Corpus, Provenance]:
    """Pair one text with another, or with a dataset of one utterance.

    A side whose format is stated is read as a file in that format would be.
    """
    limits = limits or environment_limits()
    if settings.format_of("reference") or settings.format_of("hypothesis"):
        stated = {
            f"{role}_format": settings.format_of(role) or "document" for role in ("reference", "hypothesis")
        }
        return read_corpus(
            reference=reference if isinstance(reference, Transcripts) else [_as_file(reference, "reference")],
            hypothesis=[_as_file(hypothesis, "hypothesis")],
            settings=settings.model_copy(
                update={**stated, "reference_encoding": "utf-8", "hypothesis_encoding": "utf-8"}
            ),
            options=options,
            limits=limits,
        )
    if not isinstance(reference, Transcripts):
        reference = Transcripts([_checked(reference, "reference")])
    return _finished(
        pair(reference, Transcripts([_checked(hypothesis, "hypothesis")]), _rules(settings, options))
    )


def pair_stored(
    stored: Corpus,
    reference: Transcripts,
    *,
    settings: ReadSettings = DEFAULT_SETTINGS,
    options: Options = DEFAULT_OPTIONS,
) -> tuple[Corpus, Provenance]:
    """Pair a stored job's hypotheses with another reference."""
    labels = stored.labels()
    # A table of pairs keeps its labels with the reference, and they must outlast it.
    given = replace(stored.hypothesis, ids=labels.ids)
    if not is_recordings(given) and not is_recordings(stored.reference):
        # Beside a reference's speakers, a hypothesis's are scored as the system's own answer.
        speakers = given.speakers or (None if reference.speakers else labels.speakers)
        given = replace(given, speakers=speakers, metadata=labels.metadata)
    hypothesis = unpair(replace(stored, hypothesis=given))
    rules = _rules(settings, options)
    if (
        is_positional(hypothesis)
        and is_positional(reference)
        and not any(stored.missing or [])
        and not rules.ignore_extra_hypotheses
    ):
        hypothesis = replace(hypothesis, ids=None)
    paired = pair(reference, hypothesis, rules)
    check_moved_references(stored.reference, paired.corpus)
    return _finished(paired)


def _unpacked(unpacker: Unpacker, uploads: Sequence[Upload], role: FileRole) -> list[Upload]:
    with blamed_on(role):
        return unpacker.files(uploads)


def _rules(settings: ReadSettings, options: Options) -> Rules:
    fold = None
    if options.traits.follows_sclite and not options.keep_case:
        from werdict.text.sclite import fold_case

        fold = partial(fold_case, language=options.primary_language)
    # Whoever states that a side is `lines` has said that it is in the other side's order.
    in_order = "lines" in (settings.format_of("reference"), settings.format_of("hypothesis"))
    return Rules(
        fold,
        settings.ignore_extra_hypotheses,
        settings.pair_by_position,
        in_order,
        settings.ignore_own_references,
    )


def _missing(field: str) -> InputError:
    remedy = "Give a `reference` and a `hypothesis`, or one table of `pairs`."
    return InputError("missing_input", f"There is no {field}.", remedy, field=field)


def _check_roles(
    reference: Sequence[Upload] | Transcripts, hypothesis: Sequence[Upload], pairs: Sequence[Upload]
) -> None:
    if pairs and (len(reference) or hypothesis):
        remedy = "Give `pairs` alone. With a dataset, give the table as the `hypothesis`."
        raise InputError(
            "conflicting_input", "A table of pairs holds both sides already.", remedy, field="pairs"
        )
    if not pairs and not (len(reference) and hypothesis):
        raise _missing("hypothesis" if len(reference) else "reference")


def _checked(text: object, field: str) -> str:
    if text is None:
        raise _missing(field)
    if not isinstance(text, str):
        remedy = "Give one text, or give several as `utterances`."
        raise InputError("invalid_value", f"The {field} is not a text.", remedy, field=field)
    if UNSTORABLE.search(text):
        raise unstorable_text(None, field)
    return text


def _as_file(text: object, field: str) -> Upload:
    return Upload(field, _checked(text, field).encode())


class _Descriptions(NamedTuple):
    """The files that describe the utterances, unpacked."""

    speakers: list[Upload]
    labels: list[Upload]
    entities: list[Upload]


def _described(
    reference: Transcripts,
    reference_files: list[Upload],
    sides: list[SideReader],
    descriptions: _Descriptions,
    settings: ReadSettings,
    limits: Limits,
) -> tuple[Transcripts, list[Reading], list[str]]:
    """Return the reference with all that describes it, how every file was read, and the warnings."""
    speakers, labels, entities = descriptions
    readings = [reading for side in sides for reading in side.readings()]
    warnings = [warning for side in sides for warning in side.warnings()]
    if speakers:
        with blamed_on("speakers"):
            reference, reading, unnamed = with_speakers(reference, speakers, settings, limits)
        readings.append(reading)
        warnings += unnamed
    for table in labels:
        with blamed_on("labels"):
            reference, reading, unnamed = with_labels(reference, table, settings, limits)
        readings.append(reading)
        warnings += unnamed
    if settings.channel is not None and not any(side.has_channels() for side in sides):
        warnings.append("No file is a response with channels, so `channel` has no effect.")
    if entities:
        reference, reading, notes = with_entities(reference, reference_files, entities, settings, limits)
        readings.append(reading)
        warnings += notes
    return reference, readings, list(dict.fromkeys(warnings))


def _finished(
    paired: Paired, readings: Sequence[Reading] = (), warnings: Sequence[str] = ()
) -> tuple[Corpus, Provenance]:
    corpus = paired.corpus
    warnings = [*warnings, *paired.warnings]
    return corpus, Provenance(
        fingerprint(corpus.reference), list(readings), paired.ignored_hypotheses, warnings
    )
