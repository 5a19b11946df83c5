"""Small calls beside jiwer's: python -m benchmarks.library"""

from functools import partial

import jiwer

import werdict
from benchmarks import corpora
from benchmarks.timing import best_time
from werdict.scoring.pipeline import warm_up

_UTTERANCES = 3200


def _in_batches(call, pairs: corpora.Pairs, size: int) -> None:
    for start in range(0, _UTTERANCES, size):
        call(pairs[0][start : start + size], pairs[1][start : start + size])


def _accumulating(pairs: corpora.Pairs, size: int) -> None:
    total = werdict.Accumulator()
    _in_batches(total.update, pairs, size)
    total.compute()


def batches() -> None:
    pairs = corpora.noisy_utterances(_UTTERANCES)
    calls = {
        "werdict.wer": werdict.wer,
        "the same, language given": partial(werdict.wer, language="en"),
        "the same, standard": partial(werdict.wer, normalizer="standard"),
        "the same, normalizer none": partial(werdict.wer, normalizer="none"),
        "werdict.score": lambda *sides: werdict.score(*sides).metrics.wer,
        "jiwer.wer": jiwer.wer,
    }
    ways = {name: partial(_in_batches, call) for name, call in calls.items()}
    print(f"{'Microseconds a batch of':28}{1:>8}{32:>8}")
    for name, way in (ways | {"Accumulator.update": _accumulating}).items():
        times = (best_time(partial(way, pairs, size), 0.5) * size / _UTTERANCES for size in (1, 32))
        print(f"{name:28}" + "".join(f"{seconds * 1e6:8.0f}" for seconds in times), flush=True)


if __name__ == "__main__":
    warm_up()
    batches()
