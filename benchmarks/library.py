"""Small calls beside jiwer's, and the cost of written text's metrics: python -m benchmarks.library [PART]"""

import sys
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


def _spans(text: str) -> list[tuple[int, int, str]]:
    """Tag every seventh word, which is about as many as in Earnings-21."""
    spans, start = [], 0
    for place, word in enumerate(text.split(" ")):
        if word and place % 7 == 3:
            spans.append((start, start + len(word), f"CLASS{len(word)}"))
        start += len(word) + 1
    return spans


def metrics() -> None:
    print(f"\n{'Times a plain job':28}{'punctuation':>12}{'case':>12}{'entities':>12}")
    for title, pairs in {
        "11 calls": corpora.calls(),
        "10,000 turns": corpora.turns(10_000, "google"),
    }.items():
        asked = [{"extra_metrics": ["punctuation"]}, {"extra_metrics": ["case"]}]
        asked.append({"entities": list(map(_spans, pairs[0]))})
        for normalizer in ("spoken", "standard"):
            job = partial(werdict.score, *pairs, normalizer=normalizer)
            plain, *times = (
                best_time(lambda job=job, more=more: job(**more).to_dict(), 0.4) for more in [{}, *asked]
            )
            print(
                f"{title + ', ' + normalizer:28}" + "".join(f"{one / plain:12.2f}" for one in times),
                flush=True,
            )
    if (call := corpora.DATA / "long/nlp/4387332").is_dir():
        job = partial(werdict.score_files, call / "ref.nlp", call / "google.nlp")
        plain, tagged = (
            best_time(lambda tags=tags: job(entities=tags).to_dict(), 0.4)
            for tags in (None, call / "ref.wer_tag.json")
        )
        print(f"{'One call, from .nlp files':28}{tagged / plain:36.2f}")


if __name__ == "__main__":
    warm_up()
    for part in (batches, metrics):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
