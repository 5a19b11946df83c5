"""The smallest body that works, for each call that takes one. /docs fills its forms with these."""

from typing import Any

_ID = "THE ID OF A JOB"
_TEXTS = {"reference": "the cat sat down", "hypothesis": "the cat sat"}
_SHARE = {"visibility": "organization"}

# By the name of the call.
EXAMPLES: dict[str, dict[str, Any]] = {
    "submit_job": _TEXTS,
    "change_job": _SHARE,
    "rescore_job": {"options": {"unit": "character"}},
    "gate_job": {"max_error_rate": "30%"},
    "compare_jobs": {"baseline": _ID, "candidate": _ID},
    "create_dataset": {"name": "example", "utterances": [{"id": "u1", "reference": _TEXTS["reference"]}]},
    "change_dataset": _SHARE,
    "correct_dataset": {"utterances": [{"id": "u1", "reference": "the cat sat up"}]},
    "review_suspect": {"id": "u1", "place": "THE PLACE OF A SUSPECT", "reference": "the cat sat"},
    "publish_reviews": {"description": "Listened again"},
    "create_suite": {"name": "example", "datasets": ["example"]},
    "change_suite": _SHARE,
    "gate_suite": {"candidate": {"system": "THE NAME OF A SYSTEM"}, "max_error_rate": "30%"},
    "create_team": {"name": "example"},
    "create_key": {"name": "example", "role": "reader"},
}
