"""How fast a recognizer ran and what it costs, from a manifest's columns or a job's metadata."""

from collections.abc import Mapping, Sequence
from math import fsum, isfinite
from typing import Any

from werdict.model.corpus import Labels
from werdict.model.schemas.result import Speed


def read_amount(value: object) -> float | None:
    """Return a number that is not negative, given as one or as text, or else None."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    # The bound keeps sums finite.
    return number if 0 <= number < 1e100 else None


def measured_speed(labels: Labels) -> Speed | None:
    """Return the sums of the columns `duration` and `time`. RTFx is over the utterances that have both."""
    durations, times = (
        list(map(read_amount, labels.metadata.get(name, ()))) for name in ("duration", "time")
    )
    pairs = [(d, t) for d, t in zip(durations, times, strict=False) if d is not None and t is not None]
    rtfx = _quotient(fsum(d for d, _ in pairs), fsum(t for _, t in pairs))
    audio = _total(durations)
    if audio is None and rtfx is None:
        return None
    return {"audio_seconds": audio, "processing_seconds": _total(times), "rtfx": rtfx}


def rtfx_of(speed: Speed | None, metadata: Mapping[str, Any]) -> float | None:
    """Return a job's RTFx: the one that its metadata states, or gives by `time`, or else its columns'."""
    audio = read_amount(metadata.get("duration")) or (speed["audio_seconds"] if speed else None)
    return (
        read_amount(metadata.get("rtfx"))
        or _quotient(audio, read_amount(metadata.get("time")))
        or (speed["rtfx"] if speed else None)
    )


def pooled_rtfx(rates: Sequence[float | None], audio_seconds: Sequence[float | None]) -> float | None:
    """Return all audio over all time. Unless every length is known, the datasets count as equally long."""
    known, lengths = list(filter(None, rates)), list(filter(None, audio_seconds))
    if len(known) < len(rates):
        return None
    lengths = lengths if len(lengths) == len(known) else [1.0] * len(known)
    return _quotient(fsum(lengths), fsum(length / rate for length, rate in zip(lengths, known, strict=True)))


def _total(column: Sequence[float | None]) -> float | None:
    return fsum(filter(None, column)) if column and None not in column else None


def _quotient(audio: float | None, time: float | None) -> float | None:
    return audio / time if audio and time and isfinite(audio / time) else None
