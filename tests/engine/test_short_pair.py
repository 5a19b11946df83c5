"""One short pair and a small batch take quicker ways, which must give what a job gives."""

import pickle
import random

import pytest

import werdict
from werdict.api.short_pair import align_pair
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.provenance import Provenance, fingerprint
from werdict.scoring import score_corpus

PLAIN = "we saw the ship near land and then went home".split()  # noqa: SIM905
STYLED = [
    *("it's", "it is", "can't", "can not", "cannot", "no one", "noone", "colour", "color", "Mr.", "mister"),
    *("um", "uh huh", "[noise]", "21", "twenty one", "$5", "five dollars", "a hundred"),
    *("one hundred and five", "Café,", "你好", "home land", "homeland"),
    *("10 kg", "ten kilograms", "3:30", "three thirty", "s e c", "SEC", "1st", "first"),
]


def pairs(count):
    rng = random.Random(4)
    for _ in range(count):
        said = rng.choices(PLAIN * 6 + STYLED, k=rng.randrange(16))
        heard = list(said)
        for _ in range(rng.randrange(3)):
            place, style = rng.randint(0, len(said)), rng.randrange(len(STYLED) - 1)
            said.insert(place, rng.choice([STYLED[style], "land", ""]))
            heard.insert(place, rng.choice([STYLED[style + 1], "saw", ""]))
        yield " ".join(said), " ".join(heard)


def as_job(references, hypotheses, named):
    corpus = Corpus(Transcripts(references), Transcripts(hypotheses))
    return score_corpus(corpus, werdict.Options(**named), Provenance(fingerprint(corpus.reference)))


@pytest.mark.parametrize(
    "named",
    [
        {},
        {"language": "en"},
        {"language": "de", "keep_case": True},
        {"normalizer": "none"},
        {"normalizer": "standard", "merge_compounds": True},
        {"normalizer": "standard", "drop_fillers": True, "replacements": {"the ship": "boat"}},
        {"normalizer": "whisper-english"},
        {"normalizer": "sclite"},
    ],
    ids=str,
)
def test_a_pair_alone_gives_what_a_job_gives(named):
    short = 0
    for number, (reference, hypothesis) in enumerate(pairs(250)):
        job = as_job([reference], [hypothesis], named)
        alone = werdict.score(reference, hypothesis, **named)
        short += align_pair(reference, hypothesis, alone.options, True) is not None
        assert alone.metrics.to_dict() == job.metrics.to_dict(), (reference, hypothesis)
        assert alone.utterances[0].to_dict() == job.utterances[0].to_dict(), (reference, hypothesis)
        if number % 25 == 0:
            assert alone.to_dict() == pickle.loads(pickle.dumps(alone)).to_dict() == job.to_dict()
    assert short == 250


@pytest.mark.parametrize(
    "named",
    [{}, {"unit": "character"}, {"alignment": "sclite"}, {"keywords": ["ship"]}, {"optional_words": True}],
    ids=str,
)
@pytest.mark.parametrize("size", [1, 12])
def test_a_small_batch_gives_what_a_job_gives_whatever_came_before(named, size):
    werdict.score(["[cough] 秘密 zebra (yak)"] * 2, ["quagga"] * 2, language="en", **named)
    references, hypotheses = map(list, zip(*pairs(5 * size), strict=True))
    for start in range(0, len(references), size):
        sides = references[start : start + size], hypotheses[start : start + size]
        small, job = (
            werdict.score(*sides, language="en", **named),
            as_job(*sides, {"language": "en", **named}),
        )
        assert [one.to_dict() for one in small.utterances] == [one.to_dict() for one in job.utterances]
        assert (small.to_dict(), small.error_analysis()) == (job.to_dict(), job.error_analysis())
        assert not any(word.encode() in pickle.dumps(small) for word in ("zebra", "quagga", "秘"))


def test_a_keyword_that_only_equals_one_seen_before_is_still_refused():
    werdict.wer("a", "a", keep_case=True)
    with pytest.raises(werdict.InputError):
        werdict.wer("a", "a", keep_case=1)


@pytest.mark.parametrize(
    ("variable", "code"), [("TOKENS", "too_many_tokens"), ("WORD_LENGTH", "word_too_long")]
)
def test_a_limit_that_is_lowered_later_holds_for_words_seen_before(monkeypatch, variable, code):
    for size in (1, 2):
        pairs = ["we saw the captain"] * size, ["we saw a captain"] * size
        assert werdict.wer(*pairs) == 0.25
        with monkeypatch.context() as patch, pytest.raises(werdict.InputError) as refusal:
            patch.setenv(f"WERDICT_MAX_{variable}", "3")
            werdict.wer(*pairs)
        assert refusal.value.code == code


def test_a_pair_that_grows_too_long_by_restyling_is_still_scored():
    reference = "twenty five cats " * 50
    assert werdict.wer(reference, "25 cats " * 50, language="en") == 0
