"""Which steps of an alignment a filter on words is about."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from werdict.model.schemas.result import StepDict


class Highlight(NamedTuple):
    """A word to point out, perhaps only where it has one kind of error."""

    word: str = ""
    replaced_by: str | None = None
    error: str | None = None

    @classmethod
    def of(cls, filters: Mapping[str, Any]) -> "Highlight":
        word = filters.get("word") or (filters.get("keyword") or "").partition(" ")[0]
        return cls(word, filters.get("replaced_by"), filters.get("error"))

    def is_in(self, step: "StepDict | None") -> bool:
        if not (self.word and step):
            return False
        ref, hyp = step["reference"], step["hypothesis"]
        if self.replaced_by:
            return (ref, hyp) == (self.word, self.replaced_by)
        if self.error in (None, "", "none"):
            words = [ref, hyp]
        else:
            words = [ref or hyp] if step["op"] != "hit" and self.error in ("any", step["op"]) else []
        return self.word in words or self.word.casefold() in words
