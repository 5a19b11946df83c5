"""The names at the top of the package."""

import doctest
import inspect
import math
import pickle
import re
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import get_args, get_type_hints

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import werdict
from tests.docs.pages import LOOSELY, examples_of
from tests.prerequisites import ROOT
from werdict.api.keywords import FileKeywords, OptionKeywords
from werdict.formats import ReadSettings

FILES = ROOT / "examples/reference.txt", ROOT / "examples/hypothesis.txt"
CALLS = {
    "wer": lambda **options: werdict.wer("a", "a", **options),
    "cer": lambda **options: werdict.cer("a", "a", **options),
    "score": lambda **options: werdict.score("a", "a", **options),
    "score_files": lambda **options: werdict.score_files(*FILES, **options),
    "normalize": lambda **options: werdict.normalize("a", **options),
    "Accumulator": lambda **options: werdict.Accumulator(**options),
    "Options": lambda **options: werdict.Options(**options),
}
texts = st.lists(
    st.sampled_from(["Um,", "5", "five", "it's", "it", "is", "[noise]", "你好", "A-b"]), max_size=6
)


@pytest.mark.parametrize("name", werdict.__all__)
def test_each_public_name_has_an_example_that_runs(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    tests = doctest.DocTestFinder().find(getattr(werdict, name), name, globs={"werdict": werdict})
    assert any(test.examples for test in tests if test.name == name)
    assert not any(doctest.DocTestRunner(optionflags=LOOSELY).run(test).failed for test in tests)


def test_the_typed_keywords_are_the_options_and_settings():
    keywords = get_type_hints(OptionKeywords)
    assert keywords.keys() == werdict.Options.model_fields.keys()
    assert get_type_hints(FileKeywords).keys() == keywords.keys() | ReadSettings.model_fields.keys()
    for name, field in werdict.Options.model_fields.items():
        choices = get_args(field.annotation)
        if field.annotation in (bool, float) or (choices and isinstance(choices[0], str)):
            assert keywords[name] == field.annotation, name


@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"Options"}))
def test_each_function_declares_its_keywords(name):
    *_, keywords = inspect.signature(getattr(werdict, name)).parameters.values()
    assert get_args(keywords.annotation)[0] in (OptionKeywords, FileKeywords)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    "options",
    [{"keepcase": True}, {"unit": "syllable"}, {"drop_tags": 1}, {"normalizer": "lower", "keep_case": True}],
    ids=str,
)
def test_a_bad_option_is_an_input_error_everywhere(call, options):
    call(drop_tags=True)
    with pytest.raises(werdict.InputError) as refusal:
        call(**options)
    assert refusal.value.field.removeprefix("options.") in options


@given(st.lists(st.tuples(texts.map(" ".join), texts.map(" ".join)), min_size=1, max_size=4))
def test_wer_and_cer_are_the_rates_that_score_gives(pairs):
    sides = list(zip(*pairs, strict=True))
    for rate, unit in ((werdict.wer, "word"), (werdict.cer, "character")):
        for options in ({}, {"normalizer": "none"}):
            expected = werdict.score(*sides, unit=unit, **options).metrics.error_rate
            found = rate(*sides, **options)
            assert type(found) is float and (math.isnan(found) if expected is None else found == expected)


def test_wer_and_cer_refuse_the_other_unit():
    assert (
        werdict.cer("ab", "ac", unit="character") == werdict.cer("ab", "ac", options=werdict.Options()) == 0.5
    )
    for rate, unit in ((werdict.wer, "character"), (werdict.cer, "word")):
        for arguments in ({"unit": unit}, {"options": werdict.Options(unit=unit)}):
            with pytest.raises(werdict.InputError, match="unit"):
                rate("a", "a", **arguments)


@given(
    texts.map(" ".join),
    texts.map(" ".join),
    st.sampled_from([{}, {"normalizer": "standard"}, {"unit": "character"}]),
)
def test_normalize_gives_the_reference_of_any_alignment(reference, hypothesis, options):
    steps = werdict.score(reference, hypothesis, **options).utterances[0].alignment
    assert werdict.normalize(reference, **options) == [step.reference for step in steps if step.reference]


def test_normalize_takes_one_text():
    with pytest.raises(werdict.InputError):
        werdict.normalize(["a", "b"])


def test_compare_takes_results():
    with pytest.raises(werdict.InputError, match="Result"):
        werdict.compare(0.1, 0.2)


def views(result):
    utterances = [utterance.to_dict() for utterance in result.utterances]
    return result.to_dict(), result.error_analysis(), result.slices("length"), utterances, repr(result)


@pytest.mark.parametrize(
    "make",
    [
        lambda: werdict.score("It costs $5.", "it cost five dollars"),
        lambda: werdict.score(["a b", "c"] * 3000, ["a", "c"] * 3000, speakers=["s", "t"] * 3000),
        lambda: werdict.score_files(*FILES, extra_metrics=["cer", "punctuation"], keywords=["fifteen"]),
    ],
)
def test_a_result_pickles_with_every_view(make):
    result = make()
    copy = pickle.loads(pickle.dumps(result))
    assert views(copy) == views(result) == views(pickle.loads(pickle.dumps(result)))
    assert werdict.compare(result, copy)["difference"] == 0
    assert pickle.loads(pickle.dumps(result.utterances[0])).alignment == result.utterances[0].alignment


def test_a_pickled_result_is_not_scored_again():
    program = """import pickle, sys
print(pickle.load(sys.stdin.buffer).to_dict()["signature"], "numba" in sys.modules)"""
    result = werdict.score(["a b", "c"], ["a", "c"])
    shown = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(result))
    assert shown.decode().split() == [result.signature, "False"]


def test_the_compute_metrics_of_the_how_to():
    names = {}
    exec(examples_of((ROOT / "docs/how-to/score-in-training.md").read_text())[0].code, names)
    words = ["", "we", "met", "Ana.", "ana", "left"]
    tokenizer = SimpleNamespace(
        pad_token_id=0, batch_decode=lambda rows, **_: [" ".join(words[word] for word in row) for row in rows]
    )
    evaluation = SimpleNamespace(
        label_ids=np.array([[1, 2, 3], [1, -100, -100]]), predictions=np.array([[1, 5, 4], [1, 0, -100]])
    )
    assert names["metrics_for"](tokenizer)(evaluation) == {"wer": 1 / 4, "cer": 2 / 12}


def test_every_dependency_states_its_floor():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [one for one in dependencies if not re.search(r"[>=]=\d", one)] == []


def test_threads_and_failed_calls_do_not_disturb_the_rates():
    def rate(row):
        references = [f"w{row} said {row} times", f"v{row % 7} it's fine"]
        with pytest.raises(werdict.InputError):
            werdict.wer(references, ["a\0b", "c"])
        return werdict.wer(references, [f"w{row} sad {row} times", f"v{row % 7} it is fine"], language="en")

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(rate, range(300))) == {1 / 7}
