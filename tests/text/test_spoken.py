"""The default normalizer. The cases in spoken_cases.jsonl are model-written and model-labelled."""

import json
import math
import random
import subprocess
import sys
from pathlib import Path

import pytest
from rapidfuzz.distance import Levenshtein

import werdict
from werdict.exports import export
from werdict.model.corpus import Corpus, Segment, Transcripts
from werdict.model.options import Options
from werdict.model.provenance import Provenance
from werdict.scoring import score_corpus
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.number_words import NumberWords
from werdict.text.spoken.readers import reader_of

LINES = Path(__file__).with_name("spoken_cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
WORDS = """he is has he's not do don't a an the one two twenty five hundred point oh percent dollars 5 20
    25 2020 1.5 $5 5% 5mg mg health care healthcare colour color
    s e c sec uh um cat""".split()  # noqa: SIM905


def errors(references, hypotheses, **options):
    return werdict.score(references, hypotheses, **options).counts[:, 1:].sum(axis=1).tolist()


def sentences(seed, count=300, longest=14):
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randint(0, longest))) for _ in range(count)]


def test_the_same_speech_agrees_and_different_speech_differs_each_way_round():
    for case in CASES:
        sides = case["reference"], case["hypothesis"]
        for ref, hyp in (sides, sides[::-1]):
            assert (errors([ref], [hyp], **case["options"]) == [0]) == case["same"], (ref, hyp)


def test_a_short_pair_gives_what_a_list_gives():
    pairs = [(case["reference"], case["hypothesis"]) for case in CASES if not case["options"]]
    for ref, hyp in [*pairs, *zip(sentences(1, longest=4), sentences(2, longest=4), strict=True)]:
        alone, listed = werdict.score(ref, hyp), werdict.score([ref], [hyp])
        assert (alone.signature, alone.utterances[0].alignment) == (
            listed.signature,
            listed.utterances[0].alignment,
        )


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("in 2020 we grew", "in twenty thirty we grew", 1),
        ("in twenty twenty one we grew", "in 2020 we grew", 1),
        ("it cost $5 million", "it cost five billion dollars", 1),
        ("up 5%", "up six point two percent", 1),
        ("he was here", "he's here", 1),
        ("she's here", "he is here", 1),
        ("two thousand twenty", "twenty twenty", 2),
        ("an ice house", "a nice house", 2),
        ("the notable", "the no table", 2),
        ("$0.50", "€0.50", 1),
        ("7.45", "745", 1),
        ("twenty five", "205", 2),
        ("take 2 200 mg", "take 2200 mg", 2),
        ("the cause of it", "the because of it", 1),
        ("metformin ER", "metformin", 1),
        ("a 5 mm cut", "a 5 cut", 1),
    ],
)
def test_errors_in_and_beside_amounts(reference, hypothesis, expected):
    assert errors([reference], [hypothesis]) == [expected]


@pytest.mark.parametrize("unit", ["word", "character"])
@pytest.mark.parametrize("alignment", ["minimal", "sclite"])
def test_it_never_counts_more_errors_than_standard(unit, alignment):
    sides, options = (sentences(3), sentences(4)), {"unit": unit, "alignment": alignment, "language": "en"}
    spoken, standard = (
        errors(*sides, keep_fillers=True, **options),
        errors(*sides, normalizer="standard", **options),
    )
    assert all(map(int.__le__, spoken, standard))
    assert sum(spoken) < sum(standard)


def test_punctuation_between_words_adds_no_error():
    rng, references, hypotheses = random.Random(5), sentences(6), sentences(7)
    marked = [
        " ".join(word + rng.choice(["", ",", "?", " -", ";"]) for word in text.split()) for text in hypotheses
    ]
    assert errors(references, marked, language="en") == errors(references, hypotheses, language="en")


def test_the_length_of_the_reference_does_not_depend_on_the_hypothesis():
    lengths = [
        werdict.score(sentences(8), sentences(seed)).counts[:, :3].sum(axis=1).tolist() for seed in (9, 10)
    ]
    assert lengths[0] == lengths[1]


@pytest.mark.parametrize(
    "words", [["zorp", "blick"], list("abc"), list("0123456789"), ["one", "two", "nine", "oh"]]
)
def test_forty_invented_words_cost_forty_errors(words):
    run = " ".join(random.Random(11).choices(words, k=40))
    assert errors(["call me today"], [f"call me {run} today"]) == [40]


# These hold anywhere, and those only where they make a hit.
REWRITES = [("he's", "he is"), ("he's", "he has"), ("don't", "do not"), ("25", "twenty five")]
MATCHES = [("healthcare", "health care"), ("colour", "color"), ("fbi", "f b i")]


