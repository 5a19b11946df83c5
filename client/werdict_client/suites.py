"""The calls on suites. A suite is named as [TEAM/]NAME."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Unpack, cast

from werdict_client.arguments import GateRules, Ranking, ReportFormat, SuiteChanges, SystemChoice
from werdict_client.bodies import json_body
from werdict_client.errors import InvalidInputError, WaitTimeoutError
from werdict_client.jobs import JobCalls, JobFields
from werdict_client.shapes import Job, Suite, SuiteGate, SuiteLeaderboard
from werdict_client.transport import path_of
from werdict_client.waiting import UNFINISHED, poll


class SuiteCalls(JobCalls):
    def create_suite(self, name: str, datasets: Sequence[str], *, description: str | None = None) -> Suite:
        """Make a suite. A dataset that is named without a version follows the latest."""
        body = json_body({"name": name, "datasets": datasets, "description": description})
        return cast(Suite, self._transport.call("POST", path_of("suites"), **body))

    def suites(self, *, team: str | None = None, limit: int | None = None) -> Iterator[Suite]:
        return self._transport.items(path_of("suites"), {"team": team}, limit)

    def suite(self, suite: str) -> Suite:
        return cast(Suite, self._transport.call("GET", self._suite_path(suite)))

    def update_suite(self, suite: str, **changes: Unpack[SuiteChanges]) -> Suite:
        """Replace what is given. `visibility="organization"` shares the suite, but none of its datasets."""
        return cast(Suite, self._transport.call("PATCH", self._suite_path(suite), **json_body(changes)))

    def delete_suite(self, suite: str) -> None:
        self._transport.call("DELETE", self._suite_path(suite))

    def submit_suite(
        self,
        suite: str,
        folder: str | os.PathLike[str],
        *,
        partial: bool = False,
        **fields: Unpack[JobFields],
    ) -> dict[str, Job]:
        """Submit a system's outputs without waiting, and return the jobs by dataset.

        The folder has a file or folder named for each dataset, such as calls.txt, or with `partial` for some.
        """
        if not fields.get("system"):
            raise InvalidInputError("A suite goes by the names of systems. Give `system`.")
        datasets = {member["name"]: member["dataset"] for member in self.suite(suite)["members"]}
        outputs = _outputs(Path(folder), list(datasets))
        if not outputs or (outputs.keys() != datasets.keys() and not partial):
            lacking = ", ".join(name for name in datasets if name not in outputs) or "the suite's datasets"
            remedy = "Name a file or folder for each dataset, as in calls.txt, or set `partial`."
            raise InvalidInputError(f"{folder} has no output for {lacking}. {remedy}")
        key, jobs = fields.pop("idempotency_key", None), {}
        for name, path in outputs.items():
            own: JobFields = {**fields, "dataset": datasets[name]}
            if key:
                own["idempotency_key"] = f"{key}:{name}"
            jobs[name] = self.submit(hypothesis=path, **own)
        return jobs

    def suite_leaderboard(
        self, suite: str, *, timeout: float | None = None, **ranking: Unpack[Ranking]
    ) -> SuiteLeaderboard:
        """Return the ranking once no run is pending or, after `timeout`, as it stands."""
        path = self._suite_path(suite, "leaderboard")
        return cast(SuiteLeaderboard, poll(self._transport, "GET", path, timeout, params=ranking))

    def export_suite_leaderboard(
        self,
        suite: str,
        format: ReportFormat = "csv",
        *,
        timeout: float | None = None,
        **ranking: Unpack[Ranking],
    ) -> Iterator[bytes]:
        self.suite_leaderboard(suite, timeout=timeout, **ranking)
        path = self._suite_path(suite, "leaderboard", "export")
        return self._transport.download(path, {"format": format, **ranking})

    def gate_suite(
        self,
        suite: str,
        candidate: SystemChoice,
        *,
        baseline: SystemChoice | None = None,
        timeout: float | None = None,
        **rules: Unpack[GateRules],
    ) -> SuiteGate:
        """Pass or fail a system, such as `{"system": "asr", "checkpoint": "9000"}`, on every dataset."""
        body = json_body({"candidate": candidate, "baseline": baseline, **rules})
        gate: SuiteGate = poll(self._transport, "POST", self._suite_path(suite, "gate"), timeout, **body)
        if gate["pending"]:
            sides = filter(None, (gate["candidate"], gate["baseline"]))
            jobs = [self.job(job_id) for side in sides for job_id in side["jobs"].values()]
            raise WaitTimeoutError(min(jobs, key=lambda job: job["status"] not in UNFINISHED))
        return gate

    def _suite_path(self, suite: str, *rest: str) -> str:
        return self._transport.path_in_team("suites", suite, *rest)


def _outputs(folder: Path, names: Sequence[str]) -> Mapping[str, Path]:
    """Find each dataset's output. Another team's may lie in a folder named for that team."""
    if not folder.is_dir():
        raise InvalidInputError(f"There is no folder {folder}.")
    places: dict[Path, str] = {}
    for name in names:
        bare = folder / name.rpartition("/")[2]
        is_shared = sum(other.rpartition("/")[2] == bare.name for other in names) > 1
        places[folder / name if is_shared or (folder / name).parent.is_dir() else bare] = name
    found: dict[str, Path] = {}
    for path in sorted(
        {entry for place in places if place.parent.is_dir() for entry in place.parent.iterdir()}
    ):
        # Of `read` and `read.de`, the file read.de.txt is the second's.
        fitting = [place for place in places if f"{path}.".startswith(f"{place}.")]
        if fitting and found.setdefault(name := places[max(fitting)], path) != path:
            raise InvalidInputError(
                f"Both {found[name]} and {path} are named for {name}. Keep one of them there."
            )
    return {name: found[name] for name in names if name in found}
