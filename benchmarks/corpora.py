"""Inputs for the benchmarks: the public corpora where they are present, and seeded stand-ins otherwise."""

import json
import random
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from tests.prerequisites import DATA

Pairs = tuple[list[str], list[str]]
SOURCE = "the public corpora" if DATA.is_dir() else "seeded synthetic text"


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    rng = random.Random(0)
    words = [
        "".join(rng.choices("etaoinshrdlucmfwypvbg", k=2 + rank.bit_length() // 2)) for rank in range(9000)
    ]
    return words, list(accumulate(1 / (rank + 2) for rank in range(len(words))))


def _speech(rng: random.Random, length: int) -> list[str]:
    words, weights = _vocabulary()
    return rng.choices(words, cum_weights=weights, k=length)


def misheard(words: list[str], error_rate: float, rng: random.Random) -> list[str]:
    heard = []
    for word in words:
        error = rng.choice("SSDI") if rng.random() < error_rate else ""
        heard += {"": [word], "S": [rng.choice(words)], "D": [], "I": [word, rng.choice(words)]}[error]
    return heard


def _synthetic(count: int, shortest: int, longest: int, error_rate: float) -> Pairs:
    rng = random.Random(1)
    said = [_speech(rng, rng.randint(shortest, longest)) for _ in range(count)]
    return [" ".join(words) for words in said], [" ".join(misheard(words, error_rate, rng)) for words in said]


def _halves(
    references: list[str], hypotheses: list[str], by_word: bool
) -> Iterator[tuple[str, str, str, str]]:
    """Each pair cut in two at the middle of its longest stretch without errors."""
    for pair in zip(references, hypotheses, strict=True):
        said, heard = (text.split() if by_word else text for text in pair)
        match = max(Levenshtein.editops(said, heard).as_matching_blocks(), key=lambda block: block.size)
        left, right, join = match.a + match.size // 2, match.b + match.size // 2, " ".join if by_word else str
        yield join(said[:left]), join(heard[:right]), join(said[left:]), join(heard[right:])


def spliced(pairs: Pairs, count: int, by_word: bool = True) -> Pairs:
    """Pairs with distinct references, each the start of one real pair and the end of another."""
    rng, halves, gap = random.Random(2), list(_halves(*pairs, by_word)), " " * by_word
    made: dict[str, str] = {}
    while len(made) < count:
        start, end = rng.choice(halves), rng.choice(halves)
        # Some peers refuse an empty reference.
        if reference := (start[0] + gap + end[2]).strip():
            made[reference] = (start[1] + gap + end[3]).strip()
    return list(made), list(made.values())


def noisy_utterances(count: int) -> Pairs:
    """The references of `short_utterances`, with seeded errors in 8% of their words."""
    rng, references = random.Random(1), short_utterances(count)[0]
    return references, [" ".join(misheard(text.split(), 0.08, rng)) for text in references]


def short_utterances(count: int, system: str = "rnnt") -> Pairs:
    """Lower-case read speech, about twenty words an utterance."""
    if not DATA.is_dir():
        return spliced(_synthetic(2620, 3, 37, 0.04), count)
    references, hypotheses = (
        [line.partition(" ")[2] for line in (DATA / "short" / f"{name}.txt").read_text().splitlines()]
        for name in ("ref", system)
    )
    return spliced((references, hypotheses), count)


def calls(vendor: str = "google") -> Pairs:
    """Eleven calls of about an hour, cased and punctuated."""
    if not DATA.is_dir():
        return _synthetic(11, 4000, 14000, {"amazon": 0.18, "microsoft": 0.17}.get(vendor, 0.19))
    references, hypotheses = (
        [path.read_text() for path in sorted((DATA / "long" / name).iterdir())] for name in ("ref", vendor)
    )
    return references, hypotheses


@cache
def _phrases(vendor: str) -> list[tuple[str, str]]:
    """The calls cut every few words, at the same places in the references whatever the vendor."""
    rng, phrases = random.Random(4), []
    for pair in zip(*calls(vendor), strict=True):
        said, heard = (text.split() for text in pair)
        plain = ([word.lower().strip(".,?!") for word in words] for words in (said, heard))
        facing = [
            min(block.dest_start + step, block.dest_end)
            for block in Levenshtein.opcodes(*plain)
            for step in range(block.src_end - block.src_start)
        ]
        cuts = [place for place in accumulate(rng.randint(3, 17) for _ in said) if place < len(said)]
        phrases += [
            (" ".join(said[start:end]), " ".join(heard[facing[start] : facing[end]]))
            for start, end in pairwise(cuts)
        ]
    return phrases


def turns(count: int, vendor: str) -> Pairs:
    """Cased and punctuated speech, about twenty words an utterance: each is two phrases of the calls."""
    rng, phrases = random.Random(6), _phrases(vendor)
    chosen = [rng.sample(phrases, 2) for _ in range(count)]
    references, hypotheses = ([f"{one[side]} {other[side]}" for one, other in chosen] for side in (0, 1))
    return references, hypotheses


def one_long_pair(words: int) -> tuple[str, str]:
    """Calls end to end. Past the first round they come from the other vendors, with words reversed."""
    said, heard = [], []
    for round_number, vendor in enumerate(["google", "amazon", "microsoft"] * 3):
        for reference, hypothesis in zip(*calls(vendor), strict=True):
            step = -1 if round_number % 2 else 1
            share = min(1.0, (words - len(said)) / len(reference.split()))
            for whole, text in ((said, reference), (heard, hypothesis)):
                tokens = text.split()[::step]
                whole += tokens[: round(len(tokens) * share)]
    return " ".join(said), " ".join(heard)


def multilingual(language: str, count: int, system: str = "whisper") -> Pairs:
    rows = [json.loads(line) for line in (DATA / "multilingual" / f"{language}.{system}.jsonl").open()]
    pairs = [row["reference"] for row in rows], [row["hypothesis"] for row in rows]
    return spliced(pairs, count, by_word=language not in ("zh", "ja", "th"))
