"""The readings of single words and pairs: contractions, abbreviations, spellings, symbols and scripts."""

import json
import re
import unicodedata
from importlib.resources import files
from itertools import filterfalse
from string import ascii_lowercase

from werdict.kernels.reading_model import ASKS, CLITIC, HOST, REWRITE, VARIANT
from werdict.text.spoken.grammar import Grammar, to_simplified
from werdict.text.spoken.patterns import (
    AS_ABBREVIATION,
    AS_CONTRACTION,
    AS_NUMBER,
    AS_SCRIPT,
    AS_SPELLING,
    EXPANDED,
    VALUE,
    Reading,
    any_of,
)

_HAN = re.compile(r"[\u3400-\u9fff]")
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
# Other ways to write a word, each with its kind.
_Forms = list[tuple[str, int]]


def _listed_spellings(grammar: Grammar) -> dict[str, str]:
    spellings: dict[str, str] = {}
    if grammar["whisper_spellings"]:
        table = json.loads(files("whisper_normalizer").joinpath("normalizers/english.json").read_bytes())
        spellings = {uk: us for uk, us in table.items() if uk not in grammar.words("not_spellings")}
    return spellings | {word: form for word, (form,) in grammar.table("spellings").items()}


class Variants:
    """The other ways in which a language writes a word, or a pair of words."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._contractions, self._abbreviations = (
            grammar.table("contractions"),
            grammar.table("abbreviations"),
        )
        for domain in grammar.words("domains"):
            self._abbreviations.setdefault(domain, []).append(f"{grammar['dot']} {domain}")
        for letter in ascii_lowercase:
            for word, times in grammar["repeats"].items():
                self._abbreviations.setdefault(f"{word} {letter}", []).append(letter * times)
            if ending := grammar["letter_plural"]:
                self._abbreviations[letter + ending] = [letter + ending.removeprefix("'")]
        if grammar["dot"]:
            self._abbreviations["www"] = [f"www {grammar['dot']}"]
        self._clitics, self._symbols = grammar.table("clitics"), grammar.table("symbols")
        self._spellings = _listed_spellings(grammar)
        self._rules = [(re.compile(old), new) for old, new in grammar["spelling_rules"]]
        self._spelling_cues = re.compile(grammar["spelling_cues"] or "(?!)", re.MULTILINE)
        self._cued = grammar.table("cued")
        self._cues = {name: re.compile(cue) for name, cue in grammar["cues"].items()}
        # The pairs that may be written as one word, and the abbreviations that are two.
        self._short_forms = {
            f"{host} {word}": host + clitic
            for clitic, words in self._clitics.items()
            for word in words
            for host in grammar.words("negated" if word in grammar.words("negation") else "pronouns")
            if not re.fullmatch(grammar["never_contracted"], f"{host} {word}")
        } | {
            long: short
            for short, forms in reversed(self._contractions.items())
            for long in forms
            if long.count(" ") == 1
        }
        pairs = [pair.split() for pair in (*self._short_forms, *self._abbreviations) if " " in pair]
        self._numerals = {
            letter: any_of(form + VALUE * form.isdigit() for form in forms)
            for letter, forms in grammar.table("letter_numerals").items()
        }
        self._hosts = {pair[0] for pair in pairs} | grammar.words("numbered")
        self._followers = {pair[1] for pair in pairs} | set(self._numerals)
        self._listed = self._hosts.union(
            self._followers, self._contractions, self._abbreviations, self._spellings, self._cued
        )

    def candidates(self, words: list[str]) -> set[str]:
        """Return those of these words that may have readings although they are all plain letters."""
        text = "\n".join(["", *words, ""])
        places = [cue.start() for cue in self._spelling_cues.finditer(text)]
        found = {text[text.rfind("\n", 0, place) + 1 : text.find("\n", place)] for place in places}
        if not text.isascii():
            # Accents may be ignored, and Traditional characters folded.
            found.update(
                filterfalse(str.isascii, words)
                if self._grammar["ignores_accents"]
                else filter(_HAN.search, words)
            )
        return found | self._listed.intersection(words)

    def traits(self, word: str) -> int:
        traits = HOST * (word in self._hosts) | CLITIC * (word in self._followers)
        traits |= VARIANT * bool(self._forms(word) or not self._symbols.keys().isdisjoint(word))
        return traits | ASKS * bool(self._forms_before_cue(word))

    def usual_spelling(self, word: str) -> str:
        spelled = self._respelled(word)
        return to_simplified(spelled) if self._grammar["folds_han"] else spelled

    def _respelled(self, word: str) -> str:
        stem = word.removesuffix("'s")
        spelled = self._spellings.get(stem, stem)
        if not spelled.isascii() and self._grammar["ignores_accents"]:
            spelled = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", spelled)))
        if self._spelling_cues.search(spelled) and spelled not in self._grammar.words("not_spellings"):
            for old, new in self._rules:
                spelled = old.sub(new, spelled)
        return spelled + word[len(stem) :]

    def _expansions(self, word: str) -> list[str]:
        """Return what a contraction may stand for. After a noun, `'s` may be possessive and needs a cue."""
        if word in self._contractions or "'" not in word:
            return self._contractions.get(word, [])
        for clitic, forms in self._clitics.items():
            host = word.removesuffix(clitic)
            if (
                host
                and host != word
                and (clitic not in self._cued or host in self._grammar.words("pronouns"))
            ):
                hosts = [host, *self._expansions(host)] if len(word) < 24 else [host]
                forms = forms + self._grammar.table("question_clitics").get(clitic, []) * (
                    host in self._grammar.words("questions")
                )
                return [f"{first} {form}" for first in hosts for form in forms]
        return []

    def _forms(self, word: str) -> _Forms:
        forms: _Forms = [(form, AS_CONTRACTION) for form in self._expansions(word)]
        forms += [(form, AS_ABBREVIATION) for form in self._abbreviations.get(word, ())]
        if (spelled := self._respelled(word)) != word:
            forms.append((spelled, AS_SPELLING))
        if not word.isascii() and self._grammar["folds_han"] and (simple := to_simplified(word)) != word:
            forms.append((simple, AS_SCRIPT))
        return forms

    def _forms_before_cue(self, word: str) -> tuple[str, list[str]] | None:
        """Return the name of the cue that must follow a word, and the forms that the word then has."""
        if word in self._cued:
            return word, self._cued[word]
        host, mark, ending = word.rpartition("'")
        if (
            host
            and mark + ending in self._cued
            and word not in self._contractions
            and not self._expansions(word)
        ):
            return mark + ending, [f"{host} {form}" for form in self._cued[mark + ending]]
        return None

    def readings(self, text: str, plain: str, rewrites: bool) -> list[Reading]:
        """Return the readings of one word or two. `plain` is the text without case or last punctuation."""
        first, _, second = plain.partition(" ")
        if not second:
            return self._form_readings(
                text, len(plain), self._forms(plain), rewrites
            ) + self._symbol_readings(plain)
        found: list[Reading] = []
        if plain in self._abbreviations:
            forms = [(form, AS_ABBREVIATION) for form in self._abbreviations[plain]]
            found += self._form_readings(text, len(plain), forms, rewrites)
        if (cued := self._forms_before_cue(first)) and self._cues[cued[0]].fullmatch(second):
            found += self._form_readings(
                text, len(first), [(form, AS_CONTRACTION) for form in cued[1]], rewrites
            )
        if second in self._numerals and first in self._grammar.words("numbered"):
            found.append((len(first) + 1, len(plain), self._numerals[second], AS_NUMBER))
        if rewrites and plain in self._short_forms:
            found.append((0, len(plain), _cased(self._short_forms[plain], text), AS_CONTRACTION + REWRITE))
        return found

    def _form_readings(self, text: str, end: int, forms: _Forms, rewrites: bool) -> list[Reading]:
        found = []
        for form, kind in forms:
            words = _cased(form, text)
            found.append((0, end, EXPANDED * (kind == AS_ABBREVIATION) + words.replace(" ", ""), kind))
            if rewrites and kind == AS_CONTRACTION:
                found.append((0, end, words, kind + REWRITE))
        return found

    def _symbol_readings(self, word: str) -> list[Reading]:
        if word.isalpha():
            return []
        found = [
            (place, place + 1, EXPANDED + any_of(self._symbols[character]), AS_ABBREVIATION)
            for place, character in enumerate(word)
            if character in self._symbols
        ]
        if "@" in word[1:] and self._grammar["dot"]:
            # The dot of `ann.lee@example.org` was taken for punctuation.
            found.append((0, 1, EXPANDED + self._grammar["dot"] + word[0], AS_ABBREVIATION))
        return found


def _cased(form: str, text: str) -> str:
    """Give a form the capital of the text that it stands for, which only `keep_case` leaves."""
    return form[0].upper() + form[1:] if text[0].isupper() else form
