import itertools
import random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from tests.engine.oracle import letters, oracle_alignment
from werdict.alignment.plain import GAP_COSTS
from werdict.kernels.alignment import MEMORY_BUDGET, align_batch
from werdict.kernels.distance import STRIP
from werdict.model.alignments import Tokens

RULES = ["minimal", "sclite"]


def as_tokens(rows):
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    return Tokens(np.fromiter(itertools.chain.from_iterable(rows), np.int32), offsets)


def aligned(pairs, rule="minimal", budget=MEMORY_BUDGET):
    reference, hypothesis = (as_tokens(side) for side in zip(*pairs, strict=True))
    size = int(max(reference.ids.max(initial=0), hypothesis.ids.max(initial=0))) + 1
    ops, offsets, counts = align_batch(*reference, *hypothesis, size, GAP_COSTS[rule], budget)
    rows = [letters(ops[start:end].tolist()) for start, end in itertools.pairwise(offsets)]
    assert counts.tolist() == [[row.count(letter) for letter in "CSDI"] for row in rows]
    return rows


def noisy_pair(rng, length, alphabet, error_rate, longest_run=1):
    reference = [rng.randrange(alphabet) for _ in range(length)]
    hypothesis, position = [], 0
    while position < length:
        op = rng.choice("SDI") if rng.random() < error_rate else "C"
        run = rng.randint(1, longest_run) if op in "DI" and rng.random() < 0.05 else 1
        if op == "C":
            hypothesis.append(reference[position])
        elif op != "D":
            hypothesis += [rng.randrange(alphabet) for _ in range(run)]
        position += 0 if op == "I" else run
    return reference, hypothesis


@pytest.mark.parametrize("rule", RULES)
def test_every_pair_of_short_binary_strings_matches_the_oracle(rule):
    strings = [string for size in range(7) for string in itertools.product(range(2), repeat=size)]
    pairs = list(itertools.product(strings, repeat=2))
    assert aligned(pairs, rule) == [oracle_alignment(*pair, rule) for pair in pairs]


@pytest.mark.parametrize("rule", RULES)
def test_random_pairs_match_the_oracle_under_any_memory_budget(rule):
    rng = random.Random(1)
    pairs = [
        noisy_pair(rng, rng.randrange(130), rng.choice([2, 3, 9]), rng.choice([0.05, 0.3, 1]), 12)
        for _ in range(600)
    ]
    expected = [oracle_alignment(*pair, rule) for pair in pairs]
    assert aligned(pairs, rule) == expected
    for budget in (1, 40, 300):
        assert aligned(pairs, rule, budget) == expected
        assert [aligned([pair], rule, budget)[0] for pair in pairs[:200]] == expected[:200]


@pytest.mark.parametrize(
    "length", [63, 64, 65, STRIP - 1, STRIP, STRIP + 1, 2 * STRIP, 4 * STRIP, 4 * STRIP + 1]
)
def test_lengths_at_which_paths_switch_match_the_oracle(length):
    rng = random.Random(length)
    for alphabet, error_rate, rule in [(2, 0.4, "minimal"), (30, 0.1, "minimal"), (5, 0.6, "sclite")]:
        reference, hypothesis = noisy_pair(rng, length - 2, alphabet, error_rate, 40)
        # Ends that differ, so that nothing is trimmed.
        pair = [50, *reference, 51], [52, *hypothesis, 53]
        expected = [oracle_alignment(*pair, rule)]
        assert aligned([pair], rule) == aligned([pair], rule, budget=200) == expected


def numpy_oracle(reference, hypothesis):
    """The same rule a row at a time, for pairs too long for the plain oracle."""
    gap, heard = len(reference) + len(hypothesis) + 1, np.array(hypothesis)
    gaps = gap * np.arange(len(heard) + 1)
    above, moves = gaps, []
    for said in reference:
        diagonal = above[:-1] + (heard != said) * (gap + 1)
        row = np.concatenate([[above[0] + gap], np.minimum(diagonal, above[1:] + gap)])
        row = np.minimum.accumulate(row - gaps) + gaps
        moves.append(np.select([row[1:] == diagonal, row[1:] == row[:-1] + gap], [0, 3], 2).astype(np.uint8))
        above = row
    row, column, ops = len(reference), len(heard), []
    while row and column:
        move = moves[row - 1][column - 1]
        ops.append(move or int(reference[row - 1] != hypothesis[column - 1]))
        row, column = row - (move != 3), column - (move != 2)
    return "D" * row + "I" * column + letters(reversed(ops))


def long_pairs():
    rng = random.Random(7)
    speech = [rng.randrange(300) for _ in range(3000)]
    yield speech, [0, 1] * 1400
    yield speech[:1500], speech[:700] + [0, 1] * 1200 + speech[900:1400]
    yield speech, speech[5:600] + speech[2100:-5]
    yield speech, [rng.randrange(300) for _ in range(2800)]
    yield speech, [300 + rng.randrange(300) for _ in range(2500)]
    yield speech, speech[1500:] + speech[:1500]
    yield [1, *[0] * 2500, 1], [0] * 1900
    yield speech, [7]
    for _ in range(24):
        alphabet, error_rate = rng.choice([2, 4, 27, 2000]), rng.choice([0.01, 0.1, 0.3, 0.5])
        yield noisy_pair(rng, rng.randrange(1000, 3000), alphabet, error_rate, rng.choice([1, 60]))


def test_long_pairs_of_every_shape_match_the_oracle():
    pairs = [pair[::direction] for pair in long_pairs() for direction in (1, -1)]
    expected = [numpy_oracle(*pair) for pair in pairs]
    assert aligned(pairs) == expected
    assert [aligned([pair], budget=3000)[0] for pair in pairs] == expected


def test_a_pair_whose_costs_pass_32_bits_is_minimal():
    reference, hypothesis = noisy_pair(random.Random(3), 70_000, 5000, 0.6, 5)
    (ops,) = aligned([(reference, hypothesis)])
    assert len(ops) - ops.count("C") == Levenshtein.distance(reference, hypothesis)
    said, heard = iter(reference), iter(hypothesis)
    for op in ops:
        assert ((op != "I" and next(said) + 1) == (op != "D" and next(heard) + 1)) == (op == "C")


@pytest.mark.parametrize("rule", ["minimal", "sclite"])
def test_pairs_at_the_edge_of_the_narrow_band_match_the_oracle(rule):
    rng, pairs = random.Random(8), []
    for _ in range(150):
        # The shared stretch lies as far off the diagonal as the band reaches, or a little further.
        shared = rng.choices(range(rng.choice([3, 30])), k=rng.randint(5, 45))
        before, after = rng.choice(
            [(15, 15), (15, 16), (16, 16), (17, 15), (30, 1), (31, 0), (32, 0), (24, 6)]
        )
        pair = [40] * before + shared + [42], [43, *shared] + [41] * (after + rng.randrange(2))
        pairs += [pair, pair[::-1]]
    assert aligned(pairs, rule) == [oracle_alignment(*pair, rule) for pair in pairs]
