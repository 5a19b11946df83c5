"""All the files of one side, read into one Transcripts."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import PurePosixPath
from typing import Concatenate, ParamSpec, TypeVar

from werdict.errors import InputError, first_few
from werdict.formats import id_detection
from werdict.formats.archives import Upload
from werdict.formats.detection import File, open_file
from werdict.formats.joining import join_files, size_of
from werdict.formats.pairing import timelines
from werdict.formats.pairing.ids import is_positional
from werdict.formats.pairing.timelines import Timeline
from werdict.formats.readers.documents import document
from werdict.formats.readers.speaker_labels import without_labels
from werdict.formats.registry import FORMATS, Content
from werdict.formats.settings import Format, ReadSettings
from werdict.formats.source import FileRole, Source, blamed_on, check_count
from werdict.formats.tables.cells import Table
from werdict.formats.tables.columns import Columns
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.limits import Limits
from werdict.model.provenance import Reading

_NAMES_SHOWN = 5

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


def _blaming_side(
    method: Callable[Concatenate["SideReader", _Arguments], _Value],
) -> Callable[Concatenate["SideReader", _Arguments], _Value]:
    @wraps(method)
    def read(side: "SideReader", /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Value:
        with blamed_on(side._role):
            return method(side, *arguments, **named)

    return read


class SideReader:
    """Reads one side's files: at once if the format is clear, and plain text once the other side is known."""

    def __init__(
        self, uploads: Sequence[Upload], role: FileRole, settings: ReadSettings, limits: Limits
    ) -> None:
        check_count(len(uploads), limits, uploads[0].name)
        self._role, self._limits = role, limits
        self._settings = settings
        self._files: list[File] = []
        self._parts: dict[int, Transcripts | Timeline] = {}
        # For a table of pairs, each file's hypotheses.
        self._pairs: list[Corpus] = []
        self._heads: dict[int, id_detection.Heads] = {}
        self._count = 0
        self._is_alone = len(uploads) == 1
        self._open(uploads)

    @_blaming_side
    def _open(self, uploads: Sequence[Upload]) -> None:
        stems = _stems([upload.name for upload in uploads])
        for index, upload in enumerate(uploads):
            file = open_file(upload, self._role, self._settings, self._limits, self._is_alone)
            self._files.append(file)
            file.source.stem = stems[index]
            if file.format:
                self._read(index, file.format)
            else:
                self._heads[index] = id_detection.Heads(file.source, file.is_prose)
        verdicts = {index: heads.are_ids for index, heads in self._heads.items()}
        # Among many documents, one may start like an id by chance.
        documents = sum(file.format == "document" for file in self._files)
        if 2 * sum(verdict is True for verdict in verdicts.values()) >= len(verdicts) + documents:
            for index in [index for index, verdict in verdicts.items() if verdict]:
                self._read(index, "kaldi", detected=True)

    def _read(self, index: int, chosen: Format, *, detected: bool = False) -> None:
        file = self._files[index]
        file.format, source = chosen, file.source
        self._heads.pop(index, None)
        is_document = self._settings.format_of(self._role) == "document"
        # A file of no bytes is what a failed export leaves. Among many it may be a silent recording.
        is_failed = self._is_alone and not (source.data or source.head or is_document)
        content = Transcripts([], []) if is_failed else file.read()
        if isinstance(content, Table) and not content.size:
            content = Transcripts([], [])
        if self._role == "pairs":
            corpus = _pairs_of(content, source, chosen)
            reference, hypothesis = (
                without_labels(side, source) for side in (corpus.reference, corpus.hypothesis)
            )
            self._pairs.append(Corpus(reference, hypothesis, corpus.missing))
            content = self._pairs[-1].reference
        elif isinstance(content, Table):
            content = without_labels(Columns(content, source).side(), source)
            if chosen == "json" and not self._is_alone and len(content) == 1 and content.ids is None:
                content = replace(content, ids=[source.stem])
        elif isinstance(content, Transcripts) and chosen in ("lines", "kaldi", "trn"):
            content = without_labels(content, source)
        if detected and isinstance(content, Transcripts):
            id_detection.check_ids(source, content.ids or [])
        if (
            is_document
            and isinstance(content, Transcripts)
            and self._role != "pairs"
            and not is_recordings(content)
        ):
            content = document(source, " ".join(filter(None, map(str.strip, content.texts))))
        self._parts[index] = content
        self._count += size_of(content)
        source.check_count(self._count)
        source.release()

    def known(self) -> list[Transcripts | Timeline]:
        return list(self._parts.values())

    @_blaming_side
    def find_ids(self, other: Sequence[Transcripts | Timeline]) -> None:
        """Read as `id text` each file whose lines start with the other side's ids, however they look."""
        if not self._heads or not other:
            return
        parts = [part for part in other if isinstance(part, Transcripts) and part.ids]
        ids = {name for part in parts for name in part.ids or []}
        # Sentences may start with 1 or 2 as well, and a dataset's positions come back as such ids.
        is_counted = all(map(is_positional, parts))
        # A recording is often named after its first word.
        are_documents = len(self._files) > 1 or any(map(is_recordings, parts))
        for index, heads in list(self._heads.items()):
            if are_documents and len(heads.words) == 1:
                continue
            if heads.are_among(ids) and not (is_counted and heads.are_ids is False):
                self._read(index, "kaldi")

    @_blaming_side
    def find_shuffled_ids(self, other: "SideReader") -> None:
        """Read a lone plain file as `id text` if the other side's has its first words in another order."""
        are_lone_texts = all(len(side._files) == len(side._heads) == 1 for side in (self, other))
        if are_lone_texts and self._heads[0].are_shuffled_codes(other._heads[0]):
            self._read(0, "kaldi")

    @_blaming_side
    def refuse_ambiguity(self, other: "SideReader | None") -> None:
        theirs = list(other._heads.values()) if other else []
        alone = len(self._files) == 1
        # Where the other side's format is known, advice must not change it.
        setting = "format" if theirs or other is None else f"{self._role}_format"
        for heads in self._heads.values():
            paired = alone and len(theirs) == 1
            if paired and heads.could_pair_with(theirs[0]):
                raise heads.ambiguity(setting)
            if heads.are_ids is False:
                continue
            # A single line that starts with the likes of B12 is in doubt only if the other side's does too.
            in_doubt = len(heads.words) > 1 or (paired and heads.words == theirs[0].words)
            if in_doubt and not (paired and heads.are_spoken_numbers(theirs[0])):
                raise heads.ambiguity(setting)

    def has_documents(self) -> bool:
        return len(self._files) > 1 if self._heads else any(map(is_recordings, self._parts.values()))

    @_blaming_side
    def finish(self, other_has_documents: bool) -> Transcripts:
        """Read the plain text that is left, and join the files."""
        plain: Format = "document" if len(self._files) > 1 or other_has_documents else "lines"
        for index in list(self._heads):
            self._read(index, plain)
        if not self._is_alone and self._role != "pairs":
            self._add_silent_recordings()
        if not self._count:
            remedy = (
                "Add the transcripts. For a recording in which nothing was said, set `format` to `document`."
            )
            raise self._files[0].source.fault("empty_input", "The file holds no utterances.", remedy)
        return join_files([(file.source, self._parts[index]) for index, file in enumerate(self._files)])

    def _add_silent_recordings(self) -> None:
        """Among files that are one recording each, read an empty one as a recording without speech."""
        empty = [index for index, part in self._parts.items() if not size_of(part)]
        if not empty or not self._count:
            return
        for index, part in self._parts.items():
            is_named = isinstance(part, Transcripts) and part.ids == [self._files[index].source.stem]
            if size_of(part) and not (is_named and self._files[index].format != "ctm"):
                return
        for index in empty:
            self._parts[index] = document(self._files[index].source, "")

    def are_systems(self) -> bool:
        """Whether tables of pairs cover the same utterances, where shards of one job would not."""
        if len(self._pairs) < 2:
            return False
        first, *others = (corpus.reference for corpus in self._pairs)

        def keys(side: Transcripts) -> set[object]:
            return (
                set(zip(side.ids, side.texts, strict=True)) if side.ids and first.ids else {tuple(side.texts)}
            )

        own = keys(first) if len(first) else set()
        return bool(own) and all(2 * len(own & keys(other)) > len(own) for other in others)

    def pairs(self) -> Corpus:
        if self.are_systems():
            names = [file.source.name for file in self._files]
            raise InputError(
                "several_systems",
                f"The tables {first_few(names, len(names))} are several systems on the same references.",
                "Make a job of each, and compare the jobs. `werdict score` and the pages rank them.",
                field="pairs",
            )
        reference = self.finish(False)
        if len(self._pairs) == 1:
            return self._pairs[0]
        texts = [text for corpus in self._pairs for text in corpus.hypothesis.texts]
        missing = [absent for corpus in self._pairs for absent in corpus.missing or [False] * len(corpus)]
        return Corpus(reference, Transcripts(texts, reference.ids), missing if any(missing) else None)

    def is_read_as(self, *formats: Format) -> bool:
        return all(file.format in formats for file in self._files)

    def is_numbered_by_file(self) -> bool:
        parts = self._parts.values()
        return len(parts) > 1 and any(isinstance(part, Transcripts) and part.ids is None for part in parts)

    def is_named_by_its_file(self, whole: Transcripts) -> bool:
        return (
            len(self._files) == 1
            and self._files[0].format not in ("stm", "ctm")
            and (whole.ids == whole.recordings == [self._files[0].source.stem])
        )

    def readings(self) -> list[Reading]:
        readings: dict[tuple[str, str | None], Reading] = {}
        for index, file in enumerate(self._files):
            row, encoding = FORMATS[str(file.format)], file.source.encoding
            found = row.listed_as or row.name
            if not (reading := readings.get((found, encoding))):
                reading = Reading(role=self._role, files=[], format=found, encoding=encoding, utterances=0)
                readings[found, encoding] = reading
            if len(reading["files"]) < _NAMES_SHOWN:
                reading["files"].append(file.source.name)
            reading["utterances"] += size_of(self._parts[index])
        return list(readings.values())

    def first_source(self) -> Source:
        return self._files[0].source

    def has_channels(self) -> bool:
        return any(file.source.has_channels for file in self._files)

    def warnings(self) -> list[str]:
        return [warning for file in self._files for warning in file.source.warnings]


