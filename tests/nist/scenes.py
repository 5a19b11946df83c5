"""Texts with markup, and a slow scorer that tries every reading."""

from functools import cache
from itertools import product

from werdict.model.corpus import Corpus, Transcripts
from werdict.model.options import Options
from werdict.model.provenance import Provenance
from werdict.scoring import score_corpus


def score_marked(references, hypotheses, **options):
    sides = ([side] if isinstance(side, str) else side for side in (references, hypotheses))
    corpus = Corpus(*(Transcripts(texts, markup=True) for texts in sides))
    return score_corpus(corpus, Options(**{"normalizer": "standard", **options}), Provenance(""))


def steps(result):
    return [(step.op[0], step.reference, step.hypothesis) for step in result.utterances[0].alignment]


def random_tree(random, words, length, branching=0.3, depth=2):
    """A list of words, and of lists of choices, each of which is such a list."""
    return [
        [random_tree(random, words, 2, branching, depth - 1) for _ in range(random.randint(2, 3))]
        if depth and random.random() < branching
        else random.choice(words)
        for _ in range(random.randint(0, length))
    ]


def written(tree):
    return " ".join(
        item if isinstance(item, str) else f"{{ {' / '.join(written(choice) or '@' for choice in item)} }}"
        for item in tree
    )


def readings(tree):
    options = [
        [(item,)] if isinstance(item, str) else [reading for choice in item for reading in readings(choice)]
        for item in tree
    ]
    return {sum(parts, ()) for parts in product(*options)}


def _same(said, heard):
    said, heard = said.strip("()"), heard.strip("()")
    for fragment, word in ((said, heard), (heard, said)):
        if fragment.startswith("-"):
            return word.endswith(fragment[1:])
        if fragment.endswith("-"):
            return word.startswith(fragment[:-1])
    return said == heard


@cache
def best(said, heard):
    """The fewest errors of two readings, and then the most pairs that match, negated."""
    if not said and not heard:
        return 0, 0
    ways = []
    if said:
        errors, hits = best(said[1:], heard)
        ways.append((errors + (not said[0].startswith("(")), hits))
    if heard:
        errors, hits = best(said, heard[1:])
        ways.append((errors + (not heard[0].startswith("(")), hits))
    if said and heard:
        errors, hits = best(said[1:], heard[1:])
        ways.append((errors, hits - 1) if _same(said[0], heard[0]) else (errors + 1, hits))
    return min(ways)
