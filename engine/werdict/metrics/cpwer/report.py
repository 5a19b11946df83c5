"""cpWER and its matchings, from a job's totals."""

from collections.abc import Iterator, Sequence
from typing import Any

from werdict.model.counts import ratio
from werdict.model.tally import Tally

# In the order of every list of counts in the tally. Tallies are stored: never reorder.
COUNTS = ("hits", "substitutions", "deletions", "insertions")
MAX_LISTED = 1_000


def most_errors(recordings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the recordings that a result lists, those with the most errors, in their own order."""
    worst = sorted(range(len(recordings)), key=lambda place: -sum(recordings[place]["counts"][1:]))
    return [recordings[place] for place in sorted(worst[:MAX_LISTED])]


def _figures(counts: Sequence[int]) -> dict[str, Any]:
    errors, length = sum(counts[1:]), sum(counts[:3])
    named = dict(zip(COUNTS, counts, strict=True))
    return {"cpwer": ratio(errors, length), "errors": errors, "reference_length": length, **named}


def _causes(figures: dict[str, Any], tally: Tally) -> dict[str, Any]:
    """Add how much of the rate is there even without speakers. Release 0.1 did not keep that."""
    if "word_errors" not in tally:
        return figures
    words, length = tally["word_errors"], figures["reference_length"]
    return figures | {
        "from_words": ratio(words, length),
        "from_speakers": ratio(figures["errors"] - words, length),
    }


def pooled(tally: Tally) -> dict[str, Any]:
    return _causes(_figures([tally[name] for name in COUNTS]), tally)


def speaker_report(tally: Tally) -> dict[str, Any]:
    recordings = [
        {
            "recording": recording["recording"],
            **_causes(_figures(recording["counts"]), recording),
            "matching": [
                {
                    "reference": match["reference"],
                    "hypothesis": match["hypothesis"],
                    **_figures(match["counts"]),
                }
                for match in recording["matching"]
            ],
        }
        for recording in most_errors(tally["recordings"])
    ]
    return pooled(tally) | {"recordings": recordings}


def listing_warnings(total: int) -> Iterator[str]:
    if total > MAX_LISTED:
        yield f"cpwer counts all {total:,} recordings, but lists only the {MAX_LISTED:,} with most errors."
