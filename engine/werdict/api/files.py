"""Files and folders on disk to a result, for `werdict.score_files` and the command alike."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Unpack

from werdict.api.keywords import FileKeywords, GivenOptions, as_options
from werdict.errors import InputError, first_few
from werdict.formats import ReadSettings, Upload, parse_settings, read_systems
from werdict.formats.pairing.ids import MEDIA_ENDINGS
from werdict.model.collector import collector_paused
from werdict.model.corpus import Corpus
from werdict.model.environment import environment_limits
from werdict.model.options import Options
from werdict.model.provenance import Provenance

if TYPE_CHECKING:
    from werdict.results.result import Result

File = str | os.PathLike[str] | IO[bytes]
_SOUNDS = tuple(f".{ending}" for ending in MEDIA_ENDINGS.split("|"))


@collector_paused()
def score_files(
    reference: File,
    hypothesis: File | None = None,
    *,
    speakers: File | None = None,
    labels: File | None = None,
    entities: File | None = None,
    verify: bool = True,
    options: GivenOptions = None,
    **named: Unpack[FileKeywords],
) -> "Result":
    """Score two files or folders in any known format, as `werdict score` does.

    One file alone is a table that holds both sides. Options and settings for reading go by name.

    >>> files = "examples/reference.txt", "examples/hypothesis.txt"
    >>> result = werdict.score_files(*files, speakers="examples/utt2spk", normalizer="standard")
    >>> result.metrics.errors, result.sampling["unit"]
    (26, 'speaker')
    """
    given: dict[str, Any] = {
        name: str(value) if name.endswith("_column") and type(value) is int else value
        for name, value in named.items()
    }
    settings = parse_settings({name: given.pop(name) for name in ReadSettings.model_fields if name in given})
    options = as_options(options, given)
    sides = [(str(file), file) for file in ([reference] if hypothesis is None else [reference, hypothesis])]
    described = {"speakers": speakers, "labels": labels, "entities": entities}
    systems = read_files(sides, described, settings, options)
    if hypothesis is None and len(systems) > 1:
        detail = f"It holds several systems: {first_few((name for name, _ in systems), len(systems))}."
        raise InputError("conflicting_input", detail, "Score them one by one.", file=str(reference))
    # Only now, so that a fault in the input is reported without waiting for numba.
    from werdict.scoring import score_corpus

    # A reference that has hypotheses of its own is read as a system too, and comes first.
    _, (corpus, provenance) = systems[-1]
    return score_corpus(corpus, options, provenance, verify)


def read_files(
    sides: Sequence[tuple[str, File]],
    described: Mapping[str, File | None],
    settings: ReadSettings,
    options: Options,
) -> list[tuple[str, tuple[Corpus, Provenance]]]:
    """Read a reference and its hypotheses, or tables of both, and return each system's name and input.

    `described` has the files that describe the utterances, such as `speakers`.
    """
    limits = environment_limits()
    # One byte past the limit is enough for the readers to refuse it.
    most = limits.max_request_bytes + 1
    roles = ["pairs"] if len(sides) == 1 else ["reference", *["hypothesis"] * (len(sides) - 1)]
    uploads = [(name, _upload(file, role, most)) for (name, file), role in zip(sides, roles, strict=True)]
    more = {role: [_upload(file, role, most)] for role, file in described.items() if file is not None}
    return read_systems(uploads, settings=settings, limits=limits, options=options, **more)


def _upload(file: Any, role: str, most: int) -> Upload:
    """Return a file as the client would send it, a folder being a zip, so that the ids are the same."""
    if hasattr(file, "read") and isinstance(file.read(0), bytes):
        name = getattr(file, "name", None)
        return Upload(Path(name).name if isinstance(name, str) else role, file.read(most))
    if not isinstance(file, str | os.PathLike) or not os.fspath(file) or "\0" in str(file):
        remedy = "Give the path of a file or folder, or a file that is open in the mode 'rb'."
        raise InputError("invalid_type", f"{file!r:.60} is not a file.", remedy, field=role)
    path = Path(file)
    try:
        if path.is_dir():
            return Upload(path.resolve().name, _packed(path, most))
        return Upload(path.name if path.is_file() else role, _read(path, most))
    except OSError as fault:
        detail, place = f"It cannot be read: {fault.strerror}.", str(fault.filename or file)[:200]
        raise InputError("missing_input", detail, "Give the path of a file or folder.", file=place) from None


def _read(path: Path, most: int) -> bytes:
    with path.open("rb") as stream:
        # Asking for far more than there is would set that much memory aside.
        return stream.read(min(most, path.stat().st_size + 1) if path.is_file() else most)


def _packed(folder: Path, most: int) -> bytes:
    if not (files := sorted(_transcripts_in(folder))):
        raise InputError("empty_input", "The folder holds no transcripts.", "Add them.", file=str(folder))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in files:
            archive.writestr(os.fsencode(name).decode(errors="replace"), data := _read(path, most))
            if (most := most - len(data)) <= 0:
                break
    return packed.getvalue()


def _transcripts_in(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Yield names within the folder, and paths. `rglob` would pass over linked and unreadable folders."""
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _transcripts_in(path, f"{prefix}{path.name}/")
        elif not path.name.lower().endswith(_SOUNDS):
            yield prefix + path.name, path
