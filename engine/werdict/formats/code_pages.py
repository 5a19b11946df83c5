"""Any bytes can pass for Windows-1252. The other side's words show when that guess was wrong."""

from collections.abc import Sequence

from werdict.corpus import Corpus
from werdict.errors import InputError
from werdict.provenance import Reading

# Central European, Turkish and Baltic: mostly ASCII, so they look as orderly as Western text.
_LOOK_ALIKES = ("cp1250", "cp1254", "cp1257")


def refuse_wrong_code_page(corpus: Corpus, readings: Sequence[Reading]) -> None:
    sides = {"reference": corpus.reference.texts, "hypothesis": corpus.hypothesis.texts}
    for reading in readings:
        if reading["encoding"] != "windows-1252" or reading["role"] not in sides:
            continue
        words = {role: _accented_words(texts) for role, texts in sides.items()}
        own = " ".join(words.pop(reading["role"])).encode("cp1252", "replace")
        (other,) = ({word.lower() for word in found} for found in words.values())
        matches = {
            page: len(other.intersection(own.decode(page, "replace").lower().split()))
            for page in ("cp1252", *_LOOK_ALIKES)
        }
        if (best := max(matches, key=matches.__getitem__)) != "cp1252":
            raise InputError(
                "bad_encoding",
                f"The file is not UTF-8, and matches the other side better as {best} than as Windows-1252.",
                "Save it as UTF-8.",
                file=reading["files"][0],
            )


def _accented_words(texts: list[str]) -> set[str]:
    return {word.strip('.,;:?!"()') for text in texts for word in text.split() if not word.isascii()}
