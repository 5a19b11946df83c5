"""Beside the sclite program, on the same trn files: python -m benchmarks.sclite

We are warm and in process, and our time covers reading, aligning, verifying and the whole result.
"""

import re
import sys
import tempfile
from pathlib import Path

from benchmarks import corpora
from benchmarks.engine import normalized
from benchmarks.timing import best_time, children_time
from tests.nist.sctk import options_for, run_sclite, score_files, trn
from tests.prerequisites import DATA

_HOUR_OF_WORDS = 9_000
_HESITATION = re.compile(r"\b(?:uh|um)\b")
_CONTRACTION = re.compile(r"\b([a-z]+)'(s|re|ve|ll)\b")
_EXPANSIONS = {"s": ["is", "has"], "re": ["are"], "ve": ["have"], "ll": ["will"]}


def with_alternations(text: str) -> str:
    """Hesitations may be either or absent, and contractions may be spelled out."""

    def choices(match: re.Match[str]) -> str:
        return "{ " + " / ".join([match[0], *(f"{match[1]} {verb}" for verb in _EXPANSIONS[match[2]])]) + " }"

    return _HESITATION.sub("{ uh / um / @ }", _CONTRACTION.sub(choices, text))


def race(title: str, reference: str, hypothesis: str) -> None:
    def ours() -> dict[str, int]:
        metrics: dict[str, int] = score_files(
            {"ref.trn": reference}, {"hyp.trn": hypothesis}, **options_for("")
        ).to_dict()["metrics"]
        return metrics

    counts = [ours()[name] for name in ("hits", "substitutions", "deletions", "insertions")]
    times = []
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "ref.trn"), Path(folder, "hyp.trn")
        for path, text in zip(paths, (reference, hypothesis), strict=True):
            path.write_text(text)
        for _ in range(3):
            start = children_time()
            report = run_sclite(*paths, "", "rsum")
            times.append(children_time() - start)
    theirs = [*map(int, re.findall(r"\d+", report.partition("| Sum")[2])[2:6])]
    if counts != theirs:
        sys.exit(f"{title}: sclite counts {theirs}, and werdict {counts}.")
    seconds = best_time(ours)
    print(f"{title:62}{min(times) * 1e3:10.0f}{seconds * 1e3:10.1f}{min(times) / seconds:8.1f}", flush=True)


def main() -> None:
    print(f"{'CPU time in ms, on ' + corpora.SOURCE:62}{'sclite':>10}{'werdict':>10}{'ratio':>8}")
    if DATA.is_dir():
        short = [(DATA / "short" / name).read_text() for name in ("ref.trn", "rnnt.trn")]
    else:
        short = [trn(side) for side in corpora.short_utterances(2620)]
    race("2,620 short utterances", *short)
    calls = zip(*map(normalized, corpora.calls()), strict=True)
    said, heard = min(calls, key=lambda call: abs(len(call[0].split()) - _HOUR_OF_WORDS))
    title, marked = f"A call of {len(said.split()):,} words", with_alternations(said)
    race(title, trn([said]), trn([heard]))
    race(f"{title}, {marked.count('{')} alternations", trn([marked]), trn([heard]))
    race(f"{title}, alternations on both sides", trn([marked]), trn([with_alternations(heard)]))


if __name__ == "__main__":
    main()
