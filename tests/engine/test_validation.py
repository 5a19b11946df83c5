import pytest

from werdict.errors import LimitError
from werdict.model.corpus import Corpus, Transcripts
from werdict.model.limits import Limits
from werdict.model.options import Options
from werdict.scoring.pipeline import score_part
from werdict.scoring.validation import validate


@pytest.mark.parametrize(
    ("text", "options", "tokens"),
    [
        ("one, two-three " * 5, {}, 15),
        ("你好 ok " * 5, {}, 15),
        ("Ab, cd ef", {"unit": "character"}, 8),
        ("Ab, cd ef", {"extra_metrics": ["cer"]}, 8),
        ("你好 ok 你好", {"unit": "character"}, 6),
        ("ab cd ef", {"unit": "character", "normalizer": "sclite"}, 6),
    ],
)
def test_a_submission_is_refused_just_where_a_worker_would_refuse_it(text, options, tokens):
    corpus, options = Corpus(Transcripts([text]), Transcripts(["a"])), Options(**options)
    for check in (
        validate,
        lambda corpus, options, limits: score_part(corpus, options, limits=limits).totals,
    ):
        check(corpus, options, Limits(max_tokens=tokens))
        with pytest.raises(LimitError, match="WERDICT_MAX_TOKENS"):
            check(corpus, options, Limits(max_tokens=tokens - 1))
