"""What is known of a job's input as a whole, before it is cut into parts."""

import hashlib
from dataclasses import dataclass, field

from typing_extensions import TypedDict

from werdict.model.corpus import Transcripts


class Reading(TypedDict):
    """How the files of one role (`reference`, `hypothesis`, `pairs`, `speakers`) and format were read."""

    role: str
    # The first few names.
    files: list[str]
    format: str
    encoding: str | None
    utterances: int


@dataclass(frozen=True)
class Provenance:
    """Plain JSON values only: `Provenance(**dataclasses.asdict(value))` restores it."""

    fingerprint: str
    readings: list[Reading] = field(default_factory=list)
    ignored_hypotheses: int = 0
    warnings: list[str] = field(default_factory=list)


def fingerprint(reference: Transcripts) -> str:
    """Hash the set of (id, raw reference) pairs, whatever their order."""
    texts = reference.texts
    if reference.alternatives:
        texts = [
            "\0\1".join([text, *more]) if more else text
            for text, more in zip(texts, reference.alternatives, strict=True)
        ]
    ids = reference.ids_or_positions()
    order = sorted(range(len(ids)), key=ids.__getitem__)
    # The same braces score differently as alternations and as punctuation.
    digest = hashlib.sha256(b"markup" if reference.markup else b"plain")
    for start in range(0, len(order), 4096):
        rows = order[start : start + 4096]
        # Input never holds NUL, so it parts the values unambiguously.
        for column in (ids, texts):
            digest.update(("\0".join([column[row] for row in rows]) + "\0").encode())
    return digest.hexdigest()[:32]
