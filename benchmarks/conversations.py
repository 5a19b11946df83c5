"""Conversations beside meeteval: python -m benchmarks.conversations [--skip-slow]

Both are warm and in process, and start from the files. Ours ends with verified counts. meeteval's tcORC-WER
takes minutes, and --skip-slow leaves it out.
"""

import json
import logging
import resource
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import meeteval

import werdict
from benchmarks.timing import best_time
from tests.prerequisites import DATA

Segments = list[dict[str, Any]]
FILES = [DATA / "conversations" / f"meeting.{side}.json" for side in ("ref", "hyp")]


def rewritten(folder: Path, name: str, change: Callable[[Segments], Segments]) -> list[Path]:
    paths = [folder / f"{name}.{path.name}" for path in FILES]
    for source, path in zip(FILES, paths, strict=True):
        path.write_text(json.dumps(change(json.loads(source.read_text()))))
    return paths


def one_after_another(segments: Segments) -> Segments:
    """The same words in the same order, with no overlap."""
    ordered = sorted(segments, key=lambda segment: segment["start_time"])
    return [
        segment | {"end_time": min(segment["end_time"], following["start_time"])}
        for segment, following in zip(ordered, [*ordered[1:], {"start_time": 1e9}], strict=True)
    ]


def ten_times(segments: Segments) -> Segments:
    return [
        segment | {name: round(segment[name] + 4200 * copy, 3) for name in ("start_time", "end_time")}
        for copy in range(10)
        for segment in segments
    ]


def ours(files: list[Path], metric: str, normalizer: Any = "none") -> Callable[[], int]:
    def errors() -> int:
        asked = [] if metric == "error_rate" else [metric]
        result = werdict.score_files(*files, normalizer=normalizer, extra_metrics=asked)
        return int(result.ratio(metric).numerators.sum())

    return errors


def theirs(metric: str) -> Callable[[], int]:
    collar = {} if metric == "cpwer" else {"collar": 5}
    return lambda: sum(getattr(meeteval.wer, metric)(*map(str, FILES), **collar).values()).errors


def main() -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        apart = rewritten(Path(folder), "apart", one_after_another)
        longer = rewritten(Path(folder), "longer", ten_times)
        for normalizer in ("standard", "spoken"):
            mixed, plain = (ours(files, "error_rate", normalizer) for files in (FILES, apart))
            print(f"error_rate under {normalizer}: {mixed():,} errors, and {plain():,} without overlap")
            times = best_time(mixed), best_time(plain)
            print(f"  {times[0]:.3f} s against {times[1]:.3f} s, {times[0] / times[1]:.1f}× the time")
        for metric in ("cpwer", "tcpwer"):
            print(f"{metric} under spoken: {best_time(ours(FILES, metric, 'spoken')):.3f} s")
        times = {}
        for metric in ("cpwer", "tcpwer", "tcorcwer"):
            errors, times[metric] = ours(FILES, metric)(), best_time(ours(FILES, metric))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            print(
                f"{metric}: {errors:,} errors in {times[metric]:.3f} s, with a peak of {peak:.0f} MB so far"
            )
        for metric in ("tcpwer", "tcorcwer"):
            factor = best_time(ours(longer, metric)) / times[metric]
            print(f"{metric} of ten times the length: {factor:.1f}× the time")
    for metric in ("cpwer", "tcpwer", *["tcorcwer"] * ("--skip-slow" not in sys.argv)):
        found: list[int] = []
        seconds = best_time(lambda metric=metric, found=found: found.append(theirs(metric)()))
        print(
            f"meeteval's {metric}: {found[0]:,} errors, {seconds:.2f} s, {seconds / times[metric]:.1f}× ours"
        )


if __name__ == "__main__":
    main()
