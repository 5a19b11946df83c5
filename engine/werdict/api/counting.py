"""Only the counts of a batch, with no result to keep."""

from werdict.api.score import PART_ROWS, score
from werdict.api.short_pair import align_pair
from werdict.api.small_batch import score_batch
from werdict.model.counts import Metrics
from werdict.model.options import Options


def count(references: list[str], hypotheses: list[str], options: Options, verify: bool) -> Metrics:
    """Return the pooled counts that `score` would give. The extra metrics may be left out."""
    if len(references) == 1 and (pair := align_pair(references[0], hypotheses[0], options, verify)):
        return Metrics.of_one(pair.counts, options.unit)
    if 0 < len(references) <= PART_ROWS:
        return Metrics.pooled(score_batch(references, hypotheses, options, verify).counts, options.unit)
    return score(references, hypotheses, verify=verify, options=options).metrics
