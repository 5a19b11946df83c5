"""Kaldi's utt2spk: an utterance's id and its speaker on each line."""

from dataclasses import replace

from werdict.errors import first_few
from werdict.formats.archives import Upload
from werdict.formats.decoding import decode
from werdict.formats.pairing.ids import first_repeat, match, repeated_ids
from werdict.formats.readers.plain import read_kaldi
from werdict.formats.settings import ReadSettings
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Transcripts
from werdict.model.limits import Limits
from werdict.model.provenance import Reading


def with_speakers(
    reference: Transcripts, uploads: list[Upload], settings: ReadSettings, limits: Limits
) -> tuple[Transcripts, Reading, list[str]]:
    """Return the reference with the files' speakers, how they were read, and any warning."""
    ids: list[str] = []
    names: list[str] = []
    for upload in uploads:
        source = Source(upload.name, "speakers", settings, limits, *decode(upload, settings.encoding))
        listed = read_kaldi(source)
        if not all(listed.texts):
            row = listed.texts.index("")
            detail = f"The line {quoted(listed.ids_or_positions()[row])} names no speaker."
            raise source.fault(
                "malformed_file", detail, "Write each line as: id speaker.", source.line_of(row)
            )
        ids += listed.ids or []
        names += listed.texts
    if len(uploads) > 1 and first_repeat(ids) is not None:
        raise repeated_ids(ids, field="speakers")

    wanted = reference.ids_or_positions()
    rows, _ = match(wanted, ids, fold_case=str.lower)
    unnamed = [name for name, row in zip(wanted, rows, strict=True) if row is None]
    if len(unnamed) == len(wanted):
        detail = f"The file names none of the utterances, which are {first_few(wanted, len(wanted), 3)}."
        raise source.fault(
            "unknown_ids", detail, "Start each line with an utterance's id, as in Kaldi's utt2spk."
        )
    pool = {name: name for name in names}
    known = reference.speakers or [None] * len(rows)
    speakers = [own if row is None else pool[names[row]] for row, own in zip(rows, known, strict=True)]
    files = [upload.name for upload in uploads[:5]]
    reading = Reading(
        role="speakers", files=files, format="kaldi", encoding=source.encoding, utterances=len(ids)
    )
    warnings = [f"The speakers file does not name {first_few(unnamed, len(unnamed))}."] if unnamed else []
    return replace(reference, speakers=speakers), reading, warnings
