"""Small jobs, cut as a test wants them."""

from dataclasses import replace
from itertools import pairwise

from hypothesis import strategies as st

from werdict.analysis.query import UtteranceQuery
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.options import Options
from werdict.model.provenance import Provenance
from werdict.results.result import Result
from werdict.scoring import score_corpus
from werdict.scoring.pipeline import score_part


def corpus_of(pairs, **columns):
    references, hypotheses = map(list, zip(*pairs, strict=True))
    return Corpus(Transcripts(references, **columns), Transcripts(hypotheses))


def timed(corpus):
    """Give both sides the same times, two seconds for each utterance."""
    times = {
        "starts": [2.0 * row for row in range(len(corpus))],
        "ends": [2.0 * row + 2 for row in range(len(corpus))],
    }
    return Corpus(replace(corpus.reference, **times), replace(corpus.hypothesis, **times))


def scored(corpus, cuts=(), shared=False, **options):
    """Parts have a vocabulary each, as on workers, or share one, as in the library."""
    corpus = corpus if isinstance(corpus, Corpus) else corpus_of(corpus)
    options = Options(**{"normalizer": "standard", **options})
    parts = [range(*ends) for ends in pairwise(sorted({0, *cuts, len(corpus)}))]
    if shared:
        return score_corpus(corpus, options, Provenance(""), cuts=parts)
    return Result(options, [score_part(corpus.take(rows), options) for rows in parts], Provenance(""))


def selected(result, **query):
    return result.select(UtteranceQuery(**query)).tolist()


def pairs_of(words, longest=8, most=8):
    text = st.lists(st.sampled_from(words), max_size=longest).map(" ".join)
    return st.lists(st.tuples(text, text), min_size=1, max_size=most)


def read_by_id(path):
    return dict(line.partition(" ")[::2] for line in path.read_text().splitlines())


def librispeech(data, system, **columns):
    """Each further column is given as a mapping from ids."""
    references, hypotheses = (read_by_id(data / "short" / f"{name}.txt") for name in ("ref", system))
    columns = {name: [values[key] for key in references] for name, values in columns.items()}
    return corpus_of(
        [(text, hypotheses[key]) for key, text in references.items()], ids=list(references), **columns
    )
