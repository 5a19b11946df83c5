"""Pages of a list, and the opaque cursors that lead from one to the next."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

from pydantic import AwareDatetime, Field, TypeAdapter
from typing_extensions import TypedDict

from werdict_service.problems import Problem

_Item = TypeVar("_Item")
_Row = TypeVar("_Row")
_Position = TypeVar("_Position")

# Within what an integer column of either database holds.
_Ordinal = Annotated[int, Field(ge=0, lt=2**62)]
_Time = Annotated[AwareDatetime, Field(gt=datetime(2, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))]
Id = Annotated[str, Field(pattern=r"^\w+$")]


class Page(TypedDict, Generic[_Item]):
    items: list[_Item]
    next_cursor: str | None


class Cursors(Generic[_Position]):
    """Writes and reads one kind of position in a list."""

    def __init__(self, shape: TypeAdapter[_Position]) -> None:
        self._shape = shape

    def write(self, position: _Position) -> str:
        return urlsafe_b64encode(self._shape.dump_json(position)).decode().rstrip("=")

    def read(self, cursor: str | None) -> _Position | None:
        if cursor is None:
            return None
        try:
            return self._shape.validate_json(urlsafe_b64decode(cursor + "=="), strict=True)
        except ValueError:
            remedy = "Pass `next_cursor` on as it came, with the same filters and order."
            detail = "The cursor is not one of this list's."
            raise Problem(422, "invalid_cursor", detail, remedy, field="cursor") from None

    def page(
        self,
        rows: Sequence[_Row],
        limit: int,
        view: Callable[[_Row], _Item],
        position: Callable[[_Row], _Position],
    ) -> Page[_Item]:
        """Make a page from up to `limit + 1` rows: the one over shows that another page follows."""
        cursor = self.write(position(rows[limit - 1])) if len(rows) > limit else None
        return {"items": [view(row) for row in rows[:limit]], "next_cursor": cursor}


ORDINALS: Cursors[int] = Cursors(TypeAdapter(_Ordinal))
BY_TIME: Cursors[tuple[datetime, str]] = Cursors(TypeAdapter(tuple[_Time, Id]))


def cursor_after(start: int, shown: int, total: int) -> str | None:
    """Return the next page's cursor in a list that never changes, or None after the last page."""
    return ORDINALS.write(start + shown) if start + shown < total else None