def restylings(words):
    """Yield every way to write a hypothesis, as stretches of words and whether each must be a hit."""
    if not words:
        yield []
        return
    choices = [(words[:1], words[:1], False)]
    for pairs, must_hit in ((REWRITES, False), (MATCHES, True)):
        choices += [(a.split(), b.split(), must_hit) for pair in pairs for a, b in (pair, pair[::-1])]
    for old, new, must_hit in choices:
        if words[: len(old)] == old:
            yield from ([(new, must_hit), *rest] for rest in restylings(words[len(old) :]))


def errors_with_hits(reference, stretches):
    """Return the fewest errors of an alignment in which the stretches that must be hits are."""
    costs = list(range(len(reference) + 1))
    for words, must_hit in stretches:
        after = []
        for end in range(len(reference) + 1):
            parts = [(costs[start], reference[start:end]) for start in range(end + 1)]
            if must_hit:
                found = [cost for cost, part in parts if part == words]
            else:
                found = [cost + Levenshtein.distance(part, words) for cost, part in parts]
            after.append(min([*found, after[-1] + 1 if after else math.inf]))
        costs = after
    return costs[-1]


def fewest_errors(reference, hypothesis):
    """Return the least distance to any restyling that has a minimal alignment with all its hits."""
    found = [
        (Levenshtein.distance(reference, [word for words, _ in stretches for word in words]), stretches)
        for stretches in restylings(hypothesis)
    ]
    return next(
        least for least, stretches in sorted(found) if errors_with_hits(reference, stretches) == least
    )


def test_restyling_equals_a_search_of_all_readings():
    rng = random.Random(12)
    forms = [
        form.replace("25", "25 cat").replace("five", "five cat")
        for pair in REWRITES + MATCHES
        for form in pair
    ]
    forms += ["dog", "he", "is", "care"]
    references, hypotheses = (
        [" ".join(rng.choices(forms, k=rng.randint(1, 4))) for _ in range(1500)] for _ in "rh"
    )
    expected = [
        fewest_errors(ref.split(), hyp.split()) for ref, hyp in zip(references, hypotheses, strict=True)
    ]
    assert errors(references, hypotheses, language="en") == expected


def test_an_amount_that_first_pairs_with_its_neighbour_is_still_read():
    reference = (
        "walking gonna SEC health care table two point five million dollars yes twenty nineteen five dollars "
        "green $5 He's don't paper five dollars garden walking"
    )
    hypothesis = (
        "walking going to s e c healthcare table $2.5 million yes 2019 $5 "
        "green five dollars he is do not paper $5 garden walking"
    )
    assert errors([reference], [hypothesis], language="en") == [0]


def test_letters_are_not_joined_for_a_hit_that_the_alignment_does_without():
    # Joined, they would be three substitutions.
    assert errors(["cat dog fbi"], ["f b i hen owl"]) == [5]


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("1 " * 600, "one " * 601),
        ("9" * 5000, "nine " * 500),
        ("a " * 2000, "aa " * 900),
        ("$1.11 " * 200, "1 11 " * 200),
    ],
    ids=["digits", "one figure", "letters", "money"],
)
def test_repetitive_input_is_scored(reference, hypothesis):
    assert errors([reference], [hypothesis], language="en") <= errors(
        [reference], [hypothesis], normalizer="standard"
    )


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "ru", "pl", "tr", "zh", "ko", "hi"])
def test_number_words_are_read_as_cldr_spells_them(language):
    numbers, rng = NumberWords(Grammar(language)), random.Random(13)
    for value in [rng.randrange(10 ** rng.randint(1, 9)) for _ in range(100)]:
        text = " ".join(numbers.spell(value))
        found = {one.value for one in numbers.read(text, 0) if one.end == len(text) and not one.is_ordinal}
        assert found == {value}, text


@pytest.mark.parametrize("language", ["en", "de", "fr", "ru", "zh", "hi"])
def test_a_vocabulary_gets_the_traits_that_its_words_get_alone(language):
    texts = [case[side] for case in CASES for side in ("reference", "hypothesis")]
    words = sorted({*" ".join(texts).split(), *werdict.normalize(" ".join(texts), language=language)})
    reader = reader_of(Options(language=language))
    assert reader.traits_of(words).tolist() == list(map(reader.traits, words))


def test_a_long_run_of_amounts_is_not_cut_inside_one():
    rng, names = random.Random(14), "zero one two three four five six seven eight nine".split()  # noqa: SIM905
    codes = [rng.choices(range(10), k=6) for _ in range(150)]
    figures = " ".join("code " + "".join(map(str, code)) for code in codes)
    words = " ".join("code " + " ".join(names[digit] for digit in code) for code in codes)
    assert errors([figures, words], [words, figures], language="en") == [0, 0]


