import sys
from importlib.metadata import version

import pytest

from tests.text.rules import words
from werdict.errors import MissingExtraError
from werdict.model.options import Options
from werdict.results.signature import signature
from werdict.text.normalizer import normalizer_for

SAMPLES = [
    ("zh", "我们 明天 下午 开会", ["rjieba"]),
    ("ja", "駅 まで 歩き ます", ["sudachipy", "sudachidict_small"]),
    ("th", "ฉัน กิน ข้าว", ["icu4py"]),
]


@pytest.mark.parametrize(("language", "segmented", "packages"), SAMPLES)
def test_a_dictionary_gives_words_whatever_the_spacing_or_length(language, segmented, packages):
    options, joined = {"language": language, "segmenter": "dictionary"}, segmented.replace(" ", "")
    assert words(f"{joined}。WiFi 2.5", **options) == f"{segmented} wifi 2.5"
    assert words(" ".join(joined), **options) == segmented
    assert words(joined * 3000, **options).split() == segmented.split() * 3000
    for package in packages:
        assert f"{package}.{version(package)}" in signature(Options(**options))


def test_scripts_that_the_dictionary_does_not_know_go_by_character():
    assert words("明天กิน", language="zh", segmenter="dictionary") == "明天 ก ิ น"


def test_spaces_trusts_the_text():
    assert words("明天 下午开会。", segmenter="spaces") == "明天 下午开会"


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    with pytest.raises(MissingExtraError, match=r"pip install \"\.\[chinese\]\""):
        # A tag that no other test has left in the cache.
        normalizer_for(Options(language="zh-SG", segmenter="dictionary"))
