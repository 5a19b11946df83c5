"""The readings of single words and pairs: contractions, abbreviations, spellings, symbols and scripts."""

import json
import re
import unicodedata
from collections.abc import Iterator
from importlib.resources import files

from werdict.kernels.reading_model import ASKS, CLITIC, CUE, HOST, VARIANT
from werdict.model.alignments import StyleKind
from werdict.text.spoken.grammar import Grammar, to_simplified
from werdict.text.spoken.patterns import EXPANDED, VALUE, Reading, any_of

_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_Forms = list[tuple[str, StyleKind]]


def _listed_spellings(grammar: Grammar) -> dict[str, str]:
    spellings: dict[str, str] = {}
    if grammar["whisper_spellings"]:
        table = json.loads(files("whisper_normalizer").joinpath("normalizers/english.json").read_bytes())
        spellings = {uk: us for uk, us in table.items() if uk not in grammar.words("not_spellings")}
    return spellings | {word: form for word, (form,) in grammar.table("spellings").items()}


class Variants:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._contractions, self._abbreviations = (
            grammar.table("contractions"),
            grammar.table("abbreviations"),
        )
        for domain in grammar.words("domains"):
            self._abbreviations.setdefault(domain, []).append(f"{grammar['dot']} {domain}")
        if grammar["dot"]:
            self._abbreviations["www"] = [f"www {grammar['dot']}"]
        self._clitics, self._symbols = grammar.table("clitics"), grammar.table("symbols")
        self._spellings = _listed_spellings(grammar)
        self._rules = [(re.compile(old), new) for old, new in grammar["spelling_rules"]]
        self.may_respell = re.compile(grammar["spelling_cues"] or "(?!)").search
        self._cued = grammar.table("cued")
        self._cues = {name: re.compile(cue) for name, cue in grammar["cues"].items()}
        self.is_cue = re.compile("|".join(grammar["cues"].values()) or "(?!)").fullmatch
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
        # With those that the rules may respell, these are the only words of plain letters that have readings.
        self.notable = self._hosts.union(
            self._followers, self._contractions, self._abbreviations, self._spellings, self._cued
        )

    def traits(self, word: str) -> int:
        traits = CUE if self.is_cue(word) else 0
        if word not in self.notable and word.isascii() and word.isalpha() and not self.may_respell(word):
            return traits
        traits |= HOST * (word in self._hosts) | CLITIC * (word in self._followers)
        traits |= VARIANT * bool(self._forms(word) or not self._symbols.keys().isdisjoint(word))
        return traits | ASKS * bool(self._asked(word))

    def _respelled(self, word: str) -> str:
        stem = word.removesuffix("'s")
        spelled = self._spellings.get(stem, stem)
        if self._grammar["ignores_accents"] and not spelled.isascii():
            spelled = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", spelled)))
        if self.may_respell(spelled) and spelled not in self._grammar.words("not_spellings"):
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
        forms: _Forms = [(form, "contraction") for form in self._expansions(word)]
        forms += [(form, "abbreviation") for form in self._abbreviations.get(word, ())]
        if (spelled := self._respelled(word)) != word:
            forms.append((spelled, "spelling"))
        if self._grammar["folds_han"] and (simple := to_simplified(word)) != word:
            forms.append((simple, "script"))
        return forms

    def _asked(self, word: str) -> tuple[str, list[str]] | None:
        """Return the name of the cue that must follow a word, and the forms that it then has."""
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

    def readings(self, text: str, plain: str, rewrites: bool) -> Iterator[Reading]:
        """Yield the readings of one word or two. `plain` is the text without its case or last punctuation."""
        first, _, second = plain.partition(" ")
        found: list[tuple[int, str, StyleKind]] = []
        if not second:
            found += [(len(plain), *form) for form in self._forms(plain)]
            for place, character in enumerate(plain):
                if names := self._symbols.get(character):
                    yield Reading(place, place + 1, EXPANDED + any_of(names), "abbreviation")
            if "@" in plain[1:] and self._grammar["dot"]:
                # The dot of `ann.lee@example.org` was taken for punctuation.
                yield Reading(0, 1, EXPANDED + self._grammar["dot"] + text[0], "abbreviation")
        else:
            found += [(len(plain), form, "abbreviation") for form in self._abbreviations.get(plain, ())]
            if (asked := self._asked(first)) and self._cues[asked[0]].fullmatch(second):
                found += [(len(first), form, "contraction") for form in asked[1]]
            if second in self._numerals and first in self._grammar.words("numbered"):
                yield Reading(len(first) + 1, len(plain), self._numerals[second])
            if rewrites and plain in self._short_forms:
                yield Reading(0, len(plain), _cased(self._short_forms[plain], text), "contraction", True)
        for end, form, kind in found:
            yield Reading(
                0, end, EXPANDED * (kind == "abbreviation") + _cased(form, text).replace(" ", ""), kind
            )
            if rewrites and kind == "contraction":
                yield Reading(0, end, _cased(form, text), kind, True)


def _cased(form: str, text: str) -> str:
    """Give a form the capital of the text that it stands for, which only `keep_case` leaves."""
    return form[0].upper() + form[1:] if text[0].isupper() else form
