"""`werdict score` beside the `jiwer` command, as whole processes: `python -m benchmarks.command`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.corpora import SOURCE, short_utterances
from benchmarks.timing import children_time

PROGRAMS = Path(sys.executable).parent
# The share of jiwer's time to stay within.
TARGETS = {2_620: 5, 100_000: 0.5, 500_000: 0.25}


def run(words: list[object]) -> tuple[float, float, str]:
    """Seconds on the clock, seconds of CPU time, and the output."""
    started, before = time.perf_counter(), children_time()
    output = subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - started, children_time() - before, output


def best(commands: list[list[object]], repeats: int) -> list[tuple[float, float, str]]:
    """In turns, so that a busy moment falls on all alike."""
    rounds = [[run(words) for words in commands] for _ in range(repeats)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def write_files(folder: Path, count: int) -> tuple[Path, Path]:
    # The jiwer command skips a line of under two characters, and would then pair the wrong ones.
    pairs = [pair for pair in zip(*short_utterances(count + 1000), strict=True) if min(map(len, pair)) > 1]
    files = folder / "ref.txt", folder / "hyp.txt"
    for file, texts in zip(files, zip(*pairs[:count], strict=True), strict=True):
        file.write_text("\n".join(texts) + "\n")
    return files


def compare(count: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        reference, hypothesis = write_files(Path(folder), count)
        ours, theirs = best(
            [
                [PROGRAMS / "werdict", "score", reference, hypothesis, "--json"],
                [PROGRAMS / "jiwer", "-r", reference, "-h", hypothesis],
            ],
            repeats,
        )
        # The timed run also normalizes, which jiwer does not.
        plain = run([PROGRAMS / "werdict", "score", reference, hypothesis, "--json", "--normalizer", "none"])
    rates = json.loads(plain[2])["metrics"]["wer"], float(theirs[2])
    if abs(rates[0] - rates[1]) > 1e-9:
        raise SystemExit(f"The two disagree on {count:,} utterances: {rates}")
    target = f", target {TARGETS[count]}" if count in TARGETS else ""
    print(
        f"{count:>9,} utterances: werdict {ours[0]:.3f} s ({ours[1]:.2f} s of CPU time), "
        f"jiwer {theirs[0]:.3f} s, "
        f"ratio {ours[0] / theirs[0]:.2f} ({ours[1] / theirs[1]:.2f} in CPU time){target}"
    )


def with_markup(files: tuple[Path, Path]) -> list[Path]:
    """Return the same utterances as trn files, with an alternation in each reference."""
    marked = [file.with_suffix(".trn") for file in files]
    for file, trn, start in zip(files, marked, ("{ so / @ } ", ""), strict=True):
        lines = enumerate(file.read_text().splitlines())
        trn.write_text("".join(f"{start}{line} (a_{row})\n" for row, line in lines))
    return marked


def first_run(title: str, files: Sequence[Path]) -> None:
    """Time the command with no kernel compiled, as after an install, and then again."""
    words = [PROGRAMS / "werdict", "score", *files]
    with tempfile.TemporaryDirectory() as kernels, patch.dict(os.environ, NUMBA_CACHE_DIR=kernels):
        first, warm = run(words), best([words], 3)[0]
    print(
        f"{title}: {first[0]:.1f} s ({first[1]:.1f} s of CPU time), "
        f"{first[0] / warm[0]:.1f} times a warm one, target 6"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1, 2_620, 100_000])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    # The first of the repeats leaves both sides the bytecode that pip would have written.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    starts: dict[str, list[object]] = {
        "werdict --help": ["--help"],
        "werdict submit --help": ["submit", "--help"],
        "werdict score, two strings": ["score", "the cat sat on the mat", "the cat sat on a mat"],
    }
    commands = [[PROGRAMS / "werdict", *words] for words in starts.values()]
    run(commands[-1])
    for name, (seconds, cpu, _) in zip(starts, best(commands, arguments.repeats), strict=True):
        print(f"{name}: {seconds:.2f} s ({cpu:.2f} s of CPU time)")
    print(f"On {SOURCE}:")
    for count in arguments.counts:
        compare(count, arguments.repeats)
    with tempfile.TemporaryDirectory() as folder:
        files = write_files(Path(folder), 2_620)
        first_run("The first run", files)
        first_run("The first run with markup", with_markup(files))


if __name__ == "__main__":
    main()
