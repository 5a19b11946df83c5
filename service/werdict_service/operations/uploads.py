"""What jobs and datasets have in common on their way in."""

from collections.abc import Iterator, Mapping, Sequence

from werdict.errors import InputError
from werdict.formats import Upload

Files = Mapping[str, Sequence[Upload]]

_PACKED = (b"\x1f\x8b", b"PK")
_BEST_DEFLATE_RATIO = 1032


def most_unpacked(files: Files) -> int:
    """How many bytes the archives among the files could turn out to hold."""
    packed = (
        len(upload.data)
        for uploads in files.values()
        for upload in uploads
        if upload.data.startswith(_PACKED)
    )
    return sum(packed) * _BEST_DEFLATE_RATIO


def pieces(files: Files) -> Iterator[bytes]:
    for role, uploads in sorted(files.items()):
        for upload in uploads:
            yield from (role.encode(), upload.name.encode(errors="replace"), upload.data)


def given_twice(first: str, second: str) -> InputError:
    detail = f"Both `{first}` and `{second}` are given."
    return InputError("conflicting_input", detail, "Leave out one of the two.", field=second)
