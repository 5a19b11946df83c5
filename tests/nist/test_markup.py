"""Alternations, optional words and fragments under our own alignment and normalizers."""

from itertools import product
from random import Random

import pytest

import werdict
from tests.nist.scenes import best, random_tree, readings, score_marked, steps, written
from werdict.alignment.nist import glm, lattices
from werdict.alignment.nist import verification as checking
from werdict.errors import InputError, LimitError
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.limits import DEFAULT_LIMITS, Limits
from werdict.model.options import Options
from werdict.scoring.pipeline import compile_kernels, score_part
from werdict.scoring.validation import validate

BOTH = {"optional_words": True, "fragments": True}


def trees(seed, words, count=300):
    random = Random(seed)
    return [[random_tree(random, words, 5) for _ in range(count)] for _ in range(2)]


def fewest(reference, hypothesis):
    return min(best(*pair) for pair in product(readings(reference), readings(hypothesis)))


@pytest.mark.parametrize("normalizer", ["standard", "none"])
def test_the_fewest_errors_and_then_the_most_hits_of_any_reading(normalizer):
    references, hypotheses = trees(1, ["ab", "b", "c", "(b)", "(c)", "a-", "-b", "(a-)"])
    result = score_marked(
        [*map(written, references)], [*map(written, hypotheses)], normalizer=normalizer, **BOTH
    )
    for utterance, reference, hypothesis in zip(result.utterances, references, hypotheses, strict=True):
        paired = [
            step for step in utterance.alignment if step.op == "hit" and step.reference and step.hypothesis
        ]
        assert (utterance.metrics.errors, -len(paired)) == fewest(reference, hypothesis), utterance.reference
        tokens = tuple(step.reference for step in utterance.alignment if step.reference)
        assert tokens in {tuple(word.strip("()") for word in reading) for reading in readings(reference)}


def test_the_excess_is_over_the_best_reading():
    references, hypotheses = trees(2, ["a", "b", "c", "(b)"])
    result = score_marked(
        [*map(written, references)], [*map(written, hypotheses)], alignment="sclite", optional_words=True
    )
    minimum = sum(fewest(*pair)[0] for pair in zip(references, hypotheses, strict=True))
    assert result.to_dict()["excess_errors"] == result.metrics.errors - minimum > 0


def test_characters_have_the_spaces_of_the_reading_that_is_chosen():
    references, hypotheses = trees(3, ["ab", "b", "好", "a好"], count=150)
    result = score_marked([*map(written, references)], [*map(written, hypotheses)], unit="character")
    for utterance, reference, hypothesis in zip(result.utterances, references, hypotheses, strict=True):
        pairs = [[*map(" ".join, pair)] for pair in product(readings(reference), readings(hypothesis))]
        counts = werdict.score(
            *map(list, zip(*pairs, strict=True)), unit="character", normalizer="standard"
        ).counts
        assert utterance.metrics.errors == counts[:, 1:].sum(axis=1).min(), utterance.reference


@pytest.mark.parametrize("alignment", ["minimal", "sclite"])
def test_a_long_pair_is_aligned_as_the_plain_aligner_aligns_it(alignment):
    random = Random(4)
    said = random.choices("abcdefg", k=3000)
    heard = [word if random.random() < 0.8 else random.choice("ab") for word in said if random.random() < 0.9]
    heard[500:900] = []
    plain = werdict.score(" ".join(said), " ".join(heard), alignment=alignment, normalizer="standard")
    doubled = [
        " ".join(f"{{ {word} / {word} }}" if random.random() < 0.1 else word for word in side)
        for side in (said, heard)
    ]
    assert steps(score_marked(*doubled, alignment=alignment)) == steps(plain)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "errors", "length"),
    [
        ("I { can't / can not } go.", "i can not go", {}, 0, 4),
        ("a {b/c} and/or", "a c and or", {}, 0, 4),
        ("a { b / @ } e", "a x e", {}, 1, 2),
        ("a { b / } e", "a e", {}, 0, 2),
        ("a { b / ... } e", "a e", {}, 0, 2),
        ("{ a / b } @ home", "a home", {}, 1, 3),
        ("Well (uh), yes", "well yes", BOTH, 0, 3),
        ("Well (uh), yes", "well yes", {}, 1, 3),
        ("Well (uh), yes", "well yes", BOTH | {"normalizer": "lower"}, 0, 3),
        ("so (you know) it", "so know it", BOTH, 0, 4),
        ("a (b) c", "a x c", BOTH, 1, 3),
        ("a c", "a (b) c", BOTH, 0, 3),
        ("the word(s) here", "the word here", BOTH, 1, 4),
        ("我(呃)去", "我去", BOTH, 0, 3),
        ("Th-, the -ing", "this the going", BOTH, 0, 3),
        ("Th-, the -ing", "this the going", {}, 2, 3),
        ("Th- the", "this the", BOTH | {"normalizer": "whisper-english"}, 0, 2),
        ("ten- tension", "tension tension", BOTH | {"normalizer": "english"}, 0, 2),
        ("a well-kn- fact", "a well known fact", BOTH, 0, 4),
        ("the- cat", "th cat", BOTH, 1, 2),
        ("th- cat", "cat", BOTH, 1, 2),
        ("(th-) cat", "cat", BOTH, 0, 2),
        ("(-ing)", "going", BOTH, 0, 1),
        ("it is -5", "it is 15", BOTH, 1, 3),
        ("yes-- no", "yesterday no", BOTH, 1, 2),
        ("(uh) b", "b", BOTH | {"unit": "character"}, 0, 4),
        ("a (uh) b", "a b", BOTH | {"unit": "character"}, 0, 6),
        ("a (uh) b", "ab", BOTH | {"unit": "character"}, 1, 6),
        ("{ uh / um } a", "a", {"drop_fillers": True}, 0, 1),
        ("", "{ a / @ }", {}, 0, 0),
    ],
)
def test_as_people_write_it(reference, hypothesis, options, errors, length):
    metrics = score_marked(reference, hypothesis, **options).metrics
    assert (metrics.errors, metrics.reference_length) == (errors, length)


