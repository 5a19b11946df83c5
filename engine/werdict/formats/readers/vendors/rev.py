"""Rev AI."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.recognition import Json, Recognition, segment
from werdict.formats.source import Source


def matches(response: Json, _: Source) -> bool:
    return "monologues" in response


def parse(response: Json) -> Recognition:
    monologues = [
        [
            segment(item.get("value", ""), monologue.get("speaker"), item.get("ts"), item.get("end_ts"))
            for item in monologue["elements"]
        ]
        for monologue in response["monologues"]
    ]
    pieces = [turn for elements in monologues for turn in turns(elements, separator="")]
    return Recognition(" ".join("".join(item.text for item in elements) for elements in monologues), pieces)
