"""Raw texts to token ids. The text rules run once for each distinct piece, not for each token."""

import numpy as np
from numpy.typing import NDArray

from werdict.kernels.expansion import RUN_PADDING, SPACE_AFTER, SPACE_BEFORE, expand, spell_out
from werdict.kernels.interning import Bytes
from werdict.kernels.spans import STANDALONE, Spans, find_runs, spell_spans, splice
from werdict.model.alignments import Ids, Offsets, Tokens
from werdict.model.options import Options, Unit
from werdict.text.boundaries import boundary_classes
from werdict.text.context_rules import ContextRule
from werdict.text.interner import Interner
from werdict.text.normalizer import normalizer_for

# The kernel cuts only at ASCII whitespace, which is quick; the rest is rare and is replaced first.
_RARE_SPACES = [chr(code) for code in (0x85, 0xA0, 0x1680, *range(0x2000, 0x200B))] + list(
    "\u2028\u2029\u202f\u205f\u3000"
)
# No word holds it, since it is replaced by a space, so it can stand for the empty token in a table.
_EMPTY = "\u2028"


class _Runs:
    """A growing table from an id to a run of ids: a piece's words, or a word's characters."""

    def __init__(self) -> None:
        self.ids = np.zeros(RUN_PADDING, np.int32)
        self.offsets = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def extend(self, runs: Tokens) -> None:
        used = self.offsets[-1]
        self.ids = np.concatenate([self.ids[:used], runs.ids, self.ids[used:]])
        self.offsets = np.concatenate([self.offsets, runs.offsets[1:] + used])


class Tokenizer:
    """Turns texts into ids that stay valid as its vocabulary grows. It is not safe for several threads."""

    def __init__(self, options: Options) -> None:
        self.normalizer = normalizer = normalizer_for(options)
        # Both only ever grow, and are indexed by the ids that `words` and `characters` give.
        self.word_vocabulary: list[str] = []
        self.character_vocabulary: list[str] = []
        self.pieces = Interner(
            boundary_classes(tags=normalizer.reads_tags, scripts=normalizer.splits_scripts)
        )
        self._words = Interner(boundary_classes())
        self._characters = Interner(boundary_classes(spaces=False))
        self._piece_words, self._word_characters = _Runs(), _Runs()
        self._spacing = np.zeros(0, np.uint8)
        # What restyling has found out about the first so many words, and of how many it knows the glue.
        self.word_traits: NDArray[np.uint16] = np.zeros(0, np.uint16)
        self.glue_known = 0
        self._keeps_space: list[bool] = []
        self._involved = dict.fromkeys(normalizer.context_rules, np.zeros(0, np.uint8))
        self._revised = {context_rule: dict[str, str]() for context_rule in normalizer.context_rules}

    def words(self, texts: list[str]) -> Tokens:
        return self.words_of_pieces(self.split(texts))

    def split(self, texts: list[str]) -> Tokens:
        """Return the ids of the texts' raw pieces."""
        rewrite = self.normalizer.rewrite
        return self.pieces.intern(list(map(rewrite, texts)) if rewrite else texts)

    def words_of_pieces(self, pieces: Tokens) -> Tokens:
        runs = self._piece_words
        if new := len(self.pieces) - len(runs):
            normalized = self.normalizer.normalize(self.pieces.joined(len(runs)))
            for space in () if normalized.isascii() else _RARE_SPACES:
                normalized = normalized.replace(space, " ")
            runs.extend(self._words.intern_joined(normalized, new))
            self.word_vocabulary += self._words.strings(len(self.word_vocabulary))
        words = Tokens(*expand(*pieces, runs.ids, runs.offsets))
        for context_rule in self.normalizer.context_rules:
            words = self._revise(words, context_rule)
        return words

    def _revise(self, words: Tokens, context_rule: ContextRule) -> Tokens:
        """Apply a context rule, calling it once for each distinct run of the words that it involves."""
        involved = self._involved[context_rule]
        if new := self.word_vocabulary[len(involved) :]:
            flags = np.fromiter(map(bool, map(context_rule.involves, new)), np.uint8, len(new))
            flags[[*map(new.index, context_rule.standalone.intersection(new))]] = STANDALONE
            involved = self._involved[context_rule] = np.concatenate([involved, flags])
        spans = find_runs(*words, involved, context_rule.reach)
        if not len(spans):
            return words
        runs, revised = self.spell(words.ids, spans), self._revised[context_rule]
        for run in set(runs).difference(revised):
            revised[run] = " ".join(context_rule.revise(run.split(" ")))
        return Tokens(*splice(*words, spans, *self.literal(list(map(revised.__getitem__, runs)))))

    def word_bytes(self) -> tuple[Bytes, Offsets]:
        """Return the words in UTF-8, each ending in NUL, and where each starts."""
        return self._words.utf8()

    def spell(self, ids: Ids, spans: Spans) -> list[str]:
        """Return the words of each span, with spaces between them."""
        text = spell_spans(ids, np.ascontiguousarray(spans), *self._words.utf8())
        return str(text.data, "utf-8").split("\0")[:-1]

    def character_spans(self, words: Tokens) -> tuple[Offsets, Offsets]:
        """Return where each word starts and ends among the tokens that `characters` gives."""
        spellings, spacing = self.spellings()
        lengths, sides = np.diff(spellings.offsets)[words.ids], spacing[words.ids]
        spaces = np.zeros(len(lengths) + 1, np.int64)
        spaces[1:-1] = (sides[:-1] >> 1) & sides[1:] & SPACE_BEFORE
        spaces[words.offsets] = 0
        ends = np.cumsum(lengths + spaces[:-1])
        return ends - lengths, ends

    def literal(self, texts: list[str]) -> Tokens:
        """Return the ids of words that are normalized already."""
        words = self._words.intern(texts)
        self.word_vocabulary += self._words.strings(len(self.word_vocabulary))
        return words

    def characters(self, words: Tokens) -> Tokens:
        spellings, spacing = self.spellings()
        return Tokens(*spell_out(*words, *spellings, spacing))

    def spellings(self) -> tuple[Tokens, NDArray[np.uint8]]:
        """Return each word's characters, and where a space may stand beside it."""
        if len(self._words) > len(self._word_characters):
            self._learn_characters()
        return Tokens(self._word_characters.ids, self._word_characters.offsets), self._spacing

    def empty_token(self, unit: Unit) -> int:
        """Return the id of "", which an optional word that was left out is matched with."""
        words = self.literal([_EMPTY])
        self.word_vocabulary[words.ids[0]] = ""
        if unit == "word":
            return int(words.ids[0])
        token = int(self.characters(words).ids[0])
        self.character_vocabulary[token] = ""
        return token

    def _learn_characters(self) -> None:
        runs = self._word_characters
        # The space comes first, so that it has the id that the kernel writes.
        self._characters.intern([" "])
        separated = self.normalizer.separate_characters(self._words.joined(len(runs)))
        new = self._characters.intern_joined(separated, len(self._words) - len(runs))
        runs.extend(new)
        fresh = self._characters.strings(len(self.character_vocabulary))
        self.character_vocabulary += fresh
        self._keeps_space += [not self.normalizer.drops_space(character) for character in fresh]
        # A word may have no characters to score, so there is one spare entry to look at.
        keeps = np.append(np.array(self._keeps_space)[new.ids], False)
        spacing = keeps[new.offsets[:-1]] * SPACE_BEFORE + keeps[new.offsets[1:] - 1] * SPACE_AFTER
        self._spacing = np.concatenate([self._spacing, spacing.astype(np.uint8)])
