import re

import werdict


def test_a_result_shows_its_alignment_in_colour():
    html = werdict.score("the cat sat", "the hat sat down")._repr_html_()
    assert "WER 66.67%" in html
    assert re.findall(r'title="(\w+)" style="background:#[^>]*>(.*?)<br>(.*?)<', html) == [
        ("substitution", "cat", "hat"),
        ("insertion", "–", "down"),
    ]


def test_markup_in_a_transcript_stays_text():
    result = werdict.score(["<script>alert(1)</script>"], ['"><img'], normalizer="none")
    for html in (result._repr_html_(), result.utterances[0]._repr_html_()):
        assert "&lt;script&gt;" in html
        assert not re.search("<script|<img", html)


def test_a_large_result_shows_a_little_of_its_worst():
    html = werdict.score(["a"] * 5000 + ["b " * 20_000], ["a"] * 5000 + ["c"])._repr_html_()
    assert re.search("<code>(.*?)</code>", html)[1] == "5001"
    assert "and 19,500 more" in html
    assert len(html) < 100_000
