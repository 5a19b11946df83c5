"""Seeded corpora whose right counts are known by construction."""

import random
from itertools import accumulate

_LETTERS = "etaoinshrdlcumwfgyp"


def utterances(count, seed=0):
    """Distinct records of about twenty words, and the number of errors in them.

    Every error puts in a word that no reference has, so no alignment can do with fewer.
    """
    chance = random.Random(seed)
    words = [
        "".join(chance.choices(_LETTERS, k=2 + rank.bit_length() // 2))
        for rank in range(min(20 * count, 20_000))
    ]
    weights = list(accumulate(1 / (rank + 1) for rank in range(len(words))))
    records, errors = [], 0
    for row in range(count):
        said = chance.choices(words, cum_weights=weights, k=chance.randint(5, 35))
        heard = list(said)
        # A few are very wrong, so that a page of the worst draws on every part.
        wrong = chance.randint(0, len(said)) if chance.random() < 0.01 else chance.choice([0, 0, 1, 1, 2])
        for place in chance.sample(range(len(said)), wrong):
            heard[place] = f"z{said[place]}"
            errors += 1
        records.append({"id": f"u{row:07}", "reference": " ".join(said), "hypothesis": " ".join(heard)})
    return records, errors


def as_files(records):
    """The two `id text` files of a multipart upload."""
    return {
        side: (f"{side}.txt", "".join(f"{record['id']} {record[side]}\n" for record in records).encode())
        for side in ("reference", "hypothesis")
    }
