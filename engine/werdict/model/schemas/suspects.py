"""The shape of a likely fault in a reference, as JSON."""

from typing_extensions import TypedDict

from werdict.model.corpus import Sound


class Heard(TypedDict):
    """The normalized words that one system wrote at and around a suspect."""

    system: str
    words: str
    agrees: bool


class Suspect(Sound):
    """`suggestion` is the whole `reference`, with `replacement` for the characters in `span`.

    `place` names it for as long as the words around it stay. `times` are its seconds, where they are known.
    """

    id: str
    place: str
    reference: str
    suggestion: str
    span: list[int]
    replacement: str
    systems: list[str]
    heard: list[Heard]
    times: list[float] | None
