import re
from typing import get_args

import pytest

from tests.prerequisites import ROOT
from werdict.errors import InputError
from werdict.model.languages import fillers_of, languages_with
from werdict.model.options import Options, parse_options
from werdict.results.signature import signature


@pytest.mark.parametrize(
    ("values", "option"),
    [
        ({"normalizer": "lower", "keep_case": True}, "keep_case"),
        ({"normalizer": "standard", "keep_fillers": True}, "keep_fillers"),
        ({"drop_fillers": True, "keep_fillers": True}, "keep_fillers"),
        ({"normalizer": "whisper-english", "keep_punctuation": True}, "keep_punctuation"),
        ({"normalizer": "english", "language": "de"}, "normalizer"),
        ({"unit": "character", "delete_hyphens": True}, "delete_hyphens"),
        ({"normalizer": "sclite", "keep_ascii_words": True}, "keep_ascii_words"),
        ({"segmenter": "dictionary"}, "segmenter"),
        ({"segmenter": "dictionary", "language": "ko"}, "segmenter"),
        ({"segmenter": "dictionary", "language": "zh", "normalizer": "none"}, "segmenter"),
        ({"drop_fillers": True, "language": "fi"}, "drop_fillers"),
        ({"keep_case": "yes"}, "keep_case"),
        ({"language": "en\n"}, "language"),
        ({"lowercase": True}, "lowercase"),
    ],
)
def test_an_option_that_cannot_take_effect_is_refused_by_name(values, option):
    with pytest.raises(InputError) as refusal:
        parse_options(values)
    assert refusal.value.field == f"options.{option}"


@pytest.mark.parametrize("bad", ["a\0", "a\ud800"], ids=["nul", "surrogate"])
def test_nul_and_lone_surrogates_are_refused_anywhere(bad):
    for values in (
        {"language": bad},
        {"glm": bad},
        {"replacements": {bad: "a"}},
        {"replacements": {"a": bad}},
        {"keywords": [bad]},
        {"keywords": iter([bad])},
        {"keywords": {bad: 1}},
        {"vocabulary": [bad]},
        {"concepts": {bad: ["a"]}},
        {"concepts": {"a": [bad]}},
        {bad: True},
    ):
        with pytest.raises(InputError) as refusal:
            parse_options(values)
        assert b"\0" not in str(refusal.value).encode()


def test_every_option_that_can_change_counts_changes_the_signature():
    base = {"normalizer": "sclite", "unit": "character"}
    changes = {name: True for name, field in Options.model_fields.items() if field.default is False} | {
        "language": "tr",
        "normalizer": "none",
        "unit": "word",
        "segmenter": "spaces",
        "alignment": "sclite",
        "replacements": {"a": "b"},
        "glm": ";;\nA => B / [ ] __ [ ]\n",
    }
    reports_only = {"extra_metrics", "keywords", "vocabulary", "concepts", "domain", "collar"}
    assert set(changes) == set(Options.model_fields) - reports_only
    assert signature(Options(keep_fillers=changes.pop("keep_fillers"))) != signature(Options())
    signatures = {signature(Options(**base | {name: value})) for name, value in changes.items()}
    assert len(signatures | {signature(Options(**base))}) == len(changes) + 1


def test_the_signature_does_not_depend_on_how_options_are_written():
    first = Options(language="pt_br", replacements={"a": "b", "c": "d"})
    assert signature(first) == signature(Options(language="pt-BR", replacements={"c": "d", "a": "b"}))


def test_every_option_and_choice_is_documented():
    page = (ROOT / "docs/options.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)$", page.partition("## Combinations")[0], re.MULTILINE))
    assert set(rows) == set(Options.model_fields)
    for name, field in Options.model_fields.items():
        arguments = get_args(field.annotation)
        for choice in (*arguments, *(inner for argument in arguments for inner in get_args(argument))):
            assert not isinstance(choice, str) or f"`{choice}`" in rows[name]


def test_every_filler_is_documented():
    page = (ROOT / "docs/normalization.md").read_text(encoding="utf-8")
    for language in languages_with("fillers"):
        fillers = fillers_of(language)
        assert set(re.search(rf"^\| `{language}` \| (.*) \|$", page, re.MULTILINE)[1].split(", ")) == fillers
