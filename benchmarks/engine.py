"""The engine beside its peers: python -m benchmarks.engine [SECTION ...]

We get the raw text and normalize it on the clock. The peers get it already normalized, so that all
error totals can be checked against each other.
"""

import ctypes
import gc
import random
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jiwer

import werdict
from benchmarks import corpora, peers
from benchmarks.timing import best_clock_and_cpu, best_time
from werdict.model.options import Options
from werdict.scoring.pipeline import warm_up
from werdict.text.normalizer import normalizer_for


def _status_megabytes(name: str) -> float:
    return int(re.findall(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def outcome_and_memory(work: Callable[[], int]) -> tuple[int, float]:
    """The result, and the peak memory above the idle process."""
    if sys.platform != "linux":
        return work(), float("nan")
    # Memory that an earlier run freed would otherwise be used again unseen.
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    idle = _status_megabytes("VmRSS")
    return work(), _status_megabytes("VmHWM") - idle


def normalized(texts: list[str]) -> list[str]:
    words = normalizer_for(Options(normalizer="standard")).words
    return [" ".join(words(text)) for text in texts]


def _timed(title: str, works: dict[str, Callable[[], int]]) -> dict[str, int]:
    """Print each one's times over those of the first, and return their errors."""
    print(f"\n{title}")
    print(f"{'':20}{'clock ms':>10}{'times':>7}{'CPU ms':>10}{'times':>7}{'peak MB':>9}{'errors':>10}")
    errors, ours = {}, None
    for name, work in works.items():
        started = time.perf_counter(), time.process_time()
        errors[name], memory = outcome_and_memory(work)
        clock, cpu = time.perf_counter() - started[0], time.process_time() - started[1]
        if clock < 2:
            clock, cpu = best_clock_and_cpu(work)
        ours = ours or (clock, cpu)
        times = f"{clock * 1e3:10.1f}{clock / ours[0]:7.2f}{cpu * 1e3:10.1f}{cpu / ours[1]:7.2f}"
        print(f"{name:20}{times}{memory:9.0f}{errors[name]:10}", flush=True)
    return errors


def race(title: str, raw: corpora.Pairs, unit: str) -> None:
    plain = normalized(raw[0]), normalized(raw[1])
    lengths = [len(text.split() if unit == "word" else text) for text in plain[0]]
    works = {
        name: partial(scorer, *(raw if name.startswith("werdict") else plain))
        for name, scorer in peers.scorers(unit, sum(lengths), max(lengths) ** 2).items()
    }
    errors = _timed(f"{title}, by {unit}", works)
    for name, count in errors.items():
        # fastwer gives only a rate, rounded to six decimals.
        if abs(count - errors["werdict"]) > (sum(lengths) * 1e-6 if name == "fastwer" else 0):
            sys.exit(f"{name} counts {count} errors, and werdict {errors['werdict']}.")


def _score(references: list[str], hypotheses: list[str], unit: str = "word") -> int:
    return werdict.score(
        references, hypotheses, unit=unit, verify=False, normalizer="standard"
    ).metrics.errors


def short() -> None:
    pairs = corpora.noisy_utterances(100_000)
    for unit in ("word", "character"):
        race("100,000 short utterances with 8% errors", pairs, unit)


def recognized() -> None:
    race("100,000 short utterances from a recognizer", corpora.short_utterances(100_000), "character")


def calls() -> None:
    for unit in ("word", "character"):
        race("11 hour-long calls", corpora.calls(), unit)


def long() -> None:
    reference, hypothesis = corpora.one_long_pair(120_000)
    race("One pair of 120,000 words", ([reference], [hypothesis]), "word")


def pipelines() -> None:
    inputs = {
        "10,000 short utterances": corpora.noisy_utterances(10_000),
        "11 calls": corpora.calls(),
    }
    for title, pairs in inputs.items():
        works = {name: partial(scorer, *pairs) for name, scorer in peers.pipelines().items()}
        _timed(f"{title}, from raw text with default options", works)


def scripts() -> None:
    def cost(pairs: corpora.Pairs) -> float:
        return best_time(partial(_score, *pairs)) / len("".join(pairs[0] + pairs[1]).encode()) * 1e9

    plain = cost(corpora.short_utterances(25_000))
    print(f"\n25,000 utterances, nanoseconds a byte\n{'plain ASCII':20}{plain:10.2f}")
    for language in ("en", "de", "es", "ru", "ko", "zh", "ja", "th") if corpora.DATA.is_dir() else ():
        nanoseconds = cost(corpora.multilingual(language, 25_000))
        print(f"{language:20}{nanoseconds:10.2f}{nanoseconds / plain:11.1f}x", flush=True)


def cliffs() -> None:
    for size in (10_000, 120_000, *[480_000] * ("limit" in sys.argv)):
        reference, hypothesis = normalized(list(corpora.one_long_pair(size)))
        words, rng = reference.split(), random.Random(3)
        ordinary = best_time(partial(jiwer.process_words, reference, hypothesis))
        print(f"\n{size:,} words; jiwer takes {ordinary * 1e3:.0f} ms on an ordinary pair")
        print(f"{'':20}{'ms':>10}{'times that':>12}{'peak MB':>9}")
        for name, pair in {
            "ordinary": (reference, hypothesis),
            "looping": (reference, "thank you " * (size // 2)),
            "different texts": (reference, " ".join(reversed(hypothesis.split()))),
            "no word in common": (reference, " ".join(f"{word}x" for word in words[: size * 9 // 10])),
            "one repeated word": ("yes " + "no " * size + "yes", "no " * (size * 3 // 4)),
            "50% errors": (reference, " ".join(corpora.misheard(words, 0.5, rng))),
        }.items():
            work = partial(_score, [pair[0]], [pair[1]])
            memory, seconds = outcome_and_memory(work)[1], best_time(work, 0.5)
            print(f"{name:20}{seconds * 1e3:10.1f}{seconds / ordinary:12.2f}{memory:9.0f}", flush=True)


def scaling() -> None:
    small, large = (
        best_time(partial(_score, *corpora.short_utterances(count)), 3) for count in (10**5, 10**6)
    )
    print(f"\n100,000 utterances {small * 1e3:.0f} ms; a million {large * 1e3:.0f} ms: {large / small:.1f}x")


if __name__ == "__main__":
    print(f"Input: {corpora.SOURCE}")
    warm_up()
    for section in (short, recognized, calls, long, pipelines, scripts, cliffs, scaling):
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
