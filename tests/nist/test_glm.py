"""GLM rule files."""

import re
from random import Random

import pytest

import werdict
from tests.nist.scenes import steps
from tests.nist.sctk import counts_by_id, csrfilt, options_for, sclite_counts, score_files, trn
from werdict.errors import InputError, LimitError
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.limits import DEFAULT_LIMITS
from werdict.model.options import Options
from werdict.scoring.validation import validate

RULES = """;; Rules of each kind
* name "test.glm"
* case_sensitive = 'F'
AB C => ABC
AB => X / [C ] __ ;; after a word
B => D / [ ] __ [ ]
[C'S] => [{C'S / C IS / C HAS}] / [ ] __ [ ]
" D " => " B C "
UH => (%HESITATION) / [ ] __ [ ]
X => / __ [ X]
;; INPUT_DEPENDENT_APPLICATION = "hyp"
IS => WAS / [ ] __ [ ]
;; INPUT_DEPENDENT_APPLICATION = "ctm|stm"
HAS => HAD
"""


def test_random_files_agree_with_csrfilt_and_sclite(tmp_path):
    random = Random(7)
    words = [
        "ab",
        "abc",
        "b",
        "c",
        "c's",
        "d",
        "uh",
        "x",
        "is",
        "has",
        "b-c",
        "ab-",
        "(ab)",
        "(d)",
        "(is b)",
        "(ab);x",
        "{ b / is x }",
    ]
    reference, hypothesis = (
        trn(" ".join(random.choices(words, k=random.randint(0, 8))) for _ in range(500)) for _ in range(2)
    )
    (rules := tmp_path / "rules.glm").write_text(RULES)
    filtered = {
        "r.trn": csrfilt(reference, rules, "trn", "ref"),
        "h.trn": csrfilt(hypothesis, rules, "trn", "hyp"),
    }
    result = score_files({"r.trn": reference}, {"h.trn": hypothesis}, glm=RULES, **options_for("-D -F"))
    assert counts_by_id(result) == sclite_counts(tmp_path, filtered, "-D -F")


def test_every_rule_of_nists_english_file_agrees(data, tmp_path):
    rules = data / "nist/glm/en20030506.glm"
    words = re.findall(r"^\[?([A-Z%][^\]=]*?)\]? *=>", rules.read_text(), re.MULTILINE)
    # NIST's filter garbles the one rule that lacks a bracket.
    words = [word for word in words if word != "WEBSTER'S"]
    assert len(words) > 1000
    stm = "".join(f"f a s {row} {row + 1} <o> {word}\n" for row, word in enumerate(words))
    ctm = "".join(f"f a {row}.1 0.5 {part}\n" for row, word in enumerate(words) for part in word.split())
    filtered = {"r.stm": csrfilt(stm, rules, "stm", "ref"), "h.ctm": csrfilt(ctm, rules, "ctm", "hyp")}
    result = score_files({"r.stm": stm}, {"h.ctm": ctm}, glm=rules.read_text(), **options_for("-D -F"))
    assert counts_by_id(result) == sclite_counts(tmp_path, filtered, "-D -F")


@pytest.mark.parametrize(
    ("glm", "reference", "hypothesis", "options", "errors"),
    [
        ("GONNA => GOING TO / [ ] __ [ ]", "I'm gonna, yes.", "i'm going to yes", {}, 0),
        ("gonna => going to / [ ] __ [ ]", "Gonna", "going to", {"normalizer": "sclite"}, 0),
        ("GONNA => going to", "gonna", "going to", {"normalizer": "none"}, 2),
        ("* CASE_SENSITIVE = 'F'\nGONNA => going to", "gonna", "going to", {"normalizer": "none"}, 0),
        ("[IT'S] => [{IT IS / IT HAS}] / [ ] __ [ ]", "It’s gone", "it has gone", {}, 0),
        ("[IT'S] => [{IT IS / IT HAS}] / [ ] __ [ ]", "it's { a / b }", "it is b", {}, 1),
        ("[IT'S] => [{IT IS / IT HAS}] / [ ] __ [ ]", "(it's) a", "a", {"optional_words": True}, 0),
        ("\ufeff# Notes\r\nOK => OKAY # one spelling\r\n", "ok", "okay", {}, 1),
        ("\ufeff# Notes\r\nOK => OKAY / __ [ ] # one spelling\r\n", "ok", "okay", {}, 0),
        ("* copy_no_hit = 'F'\nA => [A ]", "a b a", "ax ay", {}, 0),
        ("A => AA", "a", "b", {"unit": "character"}, 2),
        ("STRASSE => WEG\nİZ => X", "İİ ß İz strasse", "ii ss x weg", {}, 0),
        (';;\n;; INPUT_DEPENDENT_APPLICATION = "ctm"\nA => B', "a", "b", {}, 1),
    ],
)
def test_rules_on_plain_text(glm, reference, hypothesis, options, errors):
    assert werdict.score(reference, hypothesis, glm=glm, **options).metrics.errors == errors


def test_a_rule_never_rewrites_its_own_output():
    assert steps(werdict.score("a", "", glm="A => A B\nB => A")) == [("d", "a", None), ("d", "b", None)]


@pytest.mark.parametrize(
    ("glm", "line"),
    [
        (";; nothing", None),
        ("A => B\nC D", 2),
        ("A => B\n => C", 2),
        ("[] => C", 1),
        ("A => [{B / C]", 1),
        ("A => " + "{" * 9 + "B" + "}" * 9, 1),
        ("A => " + "B" * 201, 1),
        ("A => B / " + " " * 900_000 + "C", 1),
        ("* copy_no_hit = 'perhaps'\nA => B", 1),
        (';; INPUT_DEPENDENT_APPLICATION = "(a*){99999999}"\nA => B', 1),
        ("".join(f"A => B / __ {number}\n" for number in range(51)), 51),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_file_is_refused_at_submission(glm, line):
    with pytest.raises(InputError) as refused:
        validate(Corpus(Transcripts(["a"]), Transcripts(["a"])), Options(glm=glm), DEFAULT_LIMITS)
    assert (refused.value.code, refused.value.field, refused.value.line) == ("invalid_glm", "glm", line)


def test_rules_that_swell_the_text_are_refused():
    with pytest.raises(LimitError, match="hypothesis of utterance '2'"):
        werdict.score(["b", "b"], ["a", "a" * 100], glm="A => " + "B " * 100)
