"""The default normalizer's speed against its peers: python -m benchmarks.spoken"""

import time
from functools import partial

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer

import werdict
from benchmarks import corpora
from benchmarks.timing import best_time
from werdict.text.spoken.readers import reader_of


def _with_whisper(references: list[str], hypotheses: list[str]) -> None:
    normalize = EnglishTextNormalizer()
    jiwer.process_words(list(map(normalize, references)), list(map(normalize, hypotheses)))


def race(title: str, pairs: corpora.Pairs, with_whisper: bool) -> None:
    score = partial(werdict.score, *pairs, verify=False)
    reader = reader_of(score().options)
    reader.traits.cache_clear()
    reader.records.cache_clear()
    start = time.process_time()
    score()
    unseen, ours = time.process_time() - start, best_time(score)
    print(f"\n{title}\nwerdict {ours * 1e3:.0f} ms; with no word or amount cached, {unseen * 1e3:.0f} ms")
    peers = {
        "jiwer": jiwer.process_words,
        **({"whisper-normalizer and jiwer": _with_whisper} if with_whisper else {}),
    }
    for name, peer in peers.items():
        print(f"{name} takes {best_time(partial(peer, *pairs)) / ours:.1f} times as long", flush=True)


if __name__ == "__main__":
    race("100,000 short utterances", corpora.short_utterances(100_000), with_whisper=False)
    race("11 hour-long calls", corpora.calls(), with_whisper=True)
