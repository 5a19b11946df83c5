"""How long a suite's leaderboard takes, beside that of one of its datasets.

    python -m benchmarks.suite [--datasets 10] [--systems 50] [--utterances 3000] [--no-speakers]

With `--datasets 1` it makes no suite, and so also runs on a release that has none.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from tests.harness.backends import running_backend
from tests.service.callers import Service, file

REPEATS = 7


def fill(caller, name, systems, utterances, speakers):
    chance = random.Random(name)
    words = [f"w{number}" for number in range(500)]
    texts = {f"{name}-{row:06}": chance.choices(words, k=8) for row in range(utterances)}

    def lines(rate):
        heard = (
            (key, ("x" if chance.random() < rate else word for word in text)) for key, text in texts.items()
        )
        return file("".join(f"{key} {' '.join(text)}\n" for key, text in heard))

    form = {"name": name, "reference": lines(0)}
    if speakers:
        form["speakers"] = file("".join(f"{key} s{row // 75}\n" for row, key in enumerate(texts)))
    caller.call("POST", "/v1/datasets", data=form, status=201)
    for system in range(systems):
        hypothesis, options = lines(0.05 + system / 1000), '{"normalizer": "standard"}'
        caller.score_files(dataset=name, system=f"system-{system}", hypothesis=hypothesis, options=options)


def timed(caller, path, systems):
    client, headers = caller.service.app.test_client(), {"Authorization": f"Bearer {caller.key}"}
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        reply = client.get(f"{path}/leaderboard", headers=headers)
        times.append(time.process_time() - started)
        assert sum(bool(row["rank"]) for row in reply.json["items"]) == systems
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser()
    for name, default in (("datasets", 10), ("systems", 50), ("utterances", 3000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--no-speakers", dest="speakers", action="store_false")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_backend(Path(folder), max_requests_per_minute=10**6) as backend,
    ):
        caller, names = Service(backend).caller("asr", "writer"), [f"set{n}" for n in range(given.datasets)]
        for name in names:
            fill(caller, name, given.systems, given.utterances, given.speakers)
        one = timed(caller, "/v1/datasets/asr/set0", given.systems)
        print(f"One dataset: {1000 * one:.0f} ms of CPU time")
        if len(names) > 1:
            caller.call("POST", "/v1/suites", {"name": "all", "datasets": names}, 201)
            whole = timed(caller, "/v1/suites/asr/all", given.systems)
            print(f"A suite of {len(names)}: {1000 * whole:.0f} ms, {whole / one:.1f} times as long")


if __name__ == "__main__":
    main()
