"""Small conversations, as lists of (speaker, start, end, words)."""

import json

from tests.formats.reading import from_disk
from tests.nist.sctk import score_files


def seglst(*recordings):
    keys = ("speaker", "start_time", "end_time", "words")
    return json.dumps(
        [
            {"session_id": f"r{number}", **dict(zip(keys, turn, strict=True))}
            for number, turns in enumerate(recordings)
            for turn in turns
        ]
    )


def score_talk(reference, hypothesis, **options):
    """The hypothesis may be plain text."""
    heard = {"r0.txt": hypothesis} if isinstance(hypothesis, str) else {"hyp.json": seglst(hypothesis)}
    return score_files({"ref.json": seglst(reference)}, heard, **options)


def score_shared(data, reference, hypothesis, **options):
    return score_files(
        *(from_disk(data / "conversations" / f"{name}.json") for name in (reference, hypothesis)), **options
    )


def random_turns(random, speakers, turns, words=("a", "bb", "ccc"), longest=4, seconds=12):
    """Times fall on a coarse grid, so that many touch. A speaker may overlap themselves."""
    return [
        (
            f"s{random.randrange(speakers)}",
            start := random.randrange(2 * seconds) / 2,
            start + random.randrange(10) / 2,
            " ".join(random.choices(words, k=random.randint(0, longest))),
        )
        for _ in range(turns)
    ]


def counts_of(result, metric):
    return [int(column.sum()) for column in result.ratio(metric)]
