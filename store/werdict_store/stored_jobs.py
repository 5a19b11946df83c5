"""A stored job as the engine sees it. Each load is a short read of its own, so call these outside any."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from sqlalchemy import bindparam, literal, select
from sqlalchemy.orm import Session

from werdict.model.alignments import Alignments, Counts
from werdict.model.corpus import Corpus, Labels, join_labels
from werdict.model.counts import Ratio
from werdict.model.tally import Tally
from werdict.model.turns import is_shared_by_time
from werdict.results.result import Result
from werdict_store.blocks.scores import (
    DEALT_BLOCK,
    decode_alignments,
    decode_counts,
    decode_ratios,
    decode_tally,
)
from werdict_store.blocks.setup import SETUP_BLOCK, WHOLE_JOB, Setup, decode_setup
from werdict_store.blocks.transcripts import (
    CORPUS_BLOCKS,
    decode_corpus,
    decode_labels,
    decode_part,
    decode_sampling_labels,
    decode_transcripts,
)
from werdict_store.database import Database
from werdict_store.errors import GoneError
from werdict_store.models import Block, Job

_BLOCKS = select(Block.name, Block.data).execution_options(fetches_blocks=True)
_NAMED_BLOCKS = _BLOCKS.where(
    Block.job_id == bindparam("job"),
    Block.position == bindparam("position"),
    Block.name.in_(bindparam("names", expanding=True)),
)
_INPUT = _BLOCKS.where(
    Block.job_id == bindparam("job"), Block.position.in_([literal(WHOLE_JOB), bindparam("position")])
)
_ONE_OF_EACH_PART = (
    _BLOCKS.with_only_columns(Block.data)
    .where(Block.job_id == bindparam("job"), Block.name == bindparam("name"))
    .order_by(Block.position)
)
_FOR_RANKING = (
    _BLOCKS.with_only_columns(Block.job_id, Block.name, Block.data)
    .where(
        Block.job_id.in_(bindparam("jobs", expanding=True)), Block.name.in_([SETUP_BLOCK, "counts", "labels"])
    )
    .order_by(Block.job_id, Block.position)
)
# The utterances of all the jobs whose counts are fetched at once.
_BATCH = 500_000


def load_blocks(database: Database, job_id: str, position: int, names: Sequence[str]) -> dict[str, bytes]:
    with database.read() as session:
        rows = session.connection().execute(
            _NAMED_BLOCKS, {"job": job_id, "position": position, "names": names}
        )
        blocks = dict(rows.all())
    if len(blocks) < len(names):
        raise GoneError(job_id)
    return blocks


def read_input(session: Session, job_id: str, position: int) -> dict[str, bytes]:
    """Return all the blocks that a worker needs for a part, in the transaction that claims it."""
    rows = session.connection().execute(_INPUT, {"job": job_id, "position": position})
    return dict(rows.all())


def load_setup(database: Database, job_id: str) -> Setup:
    return decode_setup(load_blocks(database, job_id, WHOLE_JOB, [SETUP_BLOCK])[SETUP_BLOCK])


def load_corpus(database: Database, job_id: str) -> Corpus:
    """Return a job's input as it was submitted, whatever became of the job."""
    positions = range(len(load_setup(database, job_id).part_sizes))
    return decode_corpus(load_blocks(database, job_id, position, CORPUS_BLOCKS) for position in positions)


def load_result(database: Database, job: Job) -> Result:
    """Return the result of a job that has succeeded. If the job is deleted, its parts raise GoneError."""
    return StoredResult(database, job.id, load_setup(database, job.id), job.signature or "")


