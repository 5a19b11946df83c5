"""Deepgram."""

from werdict.formats.readers.documents import turns
from werdict.formats.readers.vendors.channels import merge_channels
from werdict.formats.readers.vendors.recognition import Json, Recognition, segment
from werdict.formats.source import Source
from werdict.formats.tables.cells import text


def matches(response: Json, _: Source) -> bool:
    return isinstance(results := response.get("results"), dict) and "channels" in results


def parse(response: Json) -> Recognition:
    def channel(best: Json) -> Recognition:
        return text(best["transcript"]), turns(
            segment(
                word.get("punctuated_word", word["word"]), word.get("speaker"), word["start"], word["end"]
            )
            for word in best.get("words", [])
        )

    return merge_channels([channel(item["alternatives"][0]) for item in response["results"]["channels"]])