def test_the_alignment_shows_the_reading_and_what_was_left_out():
    result = score_marked(
        "{ He's / He is } (uh) th- there", "he is the there", extra_metrics=["cer", "bleu"], **BOTH
    )
    hits = [("he", "he"), ("is", "is"), ("uh", None), ("th-", "the"), ("there", "there")]
    assert steps(result) == [("h", *pair) for pair in hits]
    assert result.metrics.cer == 1 / 17


def test_braces_are_punctuation_where_the_format_has_no_alternations():
    assert werdict.score("{ a / b } (c)", "a", optional_words=True).metrics.reference_length == 3


def test_plain_rows_keep_their_places_among_marked_ones():
    result = score_marked(["a b", "{ a / c } d", "e", "(f) g"], ["a", "c d", "x y", "g"], **BOTH)
    assert result.counts.tolist() == [[1, 0, 1, 0], [2, 0, 0, 0], [0, 1, 0, 1], [2, 0, 0, 0]]
    assert [step.hypothesis for step in result.utterances[2].alignment] == ["x", "y"]


def test_compiling_reaches_every_kernel_for_markup():
    compile_kernels()
    assert len(lattices.align_lattices.signatures) == 2
    assert all(
        kernel.signatures for kernel in (checking.least_costs, glm.find_rewrites, lattices.build_lattices)
    )


def test_a_nul_is_not_taken_for_a_mark():
    with pytest.raises(InputError, match="NUL"):
        werdict.score("a\0(\0b", "a", optional_words=True)


@pytest.mark.parametrize(
    "check", [validate, lambda corpus, options, limits: score_part(corpus, options, True, limits)]
)
@pytest.mark.parametrize(
    ("text", "limits", "code", "words"),
    [
        ("{ a / b", DEFAULT_LIMITS, "malformed_markup", "braces"),
        ("} a / b {", DEFAULT_LIMITS, "malformed_markup", "braces"),
        ("{ " * 9 + "a" + " / b }" * 9, DEFAULT_LIMITS, "markup_too_deep", "8 deep"),
        ("{ a / b } " + "c " * 100_000, DEFAULT_LIMITS, "too_many_tokens", "100,000"),
        ("{ a / b } c d e f", Limits(max_tokens=5), "too_many_tokens", "WERDICT_MAX_TOKENS"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_bad_markup_is_refused_by_utterance(check, text, limits, code, words):
    corpus = Corpus(Transcripts(["a", text], ["one", "two"], markup=True), Transcripts(["a", "a"]))
    with pytest.raises(InputError, match=words) as refused:
        check(corpus, Options(), limits)
    assert (refused.value.code, refused.value.field) == (code, "reference")
    assert "'two'" in refused.value.detail


def test_the_deepest_nesting_is_scored():
    nested = "x { (好) a / { b / @ } " * 7 + "c" + " d / e }" * 7
    rules = "C => " + "{ @ / 好 / k " * 8 + "q" + " }" * 8
    for unit in ("word", "character"):
        assert score_marked(nested, nested, glm=rules, unit=unit, optional_words=True).metrics.errors == 0


def test_a_pair_past_the_memory_limit_is_refused(monkeypatch):
    monkeypatch.setattr(lattices, "MEMORY_LIMIT", 1 << 12)
    with pytest.raises(LimitError, match="Utterance '2'"):
        score_marked(["{ a / b }", "{ a / b } " * 200], ["a", "c " * 300])
