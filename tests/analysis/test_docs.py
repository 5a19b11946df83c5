"""Every metric, rating and field has its place in the manual, and replies have the shapes that they claim."""

from pathlib import Path
from typing import get_args

import pytest
from pydantic import TypeAdapter

from tests.analysis.builders import corpus_of, scored, timed
from werdict.analysis.query import UtteranceQuery
from werdict.exports import ExportFormat
from werdict.model.metric_specs import OUTPUTS
from werdict.model.options import ExtraMetric
from werdict.model.schemas.analysis import ErrorAnalysis, Slices
from werdict.model.schemas.result import ResultDict, StripCell, UtteranceDict

DOCS = Path(__file__).parents[2] / "docs"


def names_in(schema):
    """The fields and the enumerated values, at any depth."""
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from schema.get("enum", ())
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from names_in(inner)


def undocumented(shape, *pages):
    text = "".join((DOCS / page).read_text() for page in pages)
    return {name for name in names_in(TypeAdapter(shape).json_schema()) if f"`{name}`" not in text}


def test_every_field_metric_and_rating_of_a_result_is_documented():
    assert undocumented(ResultDict, "metrics.md", "speakers.md") == set()


@pytest.mark.parametrize(
    "shape", [ErrorAnalysis, Slices, UtteranceDict, StripCell, UtteranceQuery, ExportFormat]
)
def test_every_field_of_the_analysis_is_documented(shape):
    assert undocumented(shape, "analysis.md", "metrics.md", "reports.md") - {"character"} == set()


def test_replies_hold_nothing_that_their_shapes_lack():
    result = scored(
        timed(
            corpus_of(
                [("a Bo c d e f g h", "a"), ("", "x"), ("a", "c")],
                alternatives=[None, None, ["b c"]],
                speakers=["s", "s", "t"],
            )
        ),
        extra_metrics=get_args(ExtraMetric),
        alignment="sclite",
        domain="medical",
        keywords=["a"],
        vocabulary=["a"],
        concepts={"x": ["a"]},
    )
    replies = [
        (ResultDict, result.to_dict()),
        (ErrorAnalysis, result.error_analysis()),
        (Slices, result.slices("length")),
        *((UtteranceDict, utterance.to_dict()) for utterance in result.utterances),
    ]
    for shape, reply in replies:
        assert TypeAdapter(shape).validate_python(reply, strict=True) == reply
    shown = [OUTPUTS[name].metric for name in result.to_dict()["metrics"] if name in OUTPUTS]
    assert {spec.name for spec in shown if spec} >= set(get_args(ExtraMetric))
