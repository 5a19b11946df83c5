"""Finding each reference's hypothesis by its id."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from operator import lt

from werdict.errors import InputError, first_few
from werdict.model.corpus import Transcripts

Fold = Callable[[str], str]

MEDIA_ENDINGS = "wav|flac|mp3|mp4|m4a|ogg|opus|sph|webm|aac|wma|mkv|mov"
_EXTENSIONS = f"{MEDIA_ENDINGS}|txt|json|srt|vtt|nlp|textgrid"
_FILE_ENDING = re.compile(
    rf"(?:\.(?:{_EXTENSIONS})|[._-](?:ref|hyp|reference|hypothesis)|\.[a-z]{{2}}(?:-[a-z]{{2}})?)+$", re.I
)
_ROLE_PREFIX = re.compile(r"^(?:ref|hyp|reference|hypothesis)[._-]", re.I)
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")
_LONGEST_NAME = 255


def first_repeat(ids: Sequence[str]) -> int | None:
    """Return the first row whose id an earlier row has."""
    # Ids are often sorted, and then no set of them is needed.
    if all(map(lt, ids, islice(ids, 1, None))) or len(set(ids)) == len(ids):
        return None
    first_rows: dict[str, int] = {}
    return next(row for row, name in enumerate(ids) if first_rows.setdefault(name, row) != row)


def repeated_ids(
    ids: Sequence[str],
    hint: str = "",
    *,
    field: str | None = None,
    file: str | None = None,
    line: int | None = None,
) -> InputError:
    repeated = [name for name, count in Counter(ids).items() if count > 1]
    return InputError(
        "duplicate_id",
        f"These ids are repeated: {first_few(repeated, len(repeated))}.",
        f"Give each utterance an id of its own.{hint}",
        field=field,
        file=file,
        line=line,
    )


def is_positional(side: Transcripts) -> bool:
    """Whether a side has no ids, or ids that count from 1, as positions come back from storage."""
    return side.ids is None or all(name == str(row) for row, name in enumerate(side.ids, 1))


def match(
    reference: Sequence[str], hypothesis: Sequence[str], fold_case: Fold | None
) -> tuple[list[int | None], list[str]]:
    """Return each reference's row among the hypotheses, and any warning about how they were matched."""
    rows = _rows(reference, hypothesis)
    found = len(rows) - rows.count(None)
    if found == len(hypothesis):
        return rows, []
    if fold_case and (folded := _rows_by(fold_case, reference, hypothesis)):
        rows, found = folded, len(folded) - folded.count(None)
    # Spreadsheets drop an id's leading zeros, and manifests name audio files where transcripts name ids.
    if (loose := _rows_by(_as_number, reference, hypothesis)) and loose.count(None) < rows.count(None):
        return loose, ["Ids were matched as numbers, so that 007 is 7."]
    if (
        not found
        and (loose := _rows_by(_as_file_name, reference, hypothesis))
        and loose.count(None) < len(loose)
    ):
        return loose, ["Ids were matched as file names, without their folders and endings."]
    return rows, []


def _rows(reference: Sequence[str], hypothesis: Sequence[str]) -> list[int | None]:
    return list(map(dict(zip(hypothesis, range(len(hypothesis)), strict=True)).get, reference))


def _rows_by(key: Fold, reference: Sequence[str], hypothesis: Sequence[str]) -> list[int | None] | None:
    """Match the ids by a key, or return None if that would make two ids of one side equal."""
    sides = list(map(key, reference)), list(map(key, hypothesis))
    return None if any(len(set(side)) < len(side) for side in sides) else _rows(*sides)


def _as_number(name: str) -> str:
    number = len(name) < 32 and _WHOLE_NUMBER.fullmatch(name)
    return number[1] if number else name


def _as_file_name(name: str) -> str:
    name = name.replace("\\", "/").rpartition("/")[2]
    return name if len(name) > _LONGEST_NAME else _ROLE_PREFIX.sub("", _FILE_ENDING.sub("", name))
