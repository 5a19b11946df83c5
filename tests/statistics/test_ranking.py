import numpy as np
import pytest

from tests.statistics.builders import calls, librispeech, scored, with_errors
from werdict import InputError
from werdict.statistics import compare
from werdict.statistics.ranking import rank


def places(results):
    return [(standing["rank"], standing["tied_with_best"]) for standing in rank(iter(results))]


def test_librispeech(data):
    results = [librispeech(data, system) for system in ("rnnt", "dbrnnt100", "wfst100")]
    assert places(results) == [(3, False), (2, True), (1, True)]
    worst, second, _ = rank(results)
    assert second["p_value"] == pytest.approx(compare(results[2], results[1])["p_value"])
    assert worst["p_value"] == pytest.approx(2 * compare(results[2], results[0])["p_value"], rel=1e-9, abs=0)


def test_one_long_call(data):
    reference = calls(data, "ref")[4:5]
    results = [scored(reference, calls(data, vendor)[4:5]) for vendor in ("google", "amazon")]
    assert places(results) == [(2, False), (1, True)]


def test_rows_are_paired_by_id():
    ids = list("abcdef")
    best, other = [0, 20, 40, 60, 80, 5], [9, 30, 50, 71, 90, 15]
    assert places([with_errors(best, ids=ids), with_errors(other[::-1], ids=ids[::-1])]) == [
        (1, True),
        (2, False),
    ]


def test_edge_cases():
    assert places([]) == []
    assert places([with_errors([1, 2]), with_errors([2, 1]), with_errors([2, 2])]) == [(1, True)] * 2 + [
        (3, True)
    ]
    assert places([with_errors([1]), with_errors([50])]) == [(1, True), (2, True)]
    assert places([scored([""], ["a"])]) == [(None, False)]
    with pytest.raises(InputError):
        rank([with_errors([1, 2]), with_errors([1])])


def test_a_system_as_good_as_any_is_seldom_set_apart():
    random = np.random.default_rng(0)
    pool = [with_errors(random.binomial(100, random.gamma(9, 0.02, 11)).tolist()) for _ in range(120)]
    boards = [rank(pool[index] for index in random.choice(120, 12, replace=False)) for _ in range(100)]
    assert np.mean([not standing["tied_with_best"] for board in boards for standing in board]) < 0.05
