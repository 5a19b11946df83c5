"""Finding a vendor's response in a JSON file, and reading it as one document."""

from collections.abc import Callable

from werdict.errors import first_few
from werdict.formats.pairing.timelines import joined
from werdict.formats.readers.documents import document
from werdict.formats.readers.json_files import parsed
from werdict.formats.readers.vendors.google import is_billed
from werdict.formats.readers.vendors.recognition import Json, Recognition, letters
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Transcripts

_UNFINISHED = ("error", "failed", "queued", "processing", "in_progress", "notstarted", "running")
# An error, or the receipt for a job, has no other keys than these. They would pass for ids with their texts.
_NOTICE_KEYS = {"name", "message", "detail", "code", "err_code", "err_msg", "request_id", "error"}


def sniff_response(matches: Callable[[Json, Source], bool], source: Source) -> bool:
    response = _response(source) if source.role != "pairs" else None
    return response is not None and matches(response, source)


def _response(source: Source) -> Json | None:
    """Return the file's object, or the response that a long-running operation wraps."""
    response = parsed(source)
    if not isinstance(response, dict):
        return None
    if isinstance(wrapped := response.get("response"), dict) and ("results" in wrapped or is_billed(wrapped)):
        response = wrapped
    _refuse_unfinished(source, response)
    return response


def read_response(parse: Callable[[Json], Recognition], source: Source) -> Transcripts:
    response = _response(source)
    try:
        transcript, segments = parse(response or {})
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
    timed, whole = letters(joined(segments)), letters(transcript)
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