@pytest.mark.parametrize(
    ("text", "language", "kept"),
    [
        ("er kommt um acht", "de", "er kommt um acht"),
        ("um carro novo", "pt", "um carro novo"),
        ("yeah ok um tell me", "en", "yeah ok tell me"),
        ("um only penicillin", "en", "only penicillin"),
        ("er I don't know", "en", "i don't know"),
        ("um Zoloft", "en", "zoloft"),
    ],
)
def test_a_short_text_loses_its_hesitations_and_no_word(text, language, kept):
    assert (werdict.score(text, text).language, werdict.normalize(text)) == (language, kept.split())


@pytest.mark.parametrize(
    ("reference", "hypothesis", "language"),
    [
        ("这个project的deadline是5号", "这个project的deadline是五号", "zh"),
        ("帮我book一个meeting room在3点", "帮我book一个meeting room在三点", "zh"),
        ("मुझे 2 tickets चाहिए tomorrow के लिए", "मुझे दो tickets चाहिए tomorrow के लिए", "hi"),
        ("Лаккха Сингх исполнил 2 бхаджана", "Лаккха Сингх исполнил два бхаджана", "ru"),
        ("We paid 李明 $5", "we paid 李明 five dollars", "en"),
        ("give 50 μg IV", "give fifty micrograms IV", "en"),
    ],
)
def test_a_text_is_in_the_script_of_most_of_its_words(reference, hypothesis, language):
    for result in (werdict.score(reference, hypothesis), werdict.score([reference] * 50, [hypothesis] * 50)):
        assert (result.language, result.metrics.errors) == (language, 0)


@pytest.mark.parametrize("segmenter", ["characters", "spaces", "dictionary"])
@pytest.mark.parametrize(
    ("text", "language", "kept"),
    [
        ("嗯我觉得呃可以", "zh", "我觉得可以"),
        ("嗯嗯", "zh", "嗯嗯"),
        ("他在呃逆", "zh", "他在呃逆"),
        ("えーーと、あの人はあのースーパーにいる", "ja", "あの人はスーパーにいる"),
        ("うーん", "ja", "うーん"),
    ],
)
def test_fillers_go_from_scripts_without_spaces(text, language, kept, segmenter):
    assert "".join(werdict.normalize(text, language=language, segmenter=segmenter)) == kept


@pytest.mark.parametrize(
    ("keyword", "text", "is_found"),
    [
        ("five milligrams", "take 5mg now", True),
        ("$5 million", "about five million dollars", True),
        ("COVID-19", "had covid nineteen", True),
        ("healthcare", "in health care", True),
        ("Wi-Fi", "the wifi", True),
        ("SEC", "the s e c said", True),
        ("hemoglobin", "low haemoglobin", True),
        ("电脑", "我的電腦", True),
        ("Meta", "we met a client", False),
        ("CT", "in court", False),
        ("notable", "not able", False),
        ("1 2", "take 12", False),
    ],
)
def test_a_keyword_is_found_in_the_style_of_the_references(keyword, text, is_found):
    metrics = werdict.score([text, text], [text, "other"], keywords=[keyword]).metrics
    assert metrics.keyword_recall == (0.5 if is_found else None)


def test_the_styles_of_a_keyword_are_one_entry_unless_each_is_listed():
    def entries(*keywords):
        texts = ["healthcare costs", "health care costs"]
        found = werdict.score(texts, texts, keywords=keywords).error_analysis(None)["keywords"]
        return {entry["keyword"]: entry["reference_count"] for entry in found}

    assert entries("health care") == {"health care": 2}
    assert entries("health care", "healthcare") == {"health care": 1, "healthcare": 1}


def test_a_result_shows_what_was_written_and_what_was_forgiven():
    result = werdict.score("In 2020 he's in healthcare", "in Twenty Twenty he is in health care")
    assert [
        (step.hypothesis, step.raw_hypothesis, step.style) for step in result.utterances[0].alignment
    ] == [
        ("in", None, None),
        ("2020", "Twenty Twenty", "number"),
        ("he's", "he is", "contraction"),
        ("in", None, None),
        ("healthcare", "health care", "spacing"),
    ]
    kinds = {"contraction": 1, "number": 1, "spacing": 1}
    assert result.to_dict()["style"] == {"differences": 3, "kinds": kinds, "standard_error_rate": 6 / 5}


def test_characters_are_marked_too():
    steps = werdict.score(["x", "a 20 b"], ["x", "a twenty b"], unit="character").utterances[1].alignment
    assert [step.style for step in steps] == [None, None, "number", "number", None, None]
    assert steps[2].raw_hypothesis == "twenty"


