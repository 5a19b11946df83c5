"""The few figures of a part, beyond its counts, that a job's report needs."""

from typing import TYPE_CHECKING

from werdict.tally import Tally
from werdict.text.scripts import UNSPACED
from werdict.text.tags import TAG

if TYPE_CHECKING:
    from werdict.scoring import ScoredPart


def part_totals(part: "ScoredPart") -> Tally:
    # Parts may share a vocabulary, so these two say only whether the job has any.
    words, normalizer = "\0".join(part.lexicon.word_vocabulary), part.lexicon.normalizer
    return {
        "verified": part.size if part.verified else 0,
        "missing": sum(part.corpus.missing or ()),
        "has_tags": int(normalizer.reads_tags and TAG.search(words) is not None),
        "has_unspaced_script": int(not words.isascii() and UNSPACED.search(words) is not None),
    }
