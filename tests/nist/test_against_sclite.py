"""Seeded random files, scored by us and by the sclite program."""

from random import Random

import pytest

from tests.nist.scenes import random_tree, written
from tests.nist.sctk import counts_by_id, options_for, sclite_counts, score_files, trn

PLAIN = ["a", "b", "c", "A"]
OPTIONAL = [*PLAIN, "(a)", "(b)", "(d)"]
BROKEN = [
    "ab",
    "abc",
    "bc",
    "c",
    "a-",
    "ab-",
    "-c",
    "-bc",
    "-b-",
    "-",
    "(ab-)",
    "(-bc)",
    "(ab)",
    "@",
    "c;tag",
]
SPELLED = ["a", "b", "ab", "ba", "a-b", "(ab)", "b-", "中a", "文"]


def agree(folder, references, hypotheses, arguments):
    files = {"ref.trn": trn(references), "hyp.trn": trn(hypotheses)}
    theirs = sclite_counts(folder, files, arguments)
    ours = counts_by_id(
        score_files(*({name: text} for name, text in files.items()), **options_for(arguments))
    )
    assert len(theirs) == len(references)
    differing = [
        (references[row], hypotheses[row], ours[name], theirs[name])
        for row, name in enumerate(ours)
        if ours[name] != theirs[name]
    ]
    assert not differing, (len(differing), sorted(differing, key=lambda case: len(case[0] + case[1]))[:4])


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        (PLAIN, ""),
        (PLAIN, "-s"),
        (OPTIONAL, ""),
        (OPTIONAL, "-D"),
        (BROKEN, "-F"),
        (BROKEN, "-F -D"),
    ],
)
@pytest.mark.parametrize("branching", [(0, 0), (0.3, 0), (0.3, 0.3)], ids=["plain", "reference", "both"])
def test_short_utterances(tmp_path, words, arguments, branching):
    random = Random(f"{words}{arguments}{branching}")
    sides = ([written(random_tree(random, words, 10, share)) for _ in range(1000)] for share in branching)
    agree(tmp_path, *sides, arguments)


# sclite never ends on alternations under both -D and -c, and orders nested choices in a way that we do not.
@pytest.mark.parametrize(
    ("arguments", "branching"),
    [("-c", 0.4), ("-c DH", 0.4), ("-F -c NOASCII", 0.4), ("-D -c DH", 0), ("-D -F -c NOASCII", 0)],
)
def test_characters(tmp_path, arguments, branching):
    random = Random(arguments)
    sides = (
        [written(random_tree(random, SPELLED, 5, branching, depth=1)) for _ in range(2000)] for _ in range(2)
    )
    agree(tmp_path, *sides, arguments)


def test_long_utterances_where_rounding_settles_ties(tmp_path):
    random = Random(8)
    references, hypotheses = [], []
    for _ in range(6):
        tree = [item for _ in range(150) for item in random_tree(random, OPTIONAL, 10, 0.1)]
        references.append(written(tree))
        changed = [[item] if random.random() < 0.7 else random_tree(random, PLAIN, 2, 0.1) for item in tree]
        hypotheses.append(written([item for items in changed for item in items]))
    agree(tmp_path, references, hypotheses, "-D")
