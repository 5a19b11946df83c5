"""Recognising a speech service's response, and reading it as one document."""

from collections.abc import Callable
from typing import Any

from werdict.errors import first_few
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers import vendors
from werdict.formats.readers.documents import document
from werdict.formats.readers.vendors import Json, Reading
from werdict.formats.source import Source, quoted
from werdict.formats.tables.column_names import header_strength, names_an_id
from werdict.model.corpus import Transcripts

_UNFINISHED = ("error", "failed", "queued", "processing", "in_progress", "notstarted", "running")
# What Google sends beside its results, and alone for a silent recording.
_GOOGLE_BILLS = {"totalBilledTime", "total_billed_time", "totalBilledDuration", "total_billed_duration"}
# An error, or the receipt for a job, has no other keys than these. They would pass for ids with their texts.
_NOTICE_KEYS = {"name", "message", "detail", "code", "err_code", "err_msg", "request_id", "error"}


def read_response(source: Source, response: Json) -> Transcripts | None:
    """None if the JSON is no service's response."""
    if isinstance(wrapped := response.get("response"), dict) and (
        "results" in wrapped or _is_billed(wrapped)
    ):
        response = wrapped
    _refuse_unfinished(source, response)
    try:
        reader = _reader(source, response)
        if reader is None:
            return None
        transcript, segments = reader(response)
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
    timed, whole = vendors.letters(joined(segments)), vendors.letters(transcript)
    if timed != whole and sorted(timed) != sorted(whole):
        if any(piece.speaker for piece in segments):
            source.warnings.append(
                "A response's timed words differ from its transcript; cpWER uses the words."
            )
        else:
            segments = []
    return document(source, " ".join(transcript.split()), segments)


def _refuse_unfinished(source: Source, response: Json) -> None:
    status = response.get("status", response.get("RecognitionStatus"))
    if isinstance(status, str) and status.lower() in _UNFINISHED:
        detail = f"The response's status is {quoted(status)}, so it holds no transcript."
    elif response and response.keys() <= _NOTICE_KEYS:
        detail = f"The response has only {first_few(response, len(response))}, so it holds no transcript."
    else:
        return
    raise source.fault("malformed_file", detail, "Upload the response of a job that has completed.")


def _is_billed(response: Json) -> bool:
    places = (response, response.get("metadata"))
    return any(isinstance(place, dict) and place.keys() & _GOOGLE_BILLS for place in places)


def _reader(source: Source, response: Json) -> Callable[[Json], Reading] | None:
    results = response.get("results")
    if isinstance(results, dict):
        if "transcripts" in results:
            return vendors.aws
        if "channels" in results:
            return vendors.deepgram
        if any(
            isinstance(file, dict) and {"transcript", "inlineResult"} & file.keys()
            for file in results.values()
        ):
            return vendors.google_batch
    is_silent = not results and (_is_billed(response) or (results == [] and "metadata" in response))
    if is_silent and not header_strength(list(response), source):
        return vendors.google
    if isinstance(results, list) and any(
        isinstance(item, dict) and "alternatives" in item for item in results
    ):
        return vendors.google
    for key, reader in _BY_KEY.items():
        if key in response:
            return reader
    if _is_timed(response.get("transcription"), "offsets"):
        return vendors.whisper_cpp
    if _is_timed(response.get("transcripts"), "words"):
        return vendors.elevenlabs_channels
    has_text = isinstance(response.get("text"), str)
    if has_text and {"audio_url", "acoustic_model", "audio_duration"} & response.keys():
        return vendors.assemblyai
    if has_text and _is_timed(response.get("words"), "type"):
        return vendors.elevenlabs
    if _is_timed(response.get("segments"), "start") or (
        has_text and {"segments", "words", "chunks"} & response.keys()
    ):
        return vendors.whisper
    is_record = names_an_id(list(response)) is not None or header_strength(list(response), source) > 1
    return vendors.whisper if has_text and not is_record else None


def _is_timed(items: Any, key: str) -> bool:
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict) and key in items[0]


_BY_KEY: dict[str, Callable[[Json], Reading]] = {
    "monologues": vendors.rev,
    "combinedPhrases": vendors.azure_fast,
    "combinedRecognizedPhrases": vendors.azure_batch,
    "RecognitionStatus": vendors.azure_short,
}
