"""Command-line options made from the engine's models, so that each name stands once."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click
from click.core import ParameterSource

from werdict.errors import InputError
from werdict_cli.inputs import may_name_a_file

if TYPE_CHECKING:
    from pydantic import BaseModel
    from pydantic.fields import FieldInfo

# Where a context keeps the values that were given, by model.
_GIVEN = "werdict.given"


def scoring_flags(negatable: bool = False) -> list[click.Option]:
    from werdict.model.options import Options

    return _flags("options", Options, negatable=negatable)


def reading_flags(keep: Callable[[str], bool] = bool) -> list[click.Option]:
    from werdict.formats.settings import ReadSettings

    return [flag for flag in _flags("settings", ReadSettings) if keep(str(flag.name))]


def query_flags() -> list[click.Option]:
    from werdict.analysis.query import UtteranceQuery

    return _flags("query", UtteranceQuery)


def gate_flags() -> list[click.Option]:
    from werdict.statistics.gate_rules import Rule

    return _flags("rules", Rule)


def given(group: Literal["options", "settings", "query", "rules"]) -> dict[str, Any]:
    """Return the values that were typed for one model. The model itself supplies the defaults."""
    return dict(click.get_current_context().meta.get(_GIVEN, {}).get(group, {}))


def _flags(group: str, model: type["BaseModel"], negatable: bool = False) -> list[click.Option]:
    return [_flag(group, name, field, negatable) for name, field in model.model_fields.items()]


def _flag(group: str, name: str, field: "FieldInfo", negatable: bool) -> click.Option:
    flag, parts = "--" + name.replace("_", "-"), list(_parts(field.annotation))
    origins: set[object] = set(map(get_origin, parts))
    choices = [choice for part in parts if get_origin(part) is Literal for choice in get_args(part)]
    notes = [field.description or ""]
    read: Callable[[Any], object] | None = None
    shape: dict[str, Any] = {}
    if field.annotation is bool:
        flag, shape = f"{flag}/--no-{flag[2:]}" if negatable else flag, {"is_flag": True}
    elif choices:
        default = field.default if not negatable else None
        listed = ", ".join(f"{choice} (default)" if choice == default else choice for choice in choices)
        notes.append(f"{'Any' if tuple in origins else 'One'} of: {listed}.")
        kind = _Choices(choices) if tuple in origins else click.Choice(choices)
        shape = {
            "type": kind,
            "metavar": "NAMES" if tuple in origins else "NAME",
            "multiple": tuple in origins,
        }
        read = _joined if tuple in origins else None
    elif name == "collar":
        shape = {"type": float, "metavar": "SECONDS"}
    elif float in parts and not origins & {tuple, dict}:
        shape = {"metavar": "LIMIT"}
    elif name == "glm":
        shape, read = {"type": click.Path(exists=True, dir_okay=False)}, _file_text
    elif origins & {tuple, dict}:
        is_list = dict not in origins or get_origin(field.annotation) is not dict
        notes.append("A file of lines, a list with commas, or JSON." if is_list else "A JSON file, or JSON.")
        shape = {"type": click.Path(readable=False), "metavar": "FILE|TEXT", "multiple": True}
        read = partial(_merged, name, is_list)

    def keep(context: click.Context, _: click.Parameter, value: Any) -> None:
        if (
            context.get_parameter_source(name) is ParameterSource.COMMANDLINE
            and not context.resilient_parsing
        ):
            try:
                value = read(value) if read else value
            except InputError as fault:
                raise click.ClickException(str(fault)) from None
            context.meta.setdefault(_GIVEN, {}).setdefault(group, {})[name] = value

    return click.Option([flag], help=" ".join(notes), callback=keep, expose_value=False, **shape)


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


class _Choices(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        one = super().convert
        return [one(name.strip(), param, ctx) for name in value.split(",") if name.strip()]


def _joined(lists: Collection[list[str]]) -> list[str]:
    return list(dict.fromkeys(name for names in lists for name in names))


def _file_text(path: str) -> str:
    from werdict.formats import Upload, read_text

    return read_text(Upload(path, Path(path).read_bytes()))


def _merged(name: str, is_list: bool, values: Collection[str]) -> object:
    """Return the values of a repeated option as one list or object."""
    first, *others = (_collection(name, is_list, value) for value in values)
    for other in others:
        if type(other) is not type(first) or not isinstance(first, list | dict):
            raise click.BadParameter("Give all of its values as lists, or all as JSON objects.")
        first = first + other if isinstance(first, list) else first | other
    return first


def _collection(name: str, is_list: bool, value: str) -> Any:
    from werdict.formats import parse_json

    is_file = os.path.exists(value)
    text = (_file_text(value) if is_file else value).strip()
    # A list of words may well start with a tag, such as [noise].
    is_json = text.startswith("{") or "".join(text[:100].split()).startswith(('["', "[]"))
    if not is_file and not is_json and (not is_list or may_name_a_file(value)):
        raise click.BadParameter(f"There is no file {value[:200]!r}, and it is not JSON.")
    if is_json or not is_list:
        return parse_json(text, file=value if is_file else None, field=name)
    return [entry.strip() for entry in text.split("\n" if is_file else ",") if entry.strip()]
