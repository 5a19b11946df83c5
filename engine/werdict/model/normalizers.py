"""The table of normalizers. Other code asks for a trait, and never compares a name."""

from typing import Literal, NamedTuple

NormalizerName = Literal["spoken", "standard", "english", "whisper-english", "sclite", "lower", "none"]


class NormalizerSpec(NamedTuple):
    title: str
    # What follows its name in a sentence.
    description: str
    # The function that builds its rules, as `module:function` within `werdict.text`.
    builder: str
    # Of the switches that only some normalizers obey, those that this one takes.
    switches: tuple[str, ...] = ()
    # How many times the time of plain scoring it adds, for sizing a job's parts.
    cost: int = 0
    # The one language that it is for.
    language: str | None = None
    folds_case: bool = True
    removes_punctuation: bool = False
    # Whether each character of a script without spaces is a word.
    splits_scripts: bool = False
    takes_dictionary: bool = False
    # Whether digits match number words.
    reads_numbers: bool = False
    # Whether it drops tags and fillers, and rewrites the hypothesis in the reference's style.
    restyles: bool = False
    # Whether markup, hyphens and ids are read as sclite reads them.
    follows_sclite: bool = False
    # Whether its rules can only be applied together, so that a fragment passes through all of them.
    indivisible: bool = False


_SPOKEN = NormalizerSpec(
    "Spoken",
    "scores what was said, not how it was written",
    "spoken.rules:build",
    switches=("keep_case", "keep_punctuation", "keep_fillers"),
    cost=1,
    removes_punctuation=True,
    splits_scripts=True,
    takes_dictionary=True,
    reads_numbers=True,
    restyles=True,
)
NORMALIZERS: dict[NormalizerName, NormalizerSpec] = {
    "spoken": _SPOKEN,
    "standard": NormalizerSpec(
        "Standard",
        "ignores case and punctuation",
        "standard:build",
        switches=("keep_case", "keep_punctuation"),
        removes_punctuation=True,
        splits_scripts=True,
        takes_dictionary=True,
    ),
    "english": _SPOKEN._replace(
        title="English", description="is spoken with the language fixed", language="en"
    ),
    "whisper-english": NormalizerSpec(
        "Whisper's English",
        "follows OpenAI's English normalizer exactly",
        "whisper:build",
        cost=30,
        language="en",
        removes_punctuation=True,
        reads_numbers=True,
        indivisible=True,
    ),
    "sclite": NormalizerSpec(
        "sclite",
        "reads text as NIST's scorer does",
        "sclite:build",
        switches=("keep_case", "keep_punctuation", "delete_hyphens", "keep_ascii_words"),
        follows_sclite=True,
    ),
    "lower": NormalizerSpec(
        "Lower case", "ignores only case", "plain:build_lower", switches=("keep_punctuation",)
    ),
    "none": NormalizerSpec(
        "None",
        "compares words as they are written",
        "plain:build_none",
        switches=("keep_case", "keep_punctuation"),
        folds_case=False,
    ),
}
