"""Whether the lines of a plain text file start with ids. An id must never be scored, nor a word dropped."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice, takewhile
from string import ascii_lowercase, ascii_uppercase

from werdict.errors import InputError
from werdict.formats.pairing.ids import MEDIA_ENDINGS
from werdict.formats.source import Source, quoted
from werdict.text.numerals import NUMBER_WORDS

_SAMPLE = 200
_CODE = re.compile(rf"[\d_]|[a-z][A-Z]|\.(?:{MEDIA_ENDINGS})$")
# Any word that `Heads` could take for an id has one of these, unless it is a single letter.
_ID_HINT = re.compile(r"[\d_./-]|[a-z][A-Z]")
_FIRST_UNSPACED = "\u0e00"
_CODE_IN_A_PHRASE = re.compile(r"_|\D0\d+$")
# Amounts, times, ordinals and their like, which a sentence may start with.
_SPOKEN_NUMBER = re.compile(
    r"[\W]{0,2}\d+(?:[.,:/]\d+)*(?:-?[^\W\d_]{1,2}|-[^\W\d_]+(?:-[^\W\d_]+)*|'s)?\W{0,2}"
)
# What nobody says, even once.
_SURE_ID = re.compile(
    r"\w_\w|\d-\d+-\d{3}|[-.]0\d\d|[a-z]-?0\d|^[\da-f]{8}-[\da-f]{4}-"
    rf"|\.(?:{MEDIA_ENDINGS})$"
    r"|^(?:u|utt|utterance|spk|seg|id|clip|file|sample|rec|audio|call)-?\d",
    re.I,
)
_NAME = re.compile(r"(?:[A-Z][A-Za-z]*-?\d+[A-Z]?\d*|\d+[A-Z]+|covid-?19|mp[34])\W?")
_ITEM_NUMBER = re.compile(r"\(?\d+[.):]")
_COMPOUND = re.compile(r"\w+(?:[-/]\w+)+")
# In fewer lines than this, first words that count upwards or never repeat may be chance.
_COUNTING_RUN = 5
_UNREPEATED_RUN = 50


def is_spaced(text: str) -> bool:
    """Whether a text is surely in a script that has spaces between its words."""
    return max(text, default="") < _FIRST_UNSPACED


def is_coded(word: str) -> bool:
    """Whether a word has what ids have and words lack: a digit, an underscore, or a capital inside."""
    # In scripts without spaces a first word is a whole phrase, and any number in it is spoken.
    return bool((_CODE if is_spaced(word) else _CODE_IN_A_PHRASE).search(word))


def _is_sure_id(word: str) -> bool:
    return is_coded(word) and bool(_SURE_ID.search(word)) and not _SPOKEN_NUMBER.fullmatch(word)


def _is_number(word: str) -> bool:
    return word.isdecimal() or word.lower().partition("-")[0] in NUMBER_WORDS


def _shape(word: str) -> str:
    return re.sub(r"\d+", "0", word)


class Heads:
    """The first word of each of a file's first lines."""

    def __init__(self, source: Source, is_prose: bool = False) -> None:
        self._source = source
        # Whether the first words are ids, or None if the file alone cannot tell.
        self.are_ids = False if is_prose or self._are_plain_words() else self._judge()

    @cached_property
    def _lines(self) -> list[str]:
        return [*islice(self._source.stripped_lines(), _SAMPLE)]

    @cached_property
    def words(self) -> list[str]:
        return [line[:300].split(None, 1)[0] for line in self._lines]

    @cached_property
    def _starts(self) -> list[list[str]]:
        return [line[:300].split(None, 4) for line in self._lines]

    @cached_property
    def _unique(self) -> bool:
        return len(set(self.words)) == len(self.words)

    @cached_property
    def _later(self) -> list[str]:
        return [word for words in self._starts for word in words[1:4]]

    def _are_plain_words(self) -> bool:
        """Whether nothing hints at ids, which spares each of many documents the closer look."""
        heads, has_tabs = " ".join(self.words), "\t" in "".join(self._lines)
        return len(heads) >= 2 * len(self.words) and not _ID_HINT.search(heads) and not has_tabs

    def _judge(self) -> bool | None:
        words = self.words
        if not self._later:
            return bool(words) and all(_is_sure_id(word) for word in words)
        if self._are_set_off_by_tabs():
            return True
        if all(word.isdecimal() for word in words):
            return self._are_serial_numbers()
        coded = [word for word in words if is_coded(word) and not _SPOKEN_NUMBER.fullmatch(word)]
        if 2 * len(coded) <= len(words):
            if all(map(is_coded, words)) and len(words) >= _COUNTING_RUN and self._unique:
                return None
            if self._are_labels():
                return True
            return None if 2 * sum(map(_is_sure_id, words)) >= len(words) or self._are_alike() else False
        shapes = set(map(_shape, coded))
        if 2 * sum(_shape(word) in shapes for word in self._later) > len(self._later):
            # The other words look the same, as in a text of symbols.
            return False
        if all(_is_sure_id(word) for word in coded) or len(coded) >= _COUNTING_RUN:
            return True
        # A few lines may well start with Q1, H1N1 or iPhone.
        if any(_NAME.fullmatch(word) for word in coded) or len(words) == 1:
            return None if re.search(r"\d", "".join(coded)) else False
        if re.search(r"\d", "".join(coded)) or (self._unique and len(self._prefix()) >= 3):
            return True
        return None if self._are_alike() else False

    def _are_set_off_by_tabs(self) -> bool:
        tabbed = [line[:300].partition("\t") for line in self._lines]
        return self._unique and all(len(head.split()) == 1 and "\t" not in rest for head, _, rest in tabbed)

    def _are_serial_numbers(self) -> bool | None:
        words = self.words
        is_padded = any(len(word) > 2 and word[0] == "0" for word in words) or min(map(len, words)) > 4
        numbers = sorted(int(word[-18:]) for word in words)
        counts_up = numbers[-1] - numbers[0] < 2 * len(words) and len(words) >= _COUNTING_RUN
        if 2 * sum(word.isdecimal() for word in self._later) > len(self._later):
            return None if self._unique and (counts_up or is_padded) else False
        if len(words) == 1 or 2 * len(set(words)) <= len(words):
            return None if is_padded else False
        return True if self._unique and (is_padded or counts_up or len(words) >= _UNREPEATED_RUN) else None

    def _prefix(self) -> str:
        columns = takewhile(lambda column: len(set(column)) == 1, zip(*self.words, strict=False))
        return "".join(column[0] for column in columns)

    def _are_labels(self) -> bool:
        """Whether the first words form a series: a, b, c and so on, clip-a and clip-b, or 录音1 and 录音2."""
        words = self.words
        if self._are_letters(ascii_lowercase):
            return True
        if len(words) < 2 or not self._unique:
            return False
        is_numbered = len(set(map(_shape, words))) == 1 and re.fullmatch(r"[^\W\d]+-?0", _shape(words[0]))
        return bool(is_numbered or re.search(r"[a-z]{3}[-./]", self._prefix()))

    def _are_letters(self, alphabet: str) -> bool:
        """Whether the lines start with the alphabet's first letters, and go on with longer words."""
        if len(self.words) < 2 or sorted(self.words) != list(alphabet[: len(self.words)]):
            return False
        longer = sum(len(word) > 1 for word in self._later)
        return longer > 0 if len(self.words) >= _COUNTING_RUN else 2 * longer > len(self._later)

    def _are_alike(self) -> bool:
        """Whether the first words could be speech but are too alike for chance, such as 1. and 2."""
        words = self.words
        if len(words) < 2 or not self._unique:
            return False
        is_random = len(set(map(len, words))) == 1 and len(words[0]) >= 8 and all(map(is_coded, words))
        is_compound = len(words) > 2 and all(map(_COMPOUND.fullmatch, words))
        is_listed = all(map(_ITEM_NUMBER.fullmatch, words)) or self._are_letters(ascii_uppercase)
        return is_random or is_compound or is_listed

    def are_spoken_numbers(self, other: "Heads") -> bool:
        """Whether every line of both files starts with a number, and one file spells some of them out."""
        if len(self.words) != len(other.words):
            return False
        spelled = [word for word in self.words + other.words if not word.isdecimal()]
        # Where a number follows the first word, the first may be an id that the other file lacks.
        seconds = [word for words in self._starts + other._starts for word in words[1:2]]
        return bool(spelled) and all(map(_is_number, spelled)) and not any(map(_is_number, seconds))

    def are_shuffled_codes(self, other: "Heads") -> bool:
        """Whether two files start their lines with the same codes in different orders, as only ids would."""
        is_shuffled = self.words != other.words and sorted(self.words) == sorted(other.words)
        return is_shuffled and self._unique and self.are_ids is None and all(map(is_coded, self.words))

    def are_among(self, ids: Collection[str]) -> bool:
        return 2 * sum(map(ids.__contains__, self.words)) > len(self.words) and self._unique

    def could_pair_with(self, other: "Heads") -> bool:
        """Whether two files of plain words behave as if their first words were ids."""
        if not (self._unique and other._unique and self._later and other._later):
            return False
        # In scripts without spaces the first word is a phrase, and seldom repeats.
        if not all(map(str.isascii, self.words)):
            return False
        ours, theirs = self._all_words(), other._all_words()
        shared = len(set(ours) & set(theirs))
        if len(set(ours)) < len(ours) or len(set(theirs)) < len(theirs):
            return False
        if shared == len(ours) == len(theirs) and ours != theirs:
            return True
        return shared >= _UNREPEATED_RUN and shared >= 0.98 * min(len(ours), len(theirs))

    def _all_words(self) -> list[str]:
        return [line.split(None, 1)[0] for line in self._source.stripped_lines()]

    def ambiguity(self, setting: str) -> InputError:
        number = self._source.line_of(0)
        return ambiguous(
            self._source, f"The lines start with {quoted(self.words[0])} and the like", number, setting
        )


def ambiguous(source: Source, cause: str, line: int | None, setting: str = "format") -> InputError:
    return source.fault(
        "ambiguous_format",
        f"{cause}, which could be ids or spoken words.",
        f"Set `{setting}` to `kaldi` if every line starts with an id, "
        "or to `lines` or `document` if none does.",
        line,
    )


def check_ids(source: Source, ids: Sequence[str]) -> None:
    """Refuse a file that was taken for `id text` if some of its lines seem to have lost their id."""
    plain = [name for name in ids if not name[-1].isdigit() and not is_coded(name)]
    if 0 < 2 * len(plain) <= len(ids):
        # Random ids of one length, as YouTube's are, may hold no digit.
        if len(plain[0]) >= 8 and len(set(map(len, ids))) == 1:
            return
        cause = f"Most lines start with an id, but some with the likes of {quoted(plain[0])}"
        raise ambiguous(source, cause, source.line_of(ids.index(plain[0])))
