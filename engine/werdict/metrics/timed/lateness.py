"""Notice a hypothesis whose words are right but come at other times, which the error rate does not see."""

from collections.abc import Iterator

import numpy as np

from werdict.metrics.base import LivePart
from werdict.model.alignments import HIT
from werdict.model.options import Options
from werdict.model.tally import Tally
from werdict.model.turns import turns_have_times

# Of the hits. Some common words always meet by chance, far from their own times.
_WORTH_TELLING = 0.2


def lateness_tally(part: LivePart) -> Tally:
    """Count the hits whose two segments lie more than the collar apart, where both sides have times."""
    corpus = part.corpus
    if not (turns_have_times(corpus.hypothesis) and turns_have_times(corpus.reference)):
        return {}
    conversation = part.conversation
    steps, said, heard = (
        column[part.alignments.ops[conversation.pairs[0]] == HIT] for column in conversation.pairs
    )
    (starts, ends), (other_starts, other_ends) = conversation.reference.spans, conversation.hypothesis.spans
    gaps = np.maximum(other_starts[heard] - ends[said], starts[said] - other_ends[heard])
    apart = gaps > part.options.collar
    delays = conversation.hypothesis.times[0][heard[apart]] - conversation.reference.times[0][said[apart]]
    counts = {"hits": len(steps), "apart": len(delays), "late": int(np.count_nonzero(delays > 0))}
    return {"lateness": counts | {"seconds": float(np.minimum(abs(delays), 1e12).sum())}}


def lateness_warnings(totals: Tally, options: Options) -> Iterator[str]:
    found = totals.get("lateness")
    if found and found["apart"] > _WORTH_TELLING * found["hits"]:
        side = {0: "before", found["apart"]: "after"}.get(found["late"], "away from")
        remedy = (
            "" if "tcpwer" in options.extra_metrics else " Add tcpwer to extra_metrics to score them too."
        )
        yield (
            f"{found['apart'] / found['hits']:.0%} of the right {options.unit}s come at another time: "
            f"on average {found['seconds'] / found['apart']:,.0f} seconds {side} the reference's. "
            f"The error rate does not look at times.{remedy}"
        )
