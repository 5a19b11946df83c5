"""One language's data: its file in `data/`, over `data/default.toml`, which explains each key."""

import tomllib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from werdict.text.letters import fold_letters
from werdict.text.spoken.patterns import compiled

_DATA = Path(__file__).with_name("data")


def _load(name: str) -> dict[str, Any]:
    path = _DATA / f"{name}.toml"
    data = tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    return _load(data["based_on"]) | data if data.get("based_on") else data


class Grammar:
    """A language's data. Its words have been through the language's letter rules, as the texts have."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._data = _load("default") | _load(language)
        self._templates: dict[str, str] = {}
        self._tables: dict[str, dict[str, str]] = {}
        self._words: dict[str, frozenset[str]] = {}
        self._phrases: dict[str, list[str]] = {}

    def __getitem__(self, key: str) -> Any:
        """Return an entry as it is written."""
        return self._data[key]

    def fold(self, text: str) -> str:
        """Return text in the letters, case and script in which snippets are read."""
        return self.simplify(fold_letters(text, self.language))

    @cached_property
    def simplify(self) -> Callable[[str], str]:
        """A function that turns Traditional Chinese into Simplified, in the languages that have both."""
        return to_simplified if self["two_scripts"] else str

    def words(self, key: str) -> frozenset[str]:
        """Return the words of an entry that has spaces between them."""
        if key not in self._words:
            self._words[key] = frozenset(self.fold(self[key]).split())
        return self._words[key]

    def phrases(self, key: str) -> list[str]:
        """Return an entry's alternatives, the usual one first."""
        if key not in self._phrases:
            self._phrases[key] = self.fold(self[key]).split("|") if self[key] else []
        return self._phrases[key]

    def table(self, key: str) -> dict[str, list[str]]:
        """Return the alternatives under each name of a table."""
        return {self.fold(name): self.fold(str(entry)).split("|") for name, entry in self[key].items()}

    def template(self, key: str) -> str:
        """Return a template as a pattern, with its fields still to be filled."""
        if key not in self._templates:
            self._templates[key] = compiled(self.fold(self[key]))
        return self._templates[key]

    def templates(self, key: str) -> dict[str, str]:
        """Return each template of a table as a pattern."""
        if key not in self._tables:
            self._tables[key] = {name: compiled(self.fold(entry)) for name, entry in self[key].items()}
        return self._tables[key]


class _Simplified(dict[int, str]):
    """OpenCC's conversion of each character, asked for when it is first met."""

    @cached_property
    def _convert(self) -> Callable[[str], str]:
        from opencc import OpenCC

        # This also folds Taiwan's variant forms, and changes no vocabulary.
        convert: Callable[[str], str] = OpenCC("tw2s").convert
        return convert

    def __missing__(self, code: int) -> str:
        character = chr(code)
        simple = self._convert(character) if 0x3400 <= code <= 0x9FFF else character
        self[code] = simple if len(simple.encode()) == len(character.encode()) else character
        return self[code]


_SIMPLIFIED = _Simplified()


def to_simplified(text: str) -> str:
    return text if text.isascii() else text.translate(_SIMPLIFIED)
