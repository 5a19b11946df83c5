"""Parquet files. Sound and other nested or binary columns are never loaded."""

import math
from itertools import pairwise
from typing import Any

from werdict.errors import InputError, MissingExtraError
from werdict.formats.archives import too_large
from werdict.formats.decoding import without_display_codes
from werdict.formats.safe_json import unstorable_text
from werdict.formats.source import Source
from werdict.formats.tables.cells import Table, check_width
from werdict.formats.tables.column_names import key_of

_LISTS = ("references", "keywords")
# What a value costs in memory at least, however well the file packs it.
_VALUE_BYTES = 8


def is_parquet(source: Source) -> bool:
    return source.data.startswith(b"PAR1") and b"\0" in source.data


def read_parquet(source: Source) -> Table:
    try:
        import pyarrow
    except ImportError:
        raise MissingExtraError("parquet", "Reading Parquet", source.role) from None
    try:
        return _read(source)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as fault:
        detail = f"The file cannot be read as Parquet: {str(fault)[:120].rstrip('.')}."
        raise source.fault("malformed_file", detail, "Write it again, or export it as JSON Lines.") from None


def _read(source: Source) -> Table:
    import pyarrow
    from pyarrow import parquet, types

    footer = parquet.ParquetFile(pyarrow.BufferReader(source.data))
    source.check_count(size := footer.metadata.num_rows)
    wanted = []
    for field in footer.schema_arrow:
        if types.is_struct(field.type) and field.type.get_field_index("path") >= 0:
            # Hugging Face's audio: the file's name beside its bytes.
            wanted.append(f"{field.name}.path")
        elif key_of(field.name) in _LISTS or _is_scalar(field.type) or _holds_spans(field):
            is_row_number = field.name.startswith("__index_level_") and types.is_integer(field.type)
            wanted += [] if is_row_number else [field.name]
    check_width(len(wanted), source.name, size)
    groups = map(footer.metadata.row_group, range(footer.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    prefixes = tuple(f"{name}." for name in wanted)
    chunks = [chunk for chunk in chunks if f"{chunk.path_in_schema}.".startswith(prefixes)]
    room = source.limits.max_request_bytes
    if sum(max(chunk.total_uncompressed_size, chunk.num_values * _VALUE_BYTES) for chunk in chunks) > room:
        raise too_large(source.limits, source.name)
    # As dictionaries, so that a long text in many rows is measured before it is copied.
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"}
    file = parquet.ParquetFile(pyarrow.BufferReader(source.data), read_dictionary=[*texts])
    table = file.read(wanted, use_threads=False).flatten()
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        values: list[Any] = []
        for chunk in column.chunks:
            part, characters = _values(chunk, source)
            values += part
            if (room := room - characters) < 0:
                raise too_large(source.limits, source.name)
        if name.endswith(".path") and len(set(values) - {None}) < size:
            continue
        columns[name.removesuffix(".path")] = values
    return Table(columns, size, source.name)


def _is_scalar(kind: Any) -> bool:
    return not (kind.num_fields or "binary" in str(kind))


def _holds_spans(field: Any) -> bool:
    """Return whether a column is `entities`, as lists of flat records."""
    from pyarrow import types

    if key_of(field.name) != "entities" or not (types.is_list(field.type) or types.is_large_list(field.type)):
        return False
    span = field.type.value_type
    return types.is_struct(span) and all(_is_scalar(one.type) for one in span)


def _values(array: Any, source: Source) -> tuple[list[Any], int]:
    """Return an array as Python's values, in which equal texts share one string, and the texts' length."""
    from pyarrow import types

    if types.is_dictionary(array.type):
        distinct, _ = _values(array.dictionary, source)
        values = list(map([*distinct, None].__getitem__, array.indices.fill_null(-1).to_numpy().tolist()))
        return values, sum(map(len, filter(None, values))) if "string" in str(array.type.value_type) else 0
    if types.is_list(array.type) or types.is_large_list(array.type):
        (items, characters), bounds = _values(array.values, source), array.offsets.to_pylist()
        return [items[start:end] or None for start, end in pairwise(bounds)], characters
    if types.is_struct(array.type):
        names, fields = (
            [field.name for field in array.type],
            [_values(one, source) for one in array.flatten()],
        )
        records = zip(*(values for values, _ in fields), strict=True)
        return [dict(zip(names, record, strict=True)) for record in records], sum(size for _, size in fields)
    if types.is_floating(array.type):
        return [value if value is None or math.isfinite(value) else None for value in array.to_pylist()], 0
    if types.is_integer(array.type) or types.is_boolean(array.type):
        return array.to_pylist(), 0
    values = array.cast("large_string").to_numpy(zero_copy_only=False).tolist()
    whole = "".join(filter(None, values))
    if "\0" in whole:
        raise unstorable_text(source.name, None)
    if "\x1b" in whole or "&" in whole:
        values = [value and without_display_codes(value) for value in values]
    return values, len(whole)
