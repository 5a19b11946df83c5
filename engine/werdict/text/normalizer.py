"""The text rules that a set of options asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from werdict.options import Options
from werdict.text import standard
from werdict.text.scripts import UNSPACED


def _unspaced(character: str) -> bool:
    return UNSPACED.match(character) is not None


def _never(character: str) -> bool:
    return False


@dataclass(frozen=True)
class Normalizer:
    # What the signature says of these rules: their name, version and any dictionary.
    identity: str
    # Raw text to words with whitespace between them. It gets many distinct pieces at once, each ending
    # in NUL, so it must keep every NUL and look across neither that nor the cuts of `boundaries`.
    normalize: Callable[[str], str]
    # Rules that need a whole utterance. They run first, on one utterance at a time.
    rewrite: Callable[[str], str] | None = None
    reads_tags: bool = False
    splits_scripts: bool = False
    # For the character unit: words that each end in NUL, to the same with a line feed after each token.
    separate_characters: Callable[[str], str] = "\n".join
    # For the character unit: whether a space beside this character goes uncounted.
    drops_space: Callable[[str], bool] = _never

    def words(self, text: str) -> list[str]:
        return self.normalize(self.rewrite(text) if self.rewrite else text).split()


def normalizer_for(options: Options) -> Normalizer:
    match options.normalizer:
        case "none":
            return Normalizer("none.1", str)
        case "lower":
            return Normalizer("lower.1", str.lower)
        case _:
            return Normalizer(
                f"standard.{standard.VERSION}",
                partial(standard.normalize_standard, options=options),
                reads_tags=True,
                splits_scripts=options.segmenter == "characters",
                drops_space=_unspaced,
            )