def is_recordings(part: Transcripts | Timeline) -> bool:
    """Whether a side holds whole recordings, so that plain text on the other side is a document."""
    if isinstance(part, Timeline) or timelines.has_turns(part) or part.segments is not None:
        return True
    return part.recordings is not None and (len(part) == 1 or part.recordings == part.ids)


def _stems(names: list[str]) -> list[str]:
    """Return each file's name without its ending, and with its folders if two names are equal."""
    stems = [_stem(name.rpartition("/")[2]) for name in names]
    if len(set(stems)) == len(stems):
        return stems
    paths = [PurePosixPath(name.lstrip("/") or "_") for name in names]
    shared = len(posixpath.commonprefix([path.parent.parts for path in paths]))
    return ["/".join([*path.parent.parts[shared:], path.stem]) for path in paths]


def _stem(name: str) -> str:
    stem, _, ending = name.rpartition(".")
    return stem if stem and ending else name or "_"


def _pairs_of(content: Content, source: Source, found: Format) -> Corpus:
    if isinstance(content, Table):
        return Columns(content, source).pairs()
    if isinstance(content, Transcripts) and not len(content):
        return Corpus(content, content)
    detail = f"The file was read as {found}, which holds only one side."
    raise source.fault(
        "malformed_file", detail, "Give `pairs` a table, or give a `reference` and a `hypothesis`."
    )
