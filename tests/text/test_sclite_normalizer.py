import random
import re
import subprocess

import pytest

import werdict
from tests.prerequisites import program
from tests.text.rules import words

WORDS = r"""a A ab a-b ab- -ab - é É ı I İ i Ç ç Ạ ạ Ж ж 中 中ok文 o-k中 café a@b @ ab* ab** * a;t a;u;v a\;b
    a\b (a) a. a'b""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-s", {"keep_case": True}),
        ("babel_turkish", {"language": "tr"}),
        ("babel_vietnamese", {"language": "vi"}),
        ("babel_kazakh", {"language": "kk"}),
        ("babel_kurmanji", {"language": "kmr"}),
        ("-c", {"unit": "character"}),
        ("-c DH", {"unit": "character", "delete_hyphens": True}),
        ("-c NOASCII", {"unit": "character", "keep_ascii_words": True}),
        ("-c NOASCII DH", {"unit": "character", "keep_ascii_words": True, "delete_hyphens": True}),
    ],
)
def test_lengths_and_costs_equal_the_programs(flags, options, tmp_path):
    generator = random.Random(8)
    sides = [[" ".join(generator.choices(WORDS, k=6)) for _ in range(300)] for _ in "rh"]
    for name, texts in zip("rh", sides, strict=True):
        lines = (f"{text} (s-{row:03})\n" for row, text in enumerate(texts))
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
    arguments = f"sclite -r r trn -h h trn -i spu_id -e utf-8 {flags} -o pralign stdout".split()
    report = subprocess.run(
        [program("sctk"), *arguments], cwd=tmp_path, capture_output=True, check=True
    ).stdout
    expected = [list(map(int, row.split())) for row in re.findall(rb"#I\) ([\d ]+)", report)]
    counts = werdict.score(*sides, normalizer="sclite", alignment="sclite", **options).counts.tolist()

    def lengths_and_cost(hits, substitutions, deletions, insertions):
        paired = hits + substitutions
        return paired + deletions, paired + insertions, 4 * substitutions + 3 * (deletions + insertions)

    assert [lengths_and_cost(*row) for row in counts] == [lengths_and_cost(*row) for row in expected]


def test_hidden_markup():
    assert words(r"Word;tag b* * @ a\;b;c ;x É", normalizer="sclite") == "word b * a;b ; É"
