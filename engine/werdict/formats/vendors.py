"""The JSON that speech services return for one recording.

Each reader gives the text that the service itself presents as the transcript, and its timed pieces.
"""

from collections.abc import Callable
from typing import Any

from werdict.corpus import Segment, Transcripts
from werdict.formats.cells import text
from werdict.formats.columns import header_strength, names_an_id
from werdict.formats.documents import document, seconds, turns
from werdict.formats.source import Source, quoted
from werdict.pairing.timelines import in_time_order, joined

Json = dict[str, Any]
Reading = tuple[str, list[Segment]]
_TICKS = 10_000_000


def read_response(source: Source, response: Json) -> Transcripts | None:
    """None if the JSON is no service's response."""
    if isinstance(wrapped := response.get("response"), dict) and "results" in wrapped:
        response = wrapped
    status = response.get("status", response.get("RecognitionStatus"))
    if isinstance(status, str) and status.lower() in (
        "error",
        "failed",
        "queued",
        "processing",
        "in_progress",
    ):
        detail = f"The response's status is {quoted(status)}, so it holds no transcript."
        raise source.fault("malformed_file", detail, "Upload the response of a job that has completed.")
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
    # Pieces that cover only some of the text would mislead whatever is scored by speaker.
    if _letters(joined(segments)) != _letters(transcript) and not any(piece.speaker for piece in segments):
        segments = []
    return document(source, " ".join(transcript.split()), segments)


def _reader(source: Source, response: Json) -> Callable[[Json], Reading] | None:
    results = response.get("results")
    if isinstance(results, dict):
        if "transcripts" in results:
            return _aws
        if "channels" in results:
            return _deepgram
        if any(
            isinstance(file, dict) and {"transcript", "inlineResult"} & file.keys()
            for file in results.values()
        ):
            return _google_batch
    if isinstance(results, list) and all(isinstance(result, dict) for result in results):
        is_billed = "totalBilledTime" in response or "metadata" in response
        if any("alternatives" in result for result in results) or (not results and is_billed):
            return _google
    for key, reader in _BY_KEY.items():
        if key in response:
            return reader
    if _is_timed(response.get("transcription"), "offsets"):
        return _whisper_cpp
    if _is_timed(response.get("transcripts"), "words"):
        return _elevenlabs_channels
    has_text = isinstance(response.get("text"), str)
    if has_text and {"audio_url", "acoustic_model", "audio_duration"} & response.keys():
        return _assemblyai
    if has_text and _is_timed(response.get("words"), "type"):
        return _elevenlabs
    if _is_timed(response.get("segments"), "start") or (
        has_text and {"segments", "words", "chunks"} & response.keys()
    ):
        return _whisper
    is_record = names_an_id(list(response)) is not None or header_strength(list(response), source) > 1
    return _whisper if has_text and not is_record else None


def _is_timed(items: Any, key: str) -> bool:
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict) and key in items[0]


def _letters(transcript: str) -> str:
    return "".join(filter(str.isalnum, transcript.casefold()))


def _piece(words: Any, speaker: Any, start: Any, end: Any, per_second: int = 1) -> Segment:
    def time(value: Any) -> float | None:
        if isinstance(value, dict):
            return seconds(value.get("seconds", 0)) + seconds(value.get("nanos", 0)) / 1e9
        return (
            None
            if value is None
            else seconds(value.removesuffix("s") if isinstance(value, str) else value) / per_second
        )

    return Segment(text(words), None if speaker is None else str(speaker), time(start), time(end))


def _stripped(pieces: list[Segment]) -> list[Segment]:
    return [piece._replace(text=piece.text.strip()) for piece in pieces if piece.text.strip()]


def _channels(readings: list[Reading]) -> Reading:
    """Channels that were transcribed apart become speakers, and their turns are put in time order."""
    if len(readings) == 1:
        return readings[0]
    pieces = []
    for number, (transcript, segments) in enumerate(readings):
        for piece in segments or _stripped([Segment(transcript)]):
            pieces.append(piece._replace(speaker=f"channel {number} {piece.speaker or ''}".rstrip()))
    ordered = in_time_order(pieces)
    return joined(ordered), ordered


def _whisper(response: Json) -> Reading:
    """OpenAI's API, Whisper, WhisperX and the transformers pipeline."""
    if segments := response.get("segments"):
        pieces = [
            _piece(item["text"], item.get("speaker"), item.get("start"), item.get("end")) for item in segments
        ]
    elif chunks := response.get("chunks"):
        pieces = [_piece(chunk["text"], chunk.get("speaker"), *chunk["timestamp"]) for chunk in chunks]
    else:
        pieces = turns(
            _piece(
                word.get("word", word.get("text")), word.get("speaker"), word.get("start"), word.get("end")
            )
            for word in response.get("words") or []
        )
    pieces = _stripped(pieces)
    return text(response.get("text", joined(pieces))), pieces


def _whisper_cpp(response: Json) -> Reading:
    pieces = [
        _piece(item["text"], item.get("speaker"), item["offsets"]["from"], item["offsets"]["to"], 1000)
        for item in response["transcription"]
    ]
    return "".join(piece.text for piece in pieces), _stripped(pieces)


