"""A wrong answer fails verification on every path."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import werdict
from tests.nist.scenes import score_marked
from tests.nist.test_speakers import score_turns
from werdict.alignment import aligner as scorer
from werdict.alignment import plain as aligner
from werdict.alignment import verification
from werdict.alignment.nist import lattices
from werdict.errors import VerificationError
from werdict.kernels.lattice_alignment import REF
from werdict.metrics.cpwer import assignment as matching
from werdict.model.alignments import HIT, Alignments, Tokens

RULES = pytest.mark.parametrize("alignment", ["minimal", "sclite"])
DEARER = ("a b c d e", "x y z a b")


def fails(work, *arguments, **options):
    with pytest.raises(VerificationError):
        work(*arguments, **options).to_dict()


def tamper(monkeypatch, module, name, change):
    honest = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: change(honest(*arguments)))


def one_row(ids):
    return Tokens(np.array(ids, np.int32), np.array([0, len(ids)]))


def test_sclites_costs_accept_one_more_error_and_say_so():
    result = werdict.score(*DEARER, alignment="sclite").to_dict()
    assert (result["metrics"]["errors"], result["excess_errors"], result["verified"]) == (6, 1, True)
    assert "excess_errors" not in werdict.score(*DEARER).to_dict()


def test_the_tripled_distance_is_the_weighted_one():
    random = Random(5)
    for longest in [12] * 300 + [900] * 5:
        sides = [random.choices(range(3), k=random.randint(0, longest)) for _ in range(2)]
        alignments = aligner.align(["a", "b", "c"], *map(one_row, sides))
        least = verification.least_sclite_costs(alignments, verification.sclite_costs_of(alignments.counts))
        assert least.tolist() == [Levenshtein.distance(*sides, weights=(3, 3, 4))]


def test_ids_past_the_last_code_point_are_verified():
    sides, ops = (one_row([0x110000, 1]), one_row([0x110001, 1])), np.array([1, 0], np.uint8)
    right = Alignments([""] * 0x110002, *sides, ops, np.array([0, 2]), np.array([[1, 1, 0, 0]], np.int32))
    verification.verify(right, str)
    with pytest.raises(VerificationError):
        verification.verify(replace(right, counts=np.array([[2, 0, 0, 0]], np.int32)), str)


@pytest.mark.parametrize(("asked", "given"), [("sclite", "minimal"), ("minimal", "sclite")])
def test_the_other_rules_alignment_fails(monkeypatch, asked, given):
    monkeypatch.setitem(aligner.GAP_COSTS, asked, aligner.GAP_COSTS[given])
    fails(werdict.score, [DEARER[0]], [DEARER[1]], alignment=asked)


@RULES
@pytest.mark.parametrize("counts", [[3, 0, 0, 0], [2, 0, 1, 1], [1, 1, 0, 0]])
def test_wrong_counts_fail(monkeypatch, alignment, counts):
    def miscount(alignments):
        return replace(alignments, counts=np.array([counts], np.int32))

    tamper(monkeypatch, scorer, "align", miscount)
    tamper(monkeypatch, lattices, "as_alignments", miscount)
    fails(werdict.score, ["a b c"], ["a x c"], alignment=alignment)
    fails(score_marked, "a { b / d } c", "a x c", alignment=alignment)


@RULES
@pytest.mark.parametrize("sides", [("a { b / c } d", "a c d"), ("a c d", "a { b / c } d")])
def test_a_perfect_alignment_of_the_wrong_reading_fails(monkeypatch, alignment, sides):
    honest = lattices.walk

    def first_choice_only(problem, *rest):
        blinkered = (
            side._replace(second=np.where(side.second < 0, side.second, side.first)) for side in problem[:2]
        )
        return honest(lattices.Problem(*blinkered, problem.fragments), *rest)

    monkeypatch.setattr(lattices, "walk", first_choice_only)
    fails(score_marked, *sides, alignment=alignment)


def test_a_lattice_aligned_under_the_other_rule_fails(monkeypatch):
    honest, other = lattices.walk, {"minimal": "sclite", "sclite": "minimal"}
    monkeypatch.setattr(
        lattices, "walk", lambda problem, words, rule, name: honest(problem, words, other[rule], name)
    )
    for alignment in other:
        fails(score_marked, f"{DEARER[0]} {{ f / g }}", f"{DEARER[1]} g", alignment=alignment)


@RULES
def test_a_reading_that_mixes_two_choices_fails(monkeypatch, alignment):
    def jump(walks):
        # From the first word of one choice to the last of the other, which costs the same.
        walks.steps[REF, 1] = 4
        return walks

    tamper(monkeypatch, lattices, "walk", jump)
    fails(score_marked, "{ a b / c d }", "a x", alignment=alignment)


@RULES
@pytest.mark.parametrize(
    "change",
    [
        lambda right: replace(right, ops=right.ops[::-1]),
        lambda right: replace(right, reference=right.hypothesis),
        lambda right: replace(right, ops=np.full_like(right.ops, HIT)),
    ],
    ids=["misplaced", "other tokens", "uncounted"],
)
def test_right_counts_with_wrong_steps_fail(monkeypatch, alignment, change):
    tamper(monkeypatch, lattices, "as_alignments", change)
    fails(score_marked, "{ a / b } c-", "a x", alignment=alignment, fragments=True)


@RULES
def test_a_reference_that_is_not_chosen_is_verified_too(monkeypatch, alignment):
    def slander(alignments):
        alignments.counts[1] = 0, 2, 0, 0
        return alignments

    tamper(monkeypatch, scorer, "align", slander)
    fails(
        score_turns,
        [{"references": ["a x", "a b"], "hypothesis": "a b"}],
        alignment=alignment,
        extra_metrics=[],
    )


SWAPPED = [
    {"speaker": "Ann", "reference": "a b", "hypothesis": "c d"},
    {"speaker": "Bo", "reference": "c d", "hypothesis": "a b"},
]


def test_a_wrong_alignment_of_two_speakers_fails(monkeypatch):
    def slander(alignments):
        if len(alignments) > len(SWAPPED):
            alignments.counts[1] = 0, 2, 0, 0
        return alignments

    tamper(monkeypatch, scorer, "align", slander)
    fails(score_turns, SWAPPED)


@pytest.mark.parametrize("columns", [[0, 1], [1, 1]])
def test_a_worse_matching_fails(monkeypatch, columns):
    tamper(monkeypatch, matching, "best_columns", lambda _: np.array(columns))
    fails(score_turns, SWAPPED)


def test_a_matching_that_only_a_ring_of_three_betters_is_caught():
    costs = np.array([[1, 0, 9], [9, 1, 0], [0, 9, 1]])
    assert matching.can_be_bettered(costs, np.array([0, 1, 2]))
    assert not matching.can_be_bettered(costs, np.array([1, 2, 0]))
