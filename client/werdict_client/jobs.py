"""The calls on jobs, their results, comparisons and gates."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Unpack, cast

from werdict_client.arguments import ExportFormat, GateRules, Labels, ReadSettings, ReportFormat
from werdict_client.bodies import Transcripts, body_of, json_body
from werdict_client.errors import JobFailedError, WaitTimeoutError
from werdict_client.files import File
from werdict_client.shapes import (
    ChangedSlice,
    ChangedUtterance,
    ChangedWord,
    Comparison,
    ErrorAnalysis,
    Gate,
    Job,
    MetricEstimate,
    Slices,
    Utterance,
)
from werdict_client.transport import Transport, once, path_of
from werdict_client.waiting import UNFINISHED, deadline_after, poll

OnProgress = Callable[[Job], object]


class RescoreFields(Labels, total=False):
    options: Mapping[str, Any]
    dataset: str
    ignore_extra_hypotheses: bool
    idempotency_key: str


class JobFields(Labels, ReadSettings, total=False):
    options: Mapping[str, Any]
    dataset: str
    utterances: Iterable[Mapping[str, Any]]
    pairs: File
    speakers: File
    labels: File
    entities: File
    glm: File
    idempotency_key: str


class JobCalls:
    _transport: Transport

    def score(
        self,
        reference: Transcripts | None = None,
        hypothesis: Transcripts | None = None,
        *,
        timeout: float | None = None,
        on_progress: OnProgress | None = None,
        **fields: Unpack[JobFields],
    ) -> Job:
        """Submit a job and wait until it has succeeded."""
        job = self.submit(reference, hypothesis, **fields)
        return self.wait(job["id"], timeout=timeout, on_progress=on_progress)

    def submit(
        self,
        reference: Transcripts | None = None,
        hypothesis: Transcripts | None = None,
        **fields: Unpack[JobFields],
    ) -> Job:
        """Submit a job without waiting. A side is a text, a list of texts, or a Path to a file or folder."""
        headers = once(fields.pop("idempotency_key", None))
        with body_of({"reference": reference, "hypothesis": hypothesis}, fields, headers) as body:
            return cast(Job, self._transport.call("POST", path_of("jobs"), **body))

    def rescore(self, job_id: str, **fields: Unpack[RescoreFields]) -> Job:
        """Submit a job's input again, without waiting. `options` are changes to the old job's."""
        headers = once(fields.pop("idempotency_key", None))
        path = path_of("jobs", job_id, "rescore")
        return cast(Job, self._transport.call("POST", path, **json_body(fields, headers)))

    def wait(
        self, job_id: str, *, timeout: float | None = None, on_progress: OnProgress | None = None
    ) -> Job:
        """Return the job once it has succeeded, or raise JobFailedError or WaitTimeoutError."""
        return cast(
            Job, _succeeded(poll(self._transport, "GET", path_of("jobs", job_id), timeout, on_progress))
        )

    def job(self, job_id: str) -> Job:
        return cast(Job, self._transport.call("GET", path_of("jobs", job_id)))

    def jobs(self, *, limit: int | None = None, **filters: Any) -> Iterator[Job]:
        """Iterate over the history, newest first. Filters are the API's, such as `system` and `tag`."""
        return self._transport.items(path_of("jobs"), filters, limit)

    def update(self, job_id: str, **labels: Unpack[Labels]) -> Job:
        """Replace the labels that are given. `visibility="organization"` shares the job."""
        return cast(Job, self._transport.call("PATCH", path_of("jobs", job_id), **json_body(labels)))

    def cancel(self, job_id: str) -> Job:
        return cast(Job, self._transport.call("POST", path_of("jobs", job_id, "cancel")))

    def delete(self, job_id: str) -> None:
        self._transport.call("DELETE", path_of("jobs", job_id))

    def utterances(self, job_id: str, *, limit: int | None = None, **filters: Any) -> Iterator[Utterance]:
        """Iterate over aligned utterances. Filters are the API's, such as `sort`, `id` and `word`."""
        return self._transport.items(path_of("jobs", job_id, "utterances"), filters, limit)

    def errors(self, job_id: str, *, limit: int = 20) -> ErrorAnalysis:
        """Return the error analysis, with at most `limit` entries in each list."""
        path = path_of("jobs", job_id, "errors")
        return cast(ErrorAnalysis, self._transport.call("GET", path, params={"limit": limit}))

    def interval(self, job_id: str, metric: str = "error_rate") -> MetricEstimate:
        """Return any metric of the whole job, with its 95% interval."""
        path = path_of("jobs", job_id, "interval")
        return cast(MetricEstimate, self._transport.call("GET", path, params={"metric": metric}))

    def slices(
        self, job_id: str, by: str | None = None, *, metric: str | None = None, limit: int | None = None
    ) -> Slices:
        """Return the metrics for each speaker, recording, length or value of a metadata key."""
        pages = list(
            self._transport.pages(
                path_of("jobs", job_id, "slices"), {"by": by, "metric": metric}, limit or None
            )
        )
        items = [item for page in pages for item in page["items"]]
        del pages[0]["next_cursor"], pages[0]["keys"]
        return cast(Slices, pages[0] | {"items": items})

    def export(
        self,
        job_id: str,
        format: ExportFormat = "csv",
        *,
        table: str | None = None,
        by: str | None = None,
        metric: str | None = None,
    ) -> Iterator[bytes]:
        """Iterate over a file's chunks. For CSV, `table` names another table than the utterances."""
        params = {"format": format, "table": table, "by": by, "metric": metric}
        return self._transport.download(path_of("jobs", job_id, "export"), params)

    def compare(
        self, baseline: str, candidate: str, *, metric: str = "error_rate", timeout: float | None = None
    ) -> Comparison:
        """Compare two jobs, and wait for the verdict."""
        deadline = deadline_after(timeout)
        for job_id in (baseline, candidate):
            self.wait(job_id, timeout=deadline - time.monotonic())
        body = json_body({"baseline": baseline, "candidate": candidate, "metric": metric}, once(None))
        started = self._transport.call("POST", path_of("comparisons"), **body)
        return self.comparison(started["id"], timeout=deadline - time.monotonic())

    def comparison(self, comparison_id: str, *, timeout: float | None = None) -> Comparison:
        """Return a comparison once it has succeeded."""
        return cast(
            Comparison,
            _succeeded(poll(self._transport, "GET", path_of("comparisons", comparison_id), timeout)),
        )

    def comparisons(self, *, job: str | None = None, limit: int | None = None) -> Iterator[Comparison]:
        return self._transport.items(path_of("comparisons"), {"job": job}, limit)

    def changed_utterances(
        self, comparison_id: str, change: str = "any", *, limit: int | None = None
    ) -> Iterator[ChangedUtterance]:
        """Iterate over those that got `worse`, `better`, either (`any`) or neither (`unchanged`)."""
        return self._transport.items(
            path_of("comparisons", comparison_id, "utterances"), {"change": change}, limit
        )

    def changed_words(
        self, comparison_id: str, change: str = "any", *, limit: int | None = None
    ) -> Iterator[ChangedWord]:
        return self._transport.items(
            path_of("comparisons", comparison_id, "words"), {"change": change}, limit
        )

    def changed_slices(
        self, comparison_id: str, by: str, *, limit: int | None = None
    ) -> Iterator[ChangedSlice]:
        return self._transport.items(path_of("comparisons", comparison_id, "slices"), {"by": by}, limit)

    def export_comparison(
        self, comparison_id: str, format: ReportFormat = "csv", *, table: str | None = None
    ) -> Iterator[bytes]:
        """Iterate over the chunks of a comparison's report, or of one of its tables."""
        path = path_of("comparisons", comparison_id, "export")
        return self._transport.download(path, {"format": format, "table": table})

    def delete_comparison(self, comparison_id: str) -> None:
        self._transport.call("DELETE", path_of("comparisons", comparison_id))

    def gate(
        self,
        job_id: str,
        *,
        baseline: str | None = None,
        timeout: float | None = None,
        **rules: Unpack[GateRules],
    ) -> Gate:
        """Pass or fail a job, once it has ended. Limits are fractions, or text such as "12%"."""
        body = json_body({"baseline": baseline, **rules})
        gate: Gate = poll(self._transport, "POST", path_of("jobs", job_id, "gate"), timeout, **body)
        if not gate["pending"]:
            return gate
        if gate["comparison"]:
            raise WaitTimeoutError(self._transport.call("GET", path_of("comparisons", gate["comparison"])))
        if gate["derived"]:
            raise WaitTimeoutError(self.job(gate["derived"][0]["job"]))
        job = self.job(job_id)
        raise WaitTimeoutError(self.job(baseline) if baseline and job["status"] not in UNFINISHED else job)

    def gate_report(
        self,
        job_id: str,
        *,
        baseline: str | None = None,
        timeout: float | None = None,
        **rules: Unpack[GateRules],
    ) -> Iterator[bytes]:
        """Return the HTML report of the job or the comparison, under the gate's judgement, in chunks."""
        self.gate(job_id, baseline=baseline, timeout=timeout, **rules)
        body = json_body({"baseline": baseline, **rules})
        return self._transport.download(path_of("jobs", job_id, "gate"), {"format": "html"}, "POST", **body)


def _succeeded(work: Job | Comparison) -> Job | Comparison:
    if work["status"] in UNFINISHED:
        raise WaitTimeoutError(work)
    if work["status"] != "succeeded":
        raise JobFailedError(work)
    return work
