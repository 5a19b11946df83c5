"""Results from texts, from counts of errors and from the public corpora."""

from functools import cache

from tests.analysis.builders import read_by_id
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.options import Options
from werdict.model.provenance import Provenance, fingerprint
from werdict.results.result import Result
from werdict.scoring.partition import cut
from werdict.scoring.pipeline import score_part


def scored(references, hypotheses, *, options=None, part_cost=10**6, missing=None, **columns):
    """As the service scores: each part has a vocabulary of its own."""
    options = options or Options(normalizer="standard")
    corpus = Corpus(Transcripts(list(references), **columns), Transcripts(list(hypotheses)), missing)
    parts = [score_part(corpus.take(rows), options) for rows in cut(corpus, options, part_cost)]
    return Result(options, parts, Provenance(fingerprint(corpus.reference)))


def with_errors(errors, length=100, **columns):
    """One utterance for each count, with that many of its words wrong."""
    lengths = length if isinstance(length, list) else [length] * len(errors)
    hypotheses = [
        "no " * wrong + "yes " * (size - wrong) for wrong, size in zip(errors, lengths, strict=True)
    ]
    return scored(["yes " * size for size in lengths], hypotheses, **columns)


@cache
def librispeech(data, system):
    references, hypotheses, speakers = (
        read_by_id(data / "short" / name) for name in ("ref.txt", f"{system}.txt", "utt2spk")
    )
    ids = list(references)
    return scored(
        references.values(),
        map(hypotheses.get, ids),
        # As sclite read them.
        options=Options(normalizer="none"),
        ids=ids,
        speakers=[speakers[name] for name in ids],
    )


def calls(data, vendor):
    return [path.read_text() for path in sorted((data / "long" / vendor).glob("*.txt"))]
