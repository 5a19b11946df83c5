"""The default normalizer's speed against its peers: python -m benchmarks.spoken

A process keeps the readings of the words and amounts that it has met, so each corpus is also timed without.
"""

import gc
import time
from collections.abc import Callable
from functools import partial

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer

import werdict
from benchmarks import corpora
from werdict.text.spoken.readers import reader_of


def _with_whisper(references: list[str], hypotheses: list[str]) -> None:
    normalize = EnglishTextNormalizer()
    jiwer.process_words(list(map(normalize, references)), list(map(normalize, hypotheses)))


def _best(
    work: Callable[[], object], runs: int, prepare: Callable[[], object] = gc.collect
) -> tuple[float, float]:
    """Return the least time by the clock, and the least CPU time."""
    walls, cpus = [], []
    for _ in range(runs):
        prepare()
        wall, cpu = time.perf_counter(), time.process_time()
        _kept = work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        del _kept
    return min(walls), min(cpus)


def race(title: str, pairs: corpora.Pairs, with_whisper: bool = False) -> None:
    score = partial(werdict.score, *pairs, verify=False)
    reader = reader_of(score().options)

    def forget() -> None:
        for cached in (reader.traits, reader.records, reader.amounts.neighbours.read):
            cached.cache_clear()

    peers = {"jiwer": jiwer.process_words} | (
        {"whisper-normalizer and jiwer": _with_whisper} if with_whisper else {}
    )
    theirs = {name: _best(partial(peer, *pairs), 2)[0] for name, peer in peers.items()}
    print(f"\n{title}")
    for state, (wall, cpu) in {"warm": _best(score, 10), "nothing cached": _best(score, 4, forget)}.items():
        ratios = ", ".join(f"{name} {taken / wall:.1f} times" for name, taken in theirs.items())
        print(f"{state}: {wall * 1e3:.2f} ms ({cpu * 1e3:.2f} ms of CPU); {ratios}", flush=True)


if __name__ == "__main__":
    race("100,000 short utterances", corpora.short_utterances(100_000))
    race("1,000 short utterances, which hardly repeat", corpora.short_utterances(1_000))
    race("32 short utterances", corpora.short_utterances(32))
    race("11 hour-long calls", corpora.calls(), with_whisper=True)
