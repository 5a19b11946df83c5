"""A result says when it looks misread, and does not when the recognizer is just bad."""

import random

import pytest

import werdict
from werdict.formats import Upload, read_corpus
from werdict.statistics.gate import gate

CHANCE = random.Random(3)
WORDS = ["".join(CHANCE.choices("abcdefghiklmnop", k=5)) for _ in range(400)]
TEXTS = [" ".join(CHANCE.choices(WORDS, k=CHANCE.randrange(5, 15))) for _ in range(300)]
WHOLE = " ".join(TEXTS)


def noisy(texts, rate):
    chance = random.Random(4)
    return [
        " ".join(chance.choice(WORDS) if chance.random() < rate else word for word in text.split())
        for text in texts
    ]


def twice(texts):
    return [f"{text} {text}" for text in texts]


FAULTS = {
    "each twice": (TEXTS, twice(noisy(TEXTS, 0.1)), "2.0 times as long"),
    "one document twice": (WHOLE, " ".join(twice(TEXTS)), "2.0 times as long"),
    "the reference twice": (twice(TEXTS), noisy(TEXTS, 0.1), "twice or more"),
    "a line lost near the end": (TEXTS, noisy([*TEXTS[:270], *TEXTS[271:], ""], 0.2), "'271' fits '272'"),
    "shuffled": (TEXTS, random.Random(5).sample(TEXTS, len(TEXTS)), "other utterances"),
    "two files swapped": (TEXTS[:4], [TEXTS[1], TEXTS[0], *TEXTS[2:4]], "'1' fits '2'"),
}
RECOGNIZERS = {
    "poor": (TEXTS, noisy(TEXTS, 0.7)),
    "useless": (TEXTS, noisy(TEXTS, 1)),
    "stuck in a loop": (WHOLE, WHOLE + " thank you" * 2000),
    "long in places": (TEXTS, twice(TEXTS[:100]) + TEXTS[100:]),
    "stops half way": (TEXTS, [text[: len(text) // 2] for text in TEXTS]),
    "mixes up commands": (
        ["light on", "light off", "door open"] * 50,
        ["door open", "light off", "door open"] * 50,
    ),
}


@pytest.mark.parametrize("unit", ["word", "character"])
@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_of_reading_is_the_first_warning(name, unit):
    references, hypotheses, sign = FAULTS[name]
    result = werdict.score(references, hypotheses, unit=unit, normalizer="standard").to_dict()
    assert sign in result["warnings"][0]
    assert result["suspicions"] == result["warnings"][:1]


@pytest.mark.parametrize("unit", ["word", "character"])
@pytest.mark.parametrize("name", RECOGNIZERS)
def test_a_fault_of_recognition_is_not_suspected(name, unit):
    assert werdict.score(*RECOGNIZERS[name], unit=unit, normalizer="standard").suspicions == []


def test_real_systems_are_not_suspected(data):
    for path in (data / "multilingual").glob("*.jsonl"):
        corpus, _ = read_corpus(pairs=[Upload(path.name, path.read_bytes())])
        result = werdict.score(corpus.reference.texts, corpus.hypothesis.texts, normalizer="standard")
        assert result.suspicions == [], path.name


def test_a_suspicion_fails_a_gate_that_the_rate_would_pass():
    result = werdict.score(*FAULTS["a line lost near the end"][:2], normalizer="standard")
    judgement = gate(result, max_error_rate=0.9)
    assert (judgement["passed"], [check["rule"] for check in judgement["checks"]]) == (False, ["plausible"])
