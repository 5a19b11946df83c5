"""A string that names every option and rule version that can change a result's counts."""

import hashlib
import json

from werdict.model.options import Options
from werdict.text.normalizer import normalizer_for

# Raise it with any change to the tie rule.
ALIGNMENT_VERSION = 1
# Raise it with any change to the orders that overlapping speech may take. Only jobs that have any name it.
OVERLAP_VERSION = 1
# Raise it with any change to which words `merge_compounds` joins.
MERGING_VERSION = 1
_SWITCHES = (
    "keep_case",
    "keep_punctuation",
    "drop_tags",
    "drop_fillers",
    "keep_fillers",
    "optional_words",
    "fragments",
    "delete_hyphens",
    "keep_ascii_words",
)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def signature(options: Options, overlap: bool = False) -> str:
    """Return the signature. Options that are off are left out, so adding one changes no signature."""
    settings = {
        "unit": options.unit,
        "normalizer": normalizer_for(options).identity,
        "segmenter": options.segmenter,
        "alignment": f"{options.alignment}.{ALIGNMENT_VERSION}",
        "language": options.language and options.language.replace("_", "-").lower(),
        **{name: getattr(options, name) and "true" for name in _SWITCHES},
        "merge_compounds": options.merge_compounds and not options.traits.restyles and MERGING_VERSION,
        "replacements": options.replacements and _digest(options.replacements),
        "glm": options.glm and _digest(options.glm),
        "overlap": overlap and not options.traits.follows_sclite and OVERLAP_VERSION,
    }
    return "|".join(f"{name}:{value}" for name, value in settings.items() if value)


def names_overlap(signature: str | None) -> bool:
    return "|overlap:" in (signature or "")