def _aws(response: Json) -> Reading:
    results = response["results"]
    speakers = {
        item["start_time"]: item["speaker_label"]
        for segment in (results.get("speaker_labels") or {}).get("segments", [])
        for item in segment.get("items", [])
    }
    words: list[Segment] = []
    for item in results.get("items", []):
        content, start = item["alternatives"][0]["content"], item.get("start_time")
        if item["type"] != "punctuation":
            speaker = item.get("speaker_label") or speakers.get(start) or item.get("channel_label")
            words.append(_piece(content, speaker, start, item.get("end_time")))
        elif words:
            words[-1] = words[-1]._replace(text=words[-1].text + content)
    return " ".join(item["transcript"] for item in results["transcripts"]), turns(words)


def _deepgram(response: Json) -> Reading:
    def channel(best: Json) -> Reading:
        return text(best["transcript"]), turns(
            _piece(word.get("punctuated_word", word["word"]), word.get("speaker"), word["start"], word["end"])
            for word in best.get("words", [])
        )

    return _channels([channel(item["alternatives"][0]) for item in response["results"]["channels"]])


def _assemblyai(response: Json) -> Reading:
    def timed(items: list[Json]) -> list[Segment]:
        return [_piece(item["text"], item.get("speaker"), item["start"], item["end"], 1000) for item in items]

    return response["text"], timed(response.get("utterances") or []) or turns(
        timed(response.get("words") or [])
    )


def _google(response: Json) -> Reading:
    channels: dict[Any, list[Json]] = {}
    for result in response["results"]:
        if result.get("alternatives"):
            channels.setdefault(result.get("channelTag", 1), []).append(result["alternatives"][0])
    return _channels([_google_channel(results) for results in channels.values()])


def _google_channel(results: list[Json]) -> Reading:
    def timed(result: Json) -> list[Segment]:
        return [
            _piece(
                word["word"],
                word.get("speakerLabel") or word.get("speakerTag") or None,
                word.get("startOffset", word.get("startTime", 0 if "endOffset" in word else None)),
                word.get("endOffset", word.get("endTime")),
            )
            for word in result.get("words", [])
        ]

    words, last = [word for result in results[:-1] for word in timed(result)], timed(results[-1])
    # With speakers, version 1 ends with a result that repeats every word from the start.
    if (
        words
        and last
        and last[0].speaker
        and (last[0].text, last[0].start) == (words[0].text, words[0].start)
    ):
        repeats = not words[0].speaker or last[0].start is not None
        words = [] if repeats else words
        if repeats and _letters(results[-1].get("transcript", "")) == _letters(joined(last)):
            results = results[-1:]
    return " ".join(result.get("transcript", "") for result in results), turns(words + last)


def _google_batch(response: Json) -> Reading:
    (file,) = response["results"].values()
    return _google(file.get("inlineResult", file)["transcript"])


def _azure_phrases(combined: list[str], pieces: list[Segment]) -> Reading:
    pieces = in_time_order(_stripped(pieces))
    return joined(pieces) if len(combined) > 1 and pieces else " ".join(combined), pieces


def _azure_speaker(phrase: Json, channels: int) -> Any:
    return phrase.get("speaker", f"channel {phrase.get('channel')}" if channels > 1 else None)


def _azure_fast(response: Json) -> Reading:
    combined = [item["text"] for item in response["combinedPhrases"]]
    pieces = []
    for phrase in response.get("phrases", []):
        start = phrase.get("offsetMilliseconds", 0)
        end = start + phrase.get("durationMilliseconds", 0)
        pieces.append(_piece(phrase["text"], _azure_speaker(phrase, len(combined)), start, end, 1000))
    return _azure_phrases(combined, pieces)


def _azure_batch(response: Json) -> Reading:
    combined = [item["display"] for item in response["combinedRecognizedPhrases"]]
    pieces = []
    for phrase in response.get("recognizedPhrases", []):
        start = phrase.get("offsetInTicks", 0)
        end = start + phrase.get("durationInTicks", 0)
        for best in (phrase.get("nBest") or [])[:1]:
            pieces.append(_piece(best["display"], _azure_speaker(phrase, len(combined)), start, end, _TICKS))
    return _azure_phrases(combined, pieces)


def _azure_short(response: Json) -> Reading:
    best = response["NBest"][0]["Display"] if response.get("NBest") else ""
    return text(response.get("DisplayText", best)), []


def _rev(response: Json) -> Reading:
    monologues = [
        [
            _piece(item.get("value", ""), monologue.get("speaker"), item.get("ts"), item.get("end_ts"))
            for item in monologue["elements"]
        ]
        for monologue in response["monologues"]
    ]
    pieces = [turn for elements in monologues for turn in turns(elements, separator="")]
    return " ".join("".join(item.text for item in elements) for elements in monologues), pieces


def _elevenlabs(response: Json) -> Reading:
    words = [
        _piece(word["text"], word.get("speaker_id"), word.get("start"), word.get("end"))
        if word.get("type") != "spacing"
        else _piece(word["text"], word.get("speaker_id"), None, None)
        for word in response["words"]
    ]
    return text(response["text"]), turns(words, separator="")


def _elevenlabs_channels(response: Json) -> Reading:
    return _channels([_elevenlabs(channel) for channel in response["transcripts"]])


_BY_KEY: dict[str, Callable[[Json], Reading]] = {
    "monologues": _rev,
    "combinedPhrases": _azure_fast,
    "combinedRecognizedPhrases": _azure_batch,
    "RecognitionStatus": _azure_short,
}
