"""Punctuation and capitals, against worked examples and plain oracles."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import werdict
from tests.analysis.builders import corpus_of, scored, selected

BOTH = {"extra_metrics": ["punctuation", "case"]}
RULES = [
    {},
    {"normalizer": "standard"},
    {"normalizer": "standard", "keep_case": True, "keep_punctuation": True},
    {"normalizer": "none"},
    {"normalizer": "sclite", "alignment": "sclite"},
    {"normalizer": "whisper-english"},
    {"unit": "character"},
]


def marks(reference, hypothesis, **options):
    """For each mark: how many the reference has, how many the hypothesis has, and the hits."""
    entries = werdict.score(reference, hypothesis, **BOTH, **options).error_analysis()["punctuation"]
    return {one["mark"]: (one["reference_count"], one["hypothesis_count"], one["hits"]) for one in entries}


def capitals(reference, hypothesis, **options):
    totals = werdict.score(reference, hypothesis, **BOTH, **options).totals["case"]
    return totals["reference_count"], totals["hypothesis_count"], totals["hits"]


@pytest.mark.parametrize("options", RULES, ids=str)
def test_style_is_judged_alike_under_any_rules(options):
    metrics = werdict.score(
        "Yes, we met Ana. Did you?", "Yes we met ana. Did you.", **BOTH, **options
    ).metrics
    assert (metrics.punctuation_precision, metrics.punctuation_recall) == (1 / 2, 1 / 3)
    assert (metrics.punctuation_f1, metrics.punctuation_error_rate) == (2 / 5, 2 / 3)
    assert (metrics.case_precision, metrics.case_recall, metrics.case_f1) == (1, 2 / 3, 4 / 5)


def test_the_error_rate_is_that_of_the_example_in_nemo():
    pair = "Hi, dear! Nice to see you. What's", "Hi dear! Nice to see you! What's?"
    assert werdict.score(*pair, **BOTH).metrics.punctuation_error_rate == 0.75
    assert marks(*pair) == {",": (1, 0, 0), "!": (1, 2, 1), ".": (1, 0, 0), "?": (0, 1, 0)}


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("Yes, we met.", "Chess, we met."),
        ("We met Ana. Then we left.", "We met. Then we left."),
        ("We met. Then we left.", "We met Ana. Then we left."),
        ("Well Ana, come in.", "Wellington, come in."),
        ("Red, green, blue.", "Bed, bean, glue."),
        ("On January 5, 2020, we paid $15.", "On January fifth, twenty twenty, we paid fifteen dollars."),
        ("In health care, he's first.", "In healthcare, he is first."),
        ("So, um, we left.", "So, we left."),
        ("It ended. Uh, we left.", "It ended. We left."),
        ("It ended. [laughs] We left.", "It ended. We left."),
        (
            "Mr. Lee of the U.S. team, e.g. John F. Ito, won.",
            "Mister Lee of the US team, eg John F Ito, won.",
        ),
        ("We left the U.S. Then it ended.", "We left the US. Then it ended."),
        ("We left the U.S.", "We left the US."),
        ("Pens, etc., cost 1,000.50 at 10:30 on a.com.", "Pens, etc, cost 1000.50 at 10 30 on a com."),
        ('He said, "Go." (Why?)', "He said, go. Why?"),
        ("Quoi ? Oui !", "Quoi? Oui!"),
        ("yes,we can", "yes, we can"),
        ("Well... no?!", "Well… no?"),
        ("你好，世界。OK吗？", "你好,世界. OK吗?"),
        ("نعم، لماذا؟", "نعم, لماذا?"),
        ("... and so.", "and so."),
    ],
)
def test_the_same_marks_are_right_whatever_became_of_the_words(reference, hypothesis):
    for pair in ((reference, hypothesis), (hypothesis, reference)):
        assert werdict.score(*pair, **BOTH).metrics.punctuation_error_rate == 0, marks(*pair)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "counts"),
    [
        ("yes, we can", "yes we, can", {",": (1, 1, 0)}),
        ("yes, we can.", "", {",": (1, 0, 0), ".": (1, 0, 0)}),
        ("", "thanks.", {".": (0, 1, 0)}),
        ("go. well now, stop", "go. stop", {".": (1, 1, 1), ",": (1, 0, 0)}),
        ("the U.S., then", "the U.S. then", {",": (1, 0, 0)}),
        ("so did I. Then", "so did I then", {".": (1, 0, 0)}),
        (["yes.", "no"], ["yes", ". no"], {".": (1, 0, 0)}),
        ("pi is 3.14 or .5", "pi is 3.14 or .5", {}),
    ],
)
def test_marks_that_differ(reference, hypothesis, counts):
    assert marks(reference, hypothesis) == counts


@pytest.mark.parametrize(
    ("reference", "hypothesis", "counts"),
    [
        ("We met Ana", "We met Hannah", (1, 1, 1)),
        ("we met", "We Met", (0, 2, 0)),
        ("NASA and McDonald", "Nasa and McDonald", (2, 2, 1)),
        ('a "Boston-based" U.S. firm', "a Boston based US firm", (2, 2, 2)),
        ("well-Known", "Well-known", (1, 1, 0)),
        ("Élan Москва", "élan Москва", (2, 1, 1)),
        ("I am here", "i'm here", (1, 0, 0)),
        ("the SEC said", "the S E C said", (1, 1, 1)),
        ("20 people met Ana", "Twenty people met Ana", (1, 1, 1)),
        ("in 2020 Ana left", "in twenty twenty Ana left", (1, 1, 1)),
    ],
)
def test_capitals_count_on_the_words_that_were_recognized(reference, hypothesis, counts):
    assert capitals(reference, hypothesis) == counts


def test_the_closest_reference_is_the_one_that_counts():
    corpus = corpus_of([("no, never", "Yes, we can.")], alternatives=[["Yes, we can?"]])
    metrics = scored(corpus, **BOTH).metrics
    assert (metrics.punctuation_recall, metrics.case_recall) == (0.5, 1)


def test_plain_references_leave_recall_undefined_and_say_so():
    result = werdict.score("we met", "We met.", **BOTH)
    assert (result.metrics.punctuation_recall, result.metrics.case_recall) == (None, None)
    assert sum("recall is undefined" in warning for warning in result.warnings) == 2


def test_a_mark_leads_to_the_utterances_where_it_is_wrong():
    pairs = [("so, go.", "so go."), ("so, go.", "so, go"), ("so go", "so, go")]
    result = scored(pairs, cuts=[1], **BOTH)
    assert (selected(result, mark=","), selected(result, mark=".")) == ([0, 2], [1])


written = st.tuples(
    st.sampled_from(["cat", "Cat", "CAT", "dog", "Dog", "élan", "Élan", "fish"]),
    st.sampled_from(["", "", ",", ".", "?", " ,"]),
)
utterances = st.lists(written, max_size=8)


def spelled(words):
    return " ".join(word + mark for word, mark in words)


@given(st.lists(st.tuples(utterances, utterances), min_size=1, max_size=4))
def test_counts_agree_with_a_walk_through_the_alignment(pairs):
    texts = [(spelled(ref), spelled(hyp)) for ref, hyp in pairs]
    result = scored(texts, cuts=[1], normalizer="standard", **BOTH)
    right, said, wrote = 0, 0, 0
    at_hits = at_most = 0
    for utterance, sides in zip(result.utterances, pairs, strict=True):
        ref, hyp = map(iter, sides)
        gaps = [([], [])]
        for step in utterance.alignment:
            one, other = step.reference and next(ref), step.hypothesis and next(hyp)
            if step.op == "hit":
                said, wrote = said + (not one[0].islower()), wrote + (not other[0].islower())
                right += one[0] == other[0] and not one[0].islower()
                at_hits += one[1].strip() == other[1].strip() != ""
                gaps.append(([], []))
            for found, word in zip(gaps[-1], (one, other), strict=True):
                found += word[1].strip() if word else ""
        at_most += sum(min(one.count(mark), other.count(mark)) for one, other in gaps for mark in ",.?")
    assert result.totals["case"] == {"reference_count": said, "hypothesis_count": wrote, "hits": right}
    totals = result.totals["punctuation"]
    assert at_hits <= totals["hits"] <= at_most
    assert [totals["reference_count"], totals["hypothesis_count"]] == [
        len(re.findall("[,.?]", "".join(side))) for side in zip(*texts, strict=True)
    ]


@given(st.lists(st.tuples(st.sampled_from(["", ",", "."]), st.sampled_from(["", ",", "."])), max_size=10))
def test_with_the_same_words_the_error_rate_is_the_share_of_places_that_differ(places):
    reference, hypothesis = (" ".join(f"cat{marks[side]}" for marks in places) for side in (0, 1))
    used = [one != other for one, other in places if one or other]
    expected = sum(used) / len(used) if used else None
    assert werdict.score(reference, hypothesis, **BOTH).metrics.punctuation_error_rate == expected


odd = st.text("aAİß5 .,?…'-[]<你。\n", max_size=25)


@given(odd, odd, st.sampled_from(RULES))
def test_any_text_is_measured_and_agrees_with_itself(reference, hypothesis, options):
    metrics = werdict.score([reference, hypothesis], [hypothesis, ""], **BOTH, **options).metrics
    assert 0 <= (metrics.punctuation_error_rate or 0) <= 1 and 0 <= (metrics.case_f1 or 0) <= 1
    same = werdict.score(reference, reference, **BOTH, **options).metrics
    assert same.punctuation_f1 in (1, None) and same.case_f1 in (1, None)


@pytest.mark.parametrize(
    ("references", "hypotheses", "precision", "recall"),
    [
        (["Um, so we go. Uh, um, yes."], ["So we go. Yes."], 1, 1),
        (["So we go"], ["Um, so we go"], 1, 1),
        (["Um, so Ana"], ["um so Ana"], 1, 0.5),
        (["Ana UM came [Noise] here"], ["Ana came here"], 1, 1),
        (["Ana. Um.", "so"], ["Ana.", "so"], 1, 1),
    ],
)
def test_a_fillers_capital_passes_to_the_next_word(references, hypotheses, precision, recall):
    metrics = werdict.score(references, hypotheses, language="en", **BOTH).metrics
    assert (metrics.case_precision, metrics.case_recall) == (precision, recall)
