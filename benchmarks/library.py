"""Small calls beside jiwer's: python -m benchmarks.library [SIZE]

With a size, it times only the first pass in batches of that size.
"""

import sys
from functools import partial

import jiwer

import werdict
from benchmarks import corpora
from benchmarks.timing import best_time, cpu_time
from werdict.scoring.pipeline import warm_up

_UTTERANCES = 3200


def _in_batches(call, pairs: corpora.Pairs, size: int) -> None:
    for start in range(0, _UTTERANCES, size):
        call(pairs[0][start : start + size], pairs[1][start : start + size])


def _accumulating(pairs: corpora.Pairs, size: int) -> None:
    total = werdict.Accumulator()
    _in_batches(total.update, pairs, size)
    total.compute()


def unseen(size: int) -> None:
    """Time one pass over text that this process has not met, since werdict remembers words."""
    pairs = corpora.noisy_utterances(_UTTERANCES)
    ours = partial(werdict.wer, language="en")
    for count in (1, 2):
        ours(["it's $5 for health care"] * count, ["it is five dollars for healthcare"] * count)
    seconds = [cpu_time(partial(_in_batches, call, pairs, size)) for call in (ours, jiwer.wer)]
    each = [f"{one * size / _UTTERANCES * 1e6:.0f}" for one in seconds]
    print(f"Unseen text in batches of {size}, with a language: {each[0]} microseconds; jiwer {each[1]}")


def batches() -> None:
    pairs = corpora.noisy_utterances(_UTTERANCES)
    calls = {
        "werdict.wer": werdict.wer,
        "werdict.wer, language": partial(werdict.wer, language="en"),
        "werdict.wer, standard": partial(werdict.wer, normalizer="standard"),
        "werdict.wer, none": partial(werdict.wer, normalizer="none"),
        "werdict.score": lambda *sides: werdict.score(*sides).metrics.wer,
        "werdict.score, language": lambda *sides: werdict.score(*sides, language="en").metrics.wer,
        "jiwer.wer": jiwer.wer,
    }
    ways = {name: partial(_in_batches, call) for name, call in calls.items()}
    print(f"{'Microseconds a batch of':28}{1:>8}{32:>8}")
    for name, way in (ways | {"Accumulator.update": _accumulating}).items():
        times = (best_time(partial(way, pairs, size), 0.5) * size / _UTTERANCES for size in (1, 32))
        print(f"{name:28}" + "".join(f"{seconds * 1e6:8.0f}" for seconds in times), flush=True)


if __name__ == "__main__":
    warm_up()
    if sys.argv[1:]:
        unseen(int(sys.argv[1]))
    else:
        batches()
