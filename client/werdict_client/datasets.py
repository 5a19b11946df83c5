"""The calls on datasets. A dataset is named as [TEAM/]NAME[@VERSION]."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Unpack, cast

from werdict_client.arguments import ReadSettings, Visibility
from werdict_client.bodies import Transcripts, body_of, json_body
from werdict_client.files import File
from werdict_client.shapes import Dataset, Leaderboard, Reference, Score
from werdict_client.transport import Transport, path_of


class DatasetFields(ReadSettings, total=False):
    description: str
    visibility: Visibility
    utterances: Iterable[Mapping[str, Any]]
    speakers: File
    labels: File


class DatasetCalls:
    _transport: Transport

    def create_dataset(
        self, name: str, reference: Transcripts | None = None, **fields: Unpack[DatasetFields]
    ) -> Dataset:
        """Store references as a dataset or its next version. The same references make no new version."""
        with body_of({"reference": reference}, {"name": name, **fields}, {}) as body:
            return cast(Dataset, self._transport.call("POST", path_of("datasets"), **body))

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

    def delete_dataset(self, dataset: str) -> None:
        """One version if the name has one, and otherwise all."""
        self._transport.call("DELETE", self._dataset_path(dataset))

    def leaderboard(self, dataset: str, *, signature: str | None = None) -> Leaderboard:
        path = self._dataset_path(dataset, "leaderboard")
        return cast(Leaderboard, self._transport.call("GET", path, params={"signature": signature}))

    def trend(self, dataset: str, *, limit: int | None = None, **filters: Any) -> Iterator[Score]:
        """Scores over time. Filters are the API's, such as `system` and `since`."""
        return self._transport.items(self._dataset_path(dataset, "trend"), filters, limit)

    def _dataset_path(self, dataset: str, *rest: str) -> str:
        team, _, name = dataset.rpartition("/")
        return path_of("datasets", team or self._transport.call("GET", path_of("me"))["team"], name, *rest)