def test_the_language_is_told_from_the_references_and_named():
    german = "Er kommt heute um acht Uhr mit dem Zug aus Hamburg zurück"
    result = werdict.score(german, "he is coming back today on the train from Hamburg")
    assert (result.language, result.metrics.reference_length) == ("de", 12)
    assert result.signature == werdict.score(german, german, language="de").signature
    assert (
        werdict.score(german, german, normalizer="standard", drop_fillers=True).metrics.reference_length == 12
    )
    assert werdict.score("haemodynamic", "x").language == "en"
    assert werdict.score("a", "a", normalizer="english").signature == werdict.score("a", "a").signature


def test_alternations_several_references_and_keywords():
    reference = Transcripts(
        ["take { six / 25 } pills (now)", "ten", "the SEC"], alternatives=[None, ["5 mg"], None], markup=True
    )
    hypothesis = Transcripts(["take twenty five pills", "five milligrams", "the s e c"])
    options = Options(optional_words=True, keywords=("SEC",))
    result = score_corpus(Corpus(reference, hypothesis), options, Provenance(""))
    assert (result.metrics.errors, result.metrics.keyword_recall, result.style["differences"]) == (0, 1, 4)
    assert result.utterances[0].alignment[1].raw_hypothesis == "twenty five"


@pytest.mark.parametrize("unit", ["word", "character"])
def test_restyled_words_stay_with_their_speakers_and_times(unit):
    def talk(texts, speakers):
        turns = [
            Segment(text, speakers[turn % 2], 20.0 * turn, 20.0 * turn + 2) for turn, text in enumerate(texts)
        ]
        return Transcripts(["", " ".join(texts)], segments=[[], turns])

    said = talk(["I paid $20", "he's in healthcare", "twenty five", "do not"], "ab")
    heard = talk(["I paid twenty dollars", "he is in health care", "25", "don't"], "yx")
    options = Options(unit=unit, extra_metrics=("cpwer", "tcpwer", "tcorcwer", "wder"))
    metrics = score_corpus(Corpus(said, heard), options, Provenance("")).to_dict()["metrics"]
    assert [metrics[name] for name in ("error_rate", *options.extra_metrics)] == [0] * 5


def test_merge_compounds_only_joins_and_splits():
    references, hypotheses = (
        ["health care", "b12", "20", "atypical"],
        ["healthcare", "b 12", "twenty", "a typical"],
    )
    assert errors(references, hypotheses, normalizer="standard", merge_compounds=True) == [0, 0, 1, 2]


def test_merged_compounds_keep_possessives_as_the_open_asr_leaderboard_does():
    sides = (
        ["the baker's oven", "the baker's oven", "it's hot"],
        ["the bakers oven", "the baker is oven", "it is hot"],
    )
    assert errors(*sides, normalizer="whisper-english") == [2, 0, 0]
    assert errors(*sides, normalizer="whisper-english", merge_compounds=True) == [0, 1, 0]


def test_kept_case_and_punctuation_still_count():
    assert errors(["Colour 20", "Colour"], ["Color twenty", "color"], keep_case=True) == [0, 1]
    assert errors(["20, sir", "20, sir"], ["twenty, sir", "twenty sir"], keep_punctuation=True) == [0, 1]


def test_standard_keeps_a_minus_and_splits_at_a_word_piece_mark():
    references, hypotheses = ["Rh-", "type O-.", "a- a cat", "a cat"], ["Rh", "type O", "a a cat", "▁a▁cat"]
    assert errors(references, hypotheses, normalizer="standard") == [1, 1, 0, 0]


def test_plain_errors_load_no_cldr():
    code = (
        "import sys, werdict; werdict.score(['the cat sat on one mat'] * 32, ['a cat sat on one mat'] * 32)"
    )
    check = "assert not {'babel', 'unicode_rbnf', 'opencc'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", f"{code}; {check}"], check=True)


def test_the_text_export_shows_what_was_written():
    text = b"".join(export(werdict.score("in 2020 now", "in twenty twenty now"), "txt").chunks).decode()
    assert "twenty␣twenty" in text
    assert "~" in text


def test_a_year_that_ends_in_tens_may_stand_before_an_amount():
    assert werdict.wer("2020 $5", "twenty twenty five dollars") == 0
    assert werdict.wer("in 1990 5% left", "in nineteen ninety five percent left") == 0
    for other in ("$20205", "2020 $6", "2021 $5", "2020 $25", "$2020.5"):
        assert werdict.wer(other, "twenty twenty five dollars") > 0
