"""The calls on datasets. A dataset is named as [TEAM/]NAME[@VERSION]."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Unpack, cast

from werdict_client.arguments import Ranking, ReadSettings, ReportFormat, Visibility
from werdict_client.bodies import Transcripts, body_of, json_body
from werdict_client.errors import WaitTimeoutError
from werdict_client.files import File
from werdict_client.shapes import (
    Dataset,
    Leaderboard,
    Reference,
    ReferenceChange,
    Review,
    Score,
    StoredVersion,
    Suspect,
)
from werdict_client.transport import Transport, path_of
from werdict_client.waiting import poll


class DatasetFields(ReadSettings, total=False):
    description: str
    visibility: Visibility
    utterances: Iterable[Mapping[str, Any]]
    speakers: File
    labels: File
    entities: File
    options: Mapping[str, Any]
    allow_fewer: bool
    drop_labels: bool


class CorrectionFields(ReadSettings, total=False):
    description: str | None
    note: str | None


class DatasetCalls:
    _transport: Transport

    def create_dataset(
        self, name: str, reference: Transcripts | None = None, **fields: Unpack[DatasetFields]
    ) -> StoredVersion:
        """Store references as a dataset or its next version. The same references make no new version."""
        with body_of({"reference": reference}, {"name": name, **fields}, {}) as body:
            return cast(StoredVersion, self._transport.call("POST", path_of("datasets"), **body))

    def datasets(self, *, team: str | None = None, limit: int | None = None) -> Iterator[Dataset]:
        return self._transport.items(path_of("datasets"), {"team": team}, limit)

    def dataset(self, dataset: str) -> Dataset:
        return cast(Dataset, self._transport.call("GET", self._dataset_path(dataset)))

    def references(self, dataset: str, *, limit: int | None = None) -> Iterator[Reference]:
        # By its id, so that every page is of one version.
        return self._transport.items(self._dataset_path(self.dataset(dataset)["id"], "utterances"), {}, limit)

    def share_dataset(self, dataset: str, visibility: Visibility = "organization") -> Dataset:
        body = json_body({"visibility": visibility})
        return cast(Dataset, self._transport.call("PATCH", self._dataset_path(dataset), **body))

    def set_rules(self, dataset: str, options: Mapping[str, Any]) -> Dataset:
        """Replace the options that jobs on a dataset take, and that its leaderboards go by."""
        body = json_body({"options": options})
        return cast(Dataset, self._transport.call("PATCH", self._dataset_path(dataset), **body))

    def suspects(
        self, dataset: str, *, limit: int | None = None, timeout: float | None = None
    ) -> Iterator[Suspect]:
        """Iterate over likely faults in the references, likeliest first, once every system is scored."""
        path = self._dataset_path(self.dataset(dataset)["id"], "suspects")
        self._settled(path, timeout, {"limit": 1})
        return self._transport.items(path, {}, limit)

    def accept(self, suspect: Suspect, replacement: str | None = None, *, note: str | None = None) -> Review:
        """Accept a suspect's replacement, or your own for the same characters, for the next version."""
        text = suspect["replacement"] if replacement is None else replacement
        return self._decide(suspect, reference=text, span=suspect["span"], note=note)

    def dismiss(self, suspect: Suspect, *, note: str | None = None) -> Review:
        """Record that the reference is right at this place, so that it is not listed again."""
        return self._decide(suspect, note=note)

    def reviews(self, dataset: str, *, limit: int | None = None) -> Iterator[Review]:
        """Iterate over the dismissed places, and the accepted changes that are in no version yet."""
        return self._transport.items(self._dataset_path(dataset, "reviews"), {}, limit)

    def undo_review(self, dataset: str, review_id: str) -> None:
        self._transport.call("DELETE", self._dataset_path(dataset, "reviews", review_id))

    def publish_reviews(self, dataset: str, *, description: str | None = None) -> StoredVersion:
        """Make the next version from every accepted change."""
        path, body = (
            self._dataset_path(dataset, "reviews", "publish"),
            json_body({"description": description}),
        )
        return cast(StoredVersion, self._transport.call("POST", path, **body))

    def correct_dataset(
        self,
        dataset: str,
        utterances: Iterable[Mapping[str, Any]] | None = None,
        *,
        files: File | Iterable[File] | None = None,
        **fields: Unpack[CorrectionFields],
    ) -> StoredVersion:
        """Make the next version from dicts of `id`, `reference` and `note`, or from files."""
        path = self._dataset_path(dataset, "corrections")
        with body_of({"reference": files}, {"utterances": utterances, **fields}, {}) as body:
            return cast(StoredVersion, self._transport.call("POST", path, **body))

    def changes(
        self, dataset: str, *, since: int | None = None, limit: int | None = None
    ) -> Iterator[ReferenceChange]:
        """Iterate over what differs from an earlier version, by default the one before."""
        return self._transport.items(
            self._dataset_path(self.dataset(dataset)["id"], "changes"), {"since": since}, limit
        )

    def delete_dataset(self, dataset: str) -> None:
        """Delete one version if the name has one, and otherwise all."""
        self._transport.call("DELETE", self._dataset_path(dataset))

    def leaderboard(
        self,
        dataset: str,
        *,
        signature: str | None = None,
        timeout: float | None = None,
        **ranking: Unpack[Ranking],
    ) -> Leaderboard:
        """Return the ranking once no run is pending or, after `timeout`, as it stands."""
        path = self._dataset_path(dataset, "leaderboard")
        return cast(
            Leaderboard,
            poll(self._transport, "GET", path, timeout, params={"signature": signature, **ranking}),
        )

    def export_leaderboard(
        self,
        dataset: str,
        format: ReportFormat = "csv",
        *,
        signature: str | None = None,
        timeout: float | None = None,
        **ranking: Unpack[Ranking],
    ) -> Iterator[bytes]:
        """Iterate over the chunks of a leaderboard's report or table, as they arrive."""
        ranked = self.leaderboard(dataset, signature=signature, timeout=timeout, **ranking)["dataset"]
        params = {"format": format, "signature": signature, **ranking}
        return self._transport.download(self._dataset_path(ranked, "leaderboard", "export"), params)

    def trend(self, dataset: str, *, limit: int | None = None, **filters: Any) -> Iterator[Score]:
        """Iterate over scores by time, or with `order="checkpoint"` by that. Filters are the API's."""
        path = self._dataset_path(dataset, "trend")
        if filters.get("fill"):
            self._settled(path, None, filters | {"limit": limit or 10_000})
        return self._transport.items(path, filters, limit)

    def _decide(self, suspect: Suspect, **decision: object) -> Review:
        body = json_body({"id": suspect["id"], "place": suspect["place"], **decision})
        return cast(
            Review, self._transport.call("POST", self._dataset_path(suspect["dataset"], "reviews"), **body)
        )

    def _settled(self, path: str, timeout: float | None, params: Mapping[str, Any]) -> None:
        if pending := poll(self._transport, "GET", path, timeout, params=params)["pending"]:
            raise WaitTimeoutError(self._transport.call("GET", path_of("jobs", pending[0]["job"])))

    def _dataset_path(self, dataset: str, *rest: str) -> str:
        return self._transport.path_in_team("datasets", dataset, *rest)