def load_results(database: Database, jobs: Sequence[Job]) -> Iterator[Result]:
    """Yield the results of jobs on one dataset, with what a ranking needs fetched for many at once.

    Such jobs mostly have the same setup and labels to the byte, and these are decoded once.
    """
    setup_of, labels_of = lru_cache(2)(decode_setup), lru_cache(2)(_join_sampling_labels)
    step = max(1, _BATCH // max((job.utterances for job in jobs), default=1))
    for start in range(0, len(jobs), step):
        batch = jobs[start : start + step]
        fetched: dict[str, dict[str, list[bytes]]] = {job.id: defaultdict(list) for job in batch}
        with database.read() as session:
            for job_id, name, block in session.connection().execute(_FOR_RANKING, {"jobs": list(fetched)}):
                fetched[job_id][name].append(block)
        for job in batch:
            if not (blocks := fetched[job.id]):
                raise GoneError(job.id)
            result = StoredResult(
                database, job.id, setup_of(blocks[SETUP_BLOCK][0]), job.signature or "", blocks
            )
            result.sampling_labels = labels_of(*blocks["labels"])
            yield result


def _join_sampling_labels(*blocks: bytes) -> Labels:
    return join_labels(list(map(decode_sampling_labels, blocks)))


class StoredResult(Result):
    def __init__(
        self,
        database: Database,
        job_id: str,
        setup: Setup,
        signature: str,
        fetched: Mapping[str, Sequence[bytes]] | None = None,
    ) -> None:
        loader = _Loader(database, job_id, fetched or {})
        parts = [StoredPart(loader, position, size) for position, size in enumerate(setup.part_sizes)]
        super().__init__(setup.options, parts, setup.provenance)
        # The rules that it was scored under, which may not be this release's.
        self._signature = signature


class _Loader:
    """Loads a job's blocks: the small ones of all parts in one query, and the large ones one by one.

    Of those only the latest is kept: views go through the parts in order, and reusing its memory is quicker
    than taking more from the system.
    """

    def __init__(self, database: Database, job_id: str, fetched: Mapping[str, Sequence[bytes]]) -> None:
        # Closures, not methods: a reference cycle would keep the blocks until the next garbage collection.
        @lru_cache(None)
        def of_each_part(name: str) -> Sequence[bytes]:
            if name in fetched:
                return fetched[name]
            with database.read() as session:
                blocks = session.connection().scalars(_ONE_OF_EACH_PART, {"job": job_id, "name": name}).all()
            if not blocks:
                raise GoneError(job_id)
            return blocks

        @lru_cache(None)
        def counts(position: int) -> Counts:
            return decode_counts(of_each_part("counts")[position])

        @lru_cache(None)
        def ratios() -> dict[int, bytes]:
            # A part has none without extra metrics, or if release 0.1 scored it.
            query = _ONE_OF_EACH_PART.with_only_columns(Block.position, Block.data)
            with database.read() as session:
                return dict(session.connection().execute(query, {"job": job_id, "name": "ratios"}).all())

        @lru_cache(1)
        def corpus(position: int) -> Corpus:
            given = decode_part(load_blocks(database, job_id, position, CORPUS_BLOCKS))
            totals = decode_tally(of_each_part("totals")[position]) if is_shared_by_time(given) else {}
            if "dealt" not in totals.get("overlap", ()):
                return given
            block = load_blocks(database, job_id, position, [DEALT_BLOCK])[DEALT_BLOCK]
            return replace(given, hypothesis=decode_transcripts(block))

        @lru_cache(1)
        def alignments(position: int) -> Alignments:
            block = load_blocks(database, job_id, position, ["alignments"])["alignments"]
            return decode_alignments(block, counts(position))

        self.of_each_part: Callable[[str], Sequence[bytes]] = of_each_part
        self.counts, self.ratios, self.corpus, self.alignments = counts, ratios, corpus, alignments


class StoredPart:
    """A `werdict.model.part.Part` whose members are read on first use."""

    def __init__(self, loader: _Loader, position: int, size: int) -> None:
        self._loader = loader
        self._position = position
        self.size = size

    @property
    def corpus(self) -> Corpus:
        return self._loader.corpus(self._position)

    @property
    def counts(self) -> Counts:
        return self._loader.counts(self._position)

    @property
    def alignments(self) -> Alignments:
        return self._loader.alignments(self._position)

    @cached_property
    def labels(self) -> Labels:
        return decode_labels(self._loader.of_each_part("labels")[self._position])

    @cached_property
    def totals(self) -> Tally:
        return decode_tally(self._loader.of_each_part("totals")[self._position])

    @property
    def metric_totals(self) -> Tally:
        return self.totals

    @property
    def ratios(self) -> dict[str, Ratio]:
        block = self._loader.ratios().get(self._position)
        return decode_ratios(block) if block else {}

    @property
    def analysis(self) -> Tally:
        return decode_tally(self._loader.of_each_part("analysis")[self._position])
