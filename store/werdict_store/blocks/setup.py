"""The block that describes a job as a whole."""

from dataclasses import asdict, dataclass, field

from werdict.model.options import Options, as_given, with_language
from werdict.model.provenance import Provenance
from werdict.model.stored_options import load_options, newer_options
from werdict_store.blocks.container import pack, unpack
from werdict_store.errors import NewerDataError

# Its name and position among the job's blocks.
SETUP_BLOCK = "setup"
WHOLE_JOB = -1


@dataclass(frozen=True)
class Setup:
    # With the language that was detected, so that every part is scored in the same one.
    options: Options
    provenance: Provenance
    part_sizes: list[int]
    # The options that only a later release can honour. The job can still be read.
    newer: list[str] = field(default_factory=list)
    by_speaker: bool = False

    def options_to_score(self) -> Options:
        """Return the options, unless scoring under them needs a later release."""
        if self.newer:
            raise NewerDataError(f"A later release set these options: {', '.join(self.newer)}.")
        return self.options


def encode_setup(setup: Setup) -> bytes:
    # Defaults are written too, so that a later change of one cannot change what this job meant.
    options = as_given(setup.options).model_dump(mode="json")
    values = {"options": options, "provenance": asdict(setup.provenance), "part_sizes": setup.part_sizes}
    return pack(values | {"language": setup.options.language, "by_speaker": setup.by_speaker})


def decode_setup(block: bytes) -> Setup:
    values = unpack(block)
    options, provenance = values["options"], Provenance(**values["provenance"])
    loaded = load_options(options)
    if values.get("language") and not loaded.language:
        loaded = with_language(loaded, values["language"])
    return Setup(
        loaded, provenance, values["part_sizes"], newer_options(options), values.get("by_speaker", False)
    )
