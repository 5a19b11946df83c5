"""Checking what a caller sends, from JSON, a form or a query string."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from werkzeug.datastructures import MultiDict

from werdict.errors import InputError
from werdict.formats import parse_json
from werdict.model.faults import explain
from werdict.model.limits import DEFAULT_LIMITS, Limits
from werdict.model.metric_specs import require_output
from werdict.model.options import Options
from werdict_service.paging import ORDINALS
from werdict_service.problems import Problem

MAX_WAIT_SECONDS = 60
MAX_PAGE_SIZE = 10_000


class Arguments(BaseModel):
    """Named values. A name that is not known is refused: ignoring it could change a score unseen."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    # In a form or a query string, the fields that may repeat and those that hold JSON.
    repeatable: ClassVar[frozenset[str]] = frozenset()
    json_valued: ClassVar[frozenset[str]] = frozenset()
    # Whether JSON must give each value in its own type, and not as text.
    strict_json: ClassVar[bool] = True

    @classmethod
    def from_json(cls, document: object) -> Self:
        if not isinstance(document, dict):
            raise Problem(422, "invalid_field", "The body is not a JSON object.", cls._list_of_names())
        return cls._checked(document, strict=cls.strict_json)

    @classmethod
    def from_form(cls, form: MultiDict[str, str], limits: Limits = DEFAULT_LIMITS) -> Self:
        """Read a form or a query string, where a blank value counts as none."""
        values: dict[str, Any] = {}
        for name, texts in form.lists():
            if any("\0" in text for text in texts):
                raise Problem(422, "invalid_field", "The value holds NUL.", "Remove it.", field=name)
            given = [text for text in texts if text]
            if not given and name in cls.model_fields:
                continue
            if name not in cls.model_fields:
                values[name] = None
            elif name in cls.repeatable:
                values[name] = [item for text in given for item in _listed(name, text)]
            elif len(given) > 1:
                raise Problem(422, "invalid_field", "The field is repeated.", "Give it once.", field=name)
            else:
                values[name] = (
                    parse_json(given[0], limits, field=name) if name in cls.json_valued else given[0]
                )
        return cls._checked(values, strict=False)

    @classmethod
    def _checked(cls, values: Mapping[str, Any], strict: bool) -> Self:
        try:
            return cls.model_validate(values, strict=strict)
        except ValidationError as invalid:
            faults = invalid.errors(include_input=False)
        # A misspelt name also leaves the right one missing, and is the better thing to report.
        fault = next((fault for fault in faults if fault["type"] == "extra_forbidden"), faults[0])
        if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
            raise cause
        field = ".".join(str(step)[:100] for step in fault["loc"][:2])
        described = cls.model_fields.get(str(fault["loc"][0])) if fault["loc"] else None
        remedy = (described and described.description) or "Correct it."
        if fault["type"] == "extra_forbidden" and described:
            inner = ".".join(str(step)[:100] for step in fault["loc"])
            raise Problem(422, "unknown_field", f"There is no field {inner!r}.", remedy, field=inner)
        if fault["type"] == "extra_forbidden":
            detail = f"There is no field or parameter {field!r} here."
            is_option = "options" in cls.model_fields and field in Options.model_fields
            remedy = (
                "It is an option: put it in the JSON object `options`." if is_option else cls._list_of_names()
            )
            raise Problem(422, "unknown_field", detail, remedy, field=field)
        detail = explain(fault)
        code = "invalid_option" if field == "options" else "invalid_field"
        raise Problem(422, code, detail[0].upper() + detail[1:], remedy, field=field or None)

    @classmethod
    def _list_of_names(cls) -> str:
        return f"The names are: {', '.join(cls.model_fields)}." if cls.model_fields else "Leave it out."


def _listed(name: str, text: str) -> list[Any]:
    if text.startswith("[") and text.endswith("]"):
        return list(parse_json(text, field=name))
    return [item.strip() for item in text.split(",") if item.strip()]


def _known_metric(name: str) -> str:
    require_output(name)
    return name


Metric = Annotated[
    str, AfterValidator(_known_metric), Field(description="Any metric's name, such as cer or keyword_recall.")
]


class Waiting(Arguments):
    wait: Annotated[float, Field(ge=0, le=MAX_WAIT_SECONDS)] = Field(
        0, description=f"Seconds to wait for the end, up to {MAX_WAIT_SECONDS}."
    )


class Paging(Arguments):
    limit: int = Field(100, ge=1, le=MAX_PAGE_SIZE, description=f"Items a page, up to {MAX_PAGE_SIZE:,}.")
    cursor: str | None = Field(None, max_length=500, description="The `next_cursor` of the page before.")

    @property
    def offset(self) -> int:
        """The place of the page's first item, in a list that is paged by position."""
        return ORDINALS.read(self.cursor) or 0

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + self.limit)


def _drop_defaults(schema: dict[str, Any]) -> None:
    for field in schema["properties"].values():
        field.pop("default", None)


class Changes(Arguments):
    """What is left out stays. So the schema shows no defaults, which a generated client would send."""

    model_config = ConfigDict(json_schema_extra=_drop_defaults)
