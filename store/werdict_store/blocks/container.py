"""The bytes of a block.

One byte gives the format's version. A checksummed zstd frame follows. It holds the length of a JSON
header, the header, and then the bytes of each array that the header lists.
"""

import math
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
import zstandard

from werdict_store.errors import NewerDataError

# Format 2 adds the detected language, the restyled stretches, and the order of overlapping speech.
FORMAT_VERSION = 2

_HEADER_LENGTH = struct.Struct("<Q")


def pack(columns: Mapping[str, Any]) -> bytes:
    """Encode NumPy arrays and JSON values, by name."""
    arrays = {name: value for name, value in columns.items() if isinstance(value, np.ndarray)}
    header = orjson.dumps(
        {
            "values": {name: value for name, value in columns.items() if name not in arrays},
            "arrays": [[name, array.dtype.str, array.shape] for name, array in arrays.items()],
        },
        option=orjson.OPT_SERIALIZE_NUMPY,
    )
    body = b"".join(
        [_HEADER_LENGTH.pack(len(header)), header, *(array.tobytes() for array in arrays.values())]
    )
    return bytes([FORMAT_VERSION]) + zstandard.ZstdCompressor(level=1, write_checksum=True).compress(body)


def unpack(block: bytes) -> dict[str, Any]:
    if block[0] > FORMAT_VERSION:
        raise NewerDataError(
            f"This data has format {block[0]}; this werdict reads up to {FORMAT_VERSION}. Upgrade werdict."
        )
    body = memoryview(zstandard.decompress(memoryview(block)[1:]))
    offset = _HEADER_LENGTH.size + _HEADER_LENGTH.unpack_from(body)[0]
    header = orjson.loads(body[_HEADER_LENGTH.size : offset])
    columns: dict[str, Any] = header["values"]
    for name, dtype, shape in header["arrays"]:
        array = np.frombuffer(body, dtype, math.prod(shape), offset)
        # A copy is aligned and writable, which is the kind of array that the kernels are compiled for.
        columns[name] = array.reshape(shape).copy()
        offset += array.nbytes
    return columns
