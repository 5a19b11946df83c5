"""Apply a GLM's rules as NIST's csrfilt.sh does."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice

import numpy as np
import regex

from werdict.alignment.nist.glm_file import read_rule_file
from werdict.alignment.nist.marks import removes_punctuation
from werdict.errors import LimitError
from werdict.formats.pairing.timelines import has_turns, has_words
from werdict.kernels.rewriting import find_rewrites
from werdict.model.alignments import Ids
from werdict.model.corpus import Transcripts
from werdict.model.options import Options
from werdict.model.ragged import offsets_of
from werdict.text import sclite
from werdict.text.characters import fold_forms

# Rules may make a stretch of text this many times as long, and this many characters more.
MAX_GROWTH, _GROWTH_ALLOWANCE = 10, 1_000
# No rule holds a line break, so none looks across these.
_RUN_BREAK, _WORD_BREAK = "\r", " \n "
_INNER_HYPHEN = re.compile(r"([^\s\0(])-(?=[^\s\0)])")
_OUTER_PUNCTUATION = regex.compile(
    r"[\p{P}--['\-%&#@]](?:(?<![\p{L}\p{M}\p{N}].)|(?![\p{L}\p{M}\p{N}]))", regex.V1
)


def _code_points(text: str) -> Ids:
    return np.frombuffer(bytearray(text, "utf-32-le"), "<i4")


def _lower(text: str) -> str:
    """Return the text in lower case, with every character in its place."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


class Rewriter:
    def __init__(
        self, glm: str, inputs: frozenset[str], like_sclite: bool, folds_case: bool, punctuated: bool
    ) -> None:
        file = read_rule_file(glm)
        self._keeps_unmatched, self._punctuated = file.keeps_unmatched, punctuated
        self._splits_hyphens, self._space = like_sclite, _WORD_BREAK if "ctm" in inputs else " "
        self._fold: Callable[[str], str] = str
        if folds_case or not file.case_sensitive:
            self._fold = sclite.fold_case if like_sclite else _lower
        rules = sorted(
            (
                ([self._fold(self._plain(field)) for field in rule[:3]], rule)
                for rule in file.rules
                if rule.inputs & inputs
            ),
            key=lambda entry: entry[0][0],
        )
        # A rule for invisible characters has nothing left to replace.
        rules = [(fields, rule) for fields, rule in rules if fields[0]]
        strings = [field for fields, _ in rules for field in fields]
        self._strings, self._offsets = (
            _code_points("".join(strings)),
            offsets_of(np.array([*map(len, strings)], int)),
        )
        self._ranks = np.array([rule.line for _, rule in rules], np.int32)
        self._replacements = [rule.replacement for _, rule in rules]
        self._lengths = [len(fields[0]) for fields, _ in rules]
        self._growths = np.array([*map(len, self._replacements)], int) - np.array(self._lengths, int)

    def _plain(self, text: str) -> str:
        return fold_forms(text) if self._punctuated else text

    def rewrite(self, texts: list[str]) -> Iterator[str]:
        """Apply the rules to the plain runs of marked texts. Raise LimitError if one grows too much."""
        rows = [text.split("\0") for text in texts]
        runs = [f" {self._space.join(self._plain(run).split())} " for row in rows for run in row[::2]]
        rewritten = self._rewrite_runs(runs)
        for row in rows:
            row[::2] = list(islice(rewritten, len(row) // 2 + 1))
            text = "\0".join(row)
            yield _INNER_HYPHEN.sub(r"\1 ", text) if self._splits_hyphens and "-" in text else text

    def _rewrite_runs(self, runs: list[str]) -> Iterator[str]:
        folded = self._fold(_RUN_BREAK.join(runs))
        text = _code_points(folded)
        # Where punctuation is no part of a word, a context that asks for a space accepts it.
        surroundings = _code_points(_OUTER_PUNCTUATION.sub(" ", folded)) if self._punctuated else text
        places, rules = find_rewrites(text, surroundings, self._strings, self._offsets, self._ranks).T
        starts = offsets_of(np.array([*map(len, runs)], int) + len(_RUN_BREAK))
        firsts = np.searchsorted(places, starts)
        growths = np.diff(offsets_of(self._growths[rules])[firsts]).tolist()
        found = zip((places - np.repeat(starts[:-1], np.diff(firsts))).tolist(), rules.tolist(), strict=True)
        for run, count, growth in zip(runs, np.diff(firsts).tolist(), growths, strict=True):
            if growth > (MAX_GROWTH - 1) * len(run) + _GROWTH_ALLOWANCE:
                detail = f"The GLM rules make the text more than {MAX_GROWTH} times as long."
                raise LimitError("glm_growth", detail, "Give short rules a context, such as: / [ ] __ [ ]")
            pieces, done = [], 0
            for place, rule in islice(found, count):
                pieces += [run[done:place], self._replacements[rule]]
                done = place + self._lengths[rule]
            yield "".join([*pieces, run[done:]] if self._keeps_unmatched else pieces[1::2])


_rewriter = lru_cache(maxsize=8)(Rewriter)


def rewriter_for(options: Options, side: str, source: Transcripts) -> Rewriter:
    formats = ["ctm"] if has_words(source) else ["stm"] if has_turns(source) else ["trn", "txt"]
    inputs = frozenset([*formats, side[:3]])
    return _rewriter(
        options.glm, inputs, options.traits.follows_sclite, options.folds_case, removes_punctuation(options)
    )
