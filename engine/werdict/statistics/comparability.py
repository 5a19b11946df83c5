"""Whether two jobs' numbers mean the same thing."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from werdict.errors import InputError
from werdict.model.options import DEFAULT_OPTIONS
from werdict.model.provenance import have_same_texts

if TYPE_CHECKING:
    from werdict.results.result import Result

# A signature holds only a digest of these, and their values are too long for a message.
_LONG_OPTIONS = ("replacements", "glm")


class ComparisonKey(NamedTuple):
    """What a job was scored on and how. Options at their defaults, and long ones, may be left out."""

    signature: str
    fingerprint: str
    options: Mapping[str, Any]

    @classmethod
    def of(cls, result: "Result") -> Self:
        return cls(result.signature, result.fingerprint, dict(result.options))

    def settings(self) -> dict[str, str]:
        return dict(setting.partition(":")[::2] for setting in self.signature.split("|"))

    def option(self, name: str) -> Any:
        return self.options.get(name, getattr(DEFAULT_OPTIONS, name, None))


def require_comparable(baseline: ComparisonKey, candidate: ComparisonKey) -> None:
    """Raise an InputError that says what differs, and which rescore mends it."""
    details, remedies = [], []
    different_references = baseline.fingerprint != candidate.fingerprint
    if different_references and have_same_texts(baseline.fingerprint, candidate.fingerprint):
        details.append(
            "The jobs' references have the same texts, but differ in the times or speakers of overlapping "
            "speech, or one job was scored before those counted."
        )
        remedies.append("Rescore both jobs against the same dataset version.")
    elif different_references:
        details.append(
            "The jobs have different references: an id or a text differs, or one has utterances that the "
            f"other lacks (fingerprint {baseline.fingerprint} in the baseline, {candidate.fingerprint} in "
            "the candidate)."
        )
        remedies.append("Rescore both jobs against the same dataset version.")
    if baseline.signature != candidate.signature:
        first, second = baseline.settings(), candidate.settings()
        names = [name for name in first | second if first.get(name) != second.get(name)]
        listed = "; ".join(
            f"{name} is {first.get(name, 'not set')} in the baseline and {second.get(name, 'not set')} in "
            "the candidate"
            for name in names
        )
        details.append(f"The jobs have different signatures: {listed}.")
        remedies.append(_rescore(names, baseline, candidate))
    if details:
        code = "different_references" if different_references else "different_signatures"
        raise InputError(code, " ".join(details), " ".join(remedies), field="candidate")


def _rescore(names: list[str], baseline: ComparisonKey, candidate: ComparisonKey) -> str:
    values = {
        name: baseline.option(name)
        for name in names
        if name not in _LONG_OPTIONS and baseline.option(name) != candidate.option(name)
    }
    wanted = [f"the options {json.dumps(values)}"] if values else []
    wanted += [f"the same {name} as the baseline" for name in names if name in _LONG_OPTIONS]
    if not wanted:
        return "The options are the same, but the rules' versions are not. Rescore both jobs as they are."
    return f"Rescore the candidate with {' and '.join(wanted)}."
