"""A large job is shared among threads, which changes nothing but its time."""

import multiprocessing
import random
import threading

import pytest

import werdict
from werdict.errors import InputError
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.provenance import Provenance
from werdict.scoring import score_corpus
from werdict.scoring.threads import share_out

WORDS = ["Um,", "it's", "it is", "21", "twenty one", "colour", "color", "[noise]", "café", *"abcdefgh"]


def texts(seed, count):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randrange(6))) + f" w{row % 700}" for row in range(count)]


def runners(items):
    for _ in items:
        threading.Event().wait(0.01)
        yield threading.get_ident()


@pytest.mark.parametrize("options", [{}, {"unit": "character"}, {"normalizer": "none", "keywords": ["a"]}])
def test_threads_change_no_view(monkeypatch, options):
    corpus = Corpus(Transcripts(texts(1, 1200)), Transcripts(texts(2, 1200)))
    cuts = [range(start, start + 100) for start in range(0, 1200, 100)]

    def views(threads, reporting):
        monkeypatch.setenv("WERDICT_CORES", threads)
        result = score_corpus(
            corpus, werdict.Options(**options), Provenance(""), cuts=cuts, reporting=reporting
        )
        return result.to_dict(), result.error_analysis(), [one.to_dict() for one in result.utterances[::37]]

    assert views("1", False) == views("3", False) == views("3", True)


def test_the_variable_sets_the_threads_and_none_outlives_the_call(monkeypatch):
    before = threading.active_count()
    monkeypatch.setenv("WERDICT_CORES", "1")
    assert set(share_out(runners, range(6))) == {threading.get_ident()}
    monkeypatch.setenv("WERDICT_CORES", "2")
    assert len(set(share_out(runners, range(20)))) == 2
    assert threading.active_count() == before
    monkeypatch.setenv("WERDICT_CORES", "none")
    with pytest.raises(InputError, match="not a number of cores"):
        share_out(runners, range(6))


def test_the_earliest_fault_is_raised_although_a_later_one_came_first(monkeypatch):
    monkeypatch.setenv("WERDICT_CORES", "2")
    later_has_failed = threading.Event()

    def work(items):
        for item in items:
            if item == 1:
                later_has_failed.wait(10)
            if item == 3:
                later_has_failed.set()
            if item in (1, 3):
                raise ValueError(item)
            yield item

    with pytest.raises(ValueError, match="1"):
        share_out(work, range(50))


def errors_of_a_large_job():
    return werdict.score(["a b c"] * 9000, ["a x c"] * 9000, normalizer="none").metrics.errors


def test_a_forked_child_scores_with_threads_too(monkeypatch):
    monkeypatch.setenv("WERDICT_CORES", "2")
    assert errors_of_a_large_job() == 9000
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(errors_of_a_large_job).get(60) == 9000
