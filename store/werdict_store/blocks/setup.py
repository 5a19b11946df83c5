"""The block that describes a job as a whole."""

from dataclasses import asdict, dataclass

from werdict.model.options import Options
from werdict.model.provenance import Provenance
from werdict_store.blocks.container import pack, unpack

# Its name and position among the job's blocks.
SETUP_BLOCK = "setup"
WHOLE_JOB = -1


@dataclass(frozen=True)
class Setup:
    options: Options
    provenance: Provenance
    part_sizes: list[int]


def encode_setup(setup: Setup) -> bytes:
    # Defaults are written too, so that a later change of one cannot change what this job meant.
    options = setup.options.model_dump(mode="json")
    return pack({"options": options, "provenance": asdict(setup.provenance), "part_sizes": setup.part_sizes})


def decode_setup(block: bytes) -> Setup:
    values = unpack(block)
    return Setup(
        Options.model_validate(values["options"]), Provenance(**values["provenance"]), values["part_sizes"]
    )
