"""Finding a vendor's response in a JSON file, and reading it as one document."""

from collections.abc import Callable

from werdict.errors import first_few
from werdict.formats.pairing.likeness import letters
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.documents import document, single_spaced
from werdict.formats.readers.json_files import parsed
from werdict.formats.readers.plain import text_document
from werdict.formats.readers.speaker_labels import may_hold_labels, names_a_speaker, with_speakers
from werdict.formats.readers.vendors.channels import merge_channels
from werdict.formats.readers.vendors.google import is_billed
from werdict.formats.readers.vendors.recognition import Json, Recognition
from werdict.formats.source import Source, quoted
from werdict.formats.tables.column_names import HYPOTHESES, key_of
from werdict.model.corpus import Segment, Transcripts

_UNFINISHED = ("error", "failed", "queued", "processing", "in_progress", "notstarted", "running")
# An error, or the receipt for a job, has no other keys than these. They would pass for ids with their texts.
_NOTICE_KEYS = {"name", "message", "detail", "code", "err_code", "err_msg", "request_id", "error"}


def sniff_response(matches: Callable[[Json, Source], bool], source: Source) -> bool:
    response = _response(source) if source.role in ("reference", "hypothesis") else None
    return response is not None and matches(response, source) and not _is_manifest(response)


def _is_manifest(record: Json) -> bool:
    """Whether this is a manifest's only record. Its `text` would be the reference, and not the transcript."""
    return any(isinstance(value, str) and key_of(key) in HYPOTHESES for key, value in record.items())


def _response(source: Source) -> Json | None:
    """Return the file's object, or the response that Google's operation or ElevenLabs' webhook wraps."""
    response = parsed(source)
    if not isinstance(response, dict):
        return None
    wrapped, data = response.get("response"), response.get("data")
    if isinstance(wrapped, dict) and ("results" in wrapped or is_billed(wrapped)):
        response = wrapped
    elif isinstance(data, dict) and isinstance(posted := data.get("transcription"), dict):
        response = posted
    _refuse_unfinished(source, response)
    return response


def read_response(parse: Callable[[Json], Recognition], source: Source) -> Transcripts:
    response = _response(source)
    return as_document(source, lambda: parse(response or {}))


def as_document(source: Source, parse: Callable[[], Recognition]) -> Transcripts:
    try:
        recognition = parse()
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as fault:
        problem = (
            f"lacks {quoted(fault.args[0])}"
            if isinstance(fault, KeyError)
            else "has a value of the wrong kind"
        )
        detail = f"The file looks like a speech service's response, but it {problem}."
        raise source.fault(
            "malformed_file", detail, "Upload the response as the service returned it."
        ) from None
    transcript, segments = merge_channels(recognition, source)
    timed = joined(segments)
    if segments and timed != transcript and not _has_same_letters(timed, transcript):
        if any(piece.speaker for piece in segments):
            source.warnings.append(
                "A response's timed words differ from its transcript; cpWER uses the words."
            )
        else:
            segments = []
    # A label in the text starts it, or is a diarizer's.
    if may_hold_labels(transcript[:100]) or names_a_speaker(transcript):
        transcript, segments = _without_labels(source, transcript, segments)
    return document(source, single_spaced(transcript), segments)


def _has_same_letters(first: str, second: str) -> bool:
    first, second = letters(first), letters(second)
    return first == second or sorted(first) == sorted(second)


def _without_labels(source: Source, transcript: str, segments: list[Segment]) -> tuple[str, list[Segment]]:
    """Take out the labels that a tool has written into the text itself."""
    if not segments:
        whole = text_document(source, transcript)
        return whole.texts[0], (whole.segments and whole.segments[0]) or []
    blocks = with_speakers([[piece] for piece in segments], source, in_captions=False)
    labelled = [piece for block in blocks for piece in block]
    return (transcript, segments) if labelled == segments else (joined(labelled), labelled)


def _refuse_unfinished(source: Source, response: Json) -> None:
    status = response.get("status", response.get("RecognitionStatus"))
    if isinstance(status, str) and status.lower() in _UNFINISHED:
        detail = f"The response's status is {quoted(status)}, so it holds no transcript."
    elif response and response.keys() <= _NOTICE_KEYS:
        detail = f"The response has only {first_few(response, len(response))}, so it holds no transcript."
    else:
        return
    raise source.fault("malformed_file", detail, "Upload the response of a job that has completed.")
