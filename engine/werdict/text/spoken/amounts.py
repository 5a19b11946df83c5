"""Read an amount: a run of figures and number words, with the words that belong to them."""

from functools import cached_property

from werdict.kernels.reading_model import GLUE, LEADS, TRAILS
from werdict.text.scripts import split_scripts
from werdict.text.spoken.figure_readings import FigureReadings
from werdict.text.spoken.figures import HAS_FIGURES, FigureFinder
from werdict.text.spoken.grammar import Grammar
from werdict.text.spoken.names import Names
from werdict.text.spoken.neighbours import Neighbours, words_after
from werdict.text.spoken.number_words import NumberWords
from werdict.text.spoken.patterns import Reading
from werdict.text.spoken.quantities import Quantities
from werdict.text.spoken.rewrites import Rewrites
from werdict.text.spoken.spelled import SpelledFinder, SpelledReadings, ends_word


class Amounts:
    """Joins the parts that read amounts. Making one loads CLDR's units and currencies."""

    def __init__(
        self, grammar: Grammar, numbers: NumberWords, finder: SpelledFinder, decimal_comma: bool
    ) -> None:
        self._grammar, self._spelled, self._names = grammar, finder, Names(grammar)
        self._said = said = Quantities(grammar, numbers, self._names)
        self.neighbours = neighbours = Neighbours(grammar, numbers, self._names)
        self._figures = FigureFinder(grammar, neighbours, decimal_comma)
        self._figure_readings = FigureReadings(grammar, self._names, neighbours, said)
        self._spelled_readings = SpelledReadings(grammar, self._names, neighbours)
        self._rewrites = Rewrites(grammar, numbers, self._names, neighbours, said)

    @cached_property
    def glue(self) -> dict[str, int]:
        """The traits of the words that are no numbers, but can change how a number beside them is read."""
        grammar, names = self._grammar, self._names
        inside = [
            *self._said.point_words,
            *grammar.phrases("connectors"),
            *grammar.phrases("range"),
            *grammar.phrases("glue"),
        ]
        either_side = [*names.months, *names.currency_codes, *grammar.table("digit_words")]
        before = [*self._said.minus_words, *grammar.phrases("article"), *grammar.words("dashes")]
        before += [*grammar.table("repeats"), *grammar.table("before_numbers")]
        after = [
            *grammar.table("short_scales"),
            *grammar.phrases("trailing"),
            *grammar["cents"]["*"].split("|"),
        ]
        after += [
            *grammar.words("ordinal_endings"),
            *grammar.words("hour_marks"),
            *grammar.words("after_digits"),
        ]
        traits = dict.fromkeys(names.measures, GLUE | TRAILS)
        for phrases, trait in ((inside, 0), (before + either_side, LEADS), (after + either_side, TRAILS)):
            for word in split_scripts(" ".join(phrases), whole_runs=False).split():
                traits[word] = traits.get(word, GLUE) | trait
        return traits

    def readings(self, text: str, rewrites: bool, into_words: bool) -> list[Reading]:
        """Return a snippet's readings, and for a hypothesis its rewrites."""
        spelled, figures = self._spelled.find(text), self._figures.find(text)
        found = self._spelled_readings.readings(spelled)
        if figures or HAS_FIGURES.search(text):
            found += self._figure_readings.readings(text, figures)
        if rewrites:
            found += self._rewrites.readings(spelled, figures, into_words)
        return found

    def restatements(self, text: str) -> list[tuple[int, int, str]]:
        """Return stretches of whole words, each with another way to write the same number or unit."""
        spelled, figures = self._spelled.find(text), self._figures.find(text)
        found = [reading[:3] for reading in self._rewrites.readings(spelled, figures, into_words=True)]
        for start in spelled.numbers:
            if number := spelled.cardinal_at(start):
                found.append((start, number[1], number[0]))
        for figure in figures:
            for word, end in words_after(text, figure.end):
                found += [(figure.end, end, name) for name in self._names.common_units.get(word, ())]
        return [one for one in found if ends_word(text, one[1]) and not text[: one[0]][-1:].isalpha()]
