"""Add up the counts of many batches, in one process or several."""

from collections.abc import Sequence
from typing import Any, Self, Unpack

from werdict.api.columns import Texts, paired_texts, refuse_bad_text
from werdict.api.counting import count
from werdict.api.keywords import GivenOptions, OptionKeywords, as_options
from werdict.api.score import score
from werdict.errors import InputError
from werdict.metrics.registry import measured_metrics, metric_totals, requested_metrics
from werdict.model.corpus import Corpus, Transcripts, is_valid_text
from werdict.model.counts import Metrics
from werdict.model.metric_specs import NAMED_METRICS
from werdict.model.options import Options
from werdict.model.tally import Tally, add_tallies
from werdict.text.language_detection import detect_language, settle_language

_COUNTS = ("hits", "substitutions", "deletions", "insertions", "utterances", "wrong_utterances")
# Small batches wait until they make this many characters, since a call costs as much as many utterances.
_WAITING_CHARACTERS = 100_000


class Accumulator:
    """Counts that grow batch by batch in constant memory, and equal those of scoring everything at once.

    It pickles, so each process can keep one and `merge` them at the end. Without a `language`, that is told
    from the first few hundred references, and `compute` refuses if the later ones are mostly in another.

    >>> total = werdict.Accumulator()
    >>> total.update(["we met Ana", "yes"], ["we met Hannah", "yes"])
    >>> total.update("it costs $5", "it costs five dollars")
    >>> total.compute().errors, total.compute().reference_length
    (1, 7)
    """

    def __init__(
        self, *, verify: bool = True, options: GivenOptions = None, **named: Unpack[OptionKeywords]
    ) -> None:
        self.options, self._verify = as_options(options, named), verify
        if refused := [name for name in self.options.extra_metrics if NAMED_METRICS[name].by_recording]:
            detail = f"{refused[0]} is counted for whole recordings, which batches do not keep."
            remedy = "Use werdict.score, with `speakers` and `recordings`."
            raise InputError("invalid_option", detail, remedy, field="options.extra_metrics")
        self.reset()

    def reset(self) -> None:
        """Forget all batches, and any language that was told from them."""
        # The options with their language, once that is known.
        self._settled = self.options if self.options.language or not self.options.needs_language else None
        # An empty pair shows at once what the options lack, and gives every metric its zeros.
        self._totals: Tally = self._scored([""], [""], self.options) | {"utterances": 0}
        self._clear_waiting()

    @property
    def language(self) -> str | None:
        """The language that was given, or else the one that the references so far suggest."""
        return self._options_for(self._references).language

    def update(self, references: Texts, hypotheses: Texts) -> None:
        """Add a batch, given as to `werdict.score`. One that is refused changes nothing."""
        references, hypotheses = paired_texts(references, hypotheses)
        try:
            text = " ".join(references + hypotheses)
        except TypeError:
            text = "\0"
        if not is_valid_text(text):
            refuse_bad_text(references=references, hypotheses=hypotheses)
        self._add(references, hypotheses, len(text))

    def merge(self, *others: "Accumulator") -> Self:
        """Add the batches of other accumulators, which stay as they are, and return this one."""
        merged = Accumulator.__new__(Accumulator)
        vars(merged).update(vars(self), _references=[], _hypotheses=[], _waiting=0)
        for other in others:
            merged._settled = self._common_options(merged._settled, other)
            merged._totals = add_tallies([merged._totals, other._totals])
        everyone: list[Accumulator] = [self, *others]
        references = [text for one in everyone for text in one._references]
        hypotheses = [text for one in everyone for text in one._hypotheses]
        merged._add(references, hypotheses, sum(one._waiting for one in everyone))
        vars(self).update(vars(merged))
        return self

    def compute(self) -> Metrics:
        """Return the counts and rates so far. More batches may follow."""
        if self._settled:
            self._score_waiting()
            self._check_language()
        # While the language is open, the figures are provisional and the texts go on waiting.
        waiting = self._scored(self._references, self._hypotheses, self._options_for(self._references))
        totals = add_tallies([self._totals, waiting])
        extras = {
            name: value
            for metric, own in measured_metrics(totals)
            for name, value in metric.values(own).items()
        }
        return Metrics(**{name: totals[name] for name in _COUNTS}, unit=self.options.unit, extras=extras)

    def __getstate__(self) -> dict[str, Any]:
        if self._settled:
            self._score_waiting()
        # Lists of its own, for copy.copy.
        return vars(self) | {"_references": [*self._references], "_hypotheses": [*self._hypotheses]}

    def __repr__(self) -> str:
        return f"Accumulator(utterances={self._totals['utterances'] + len(self._references)})"

    def _options_for(self, references: Sequence[str]) -> Options:
        return self._settled or settle_language(self.options, references)

    def _clear_waiting(self) -> None:
        self._references: list[str] = []
        self._hypotheses: list[str] = []
        # Their length in characters.
        self._waiting = 0

    def _add(self, references: list[str], hypotheses: list[str], characters: int) -> None:
        if self._waiting + characters > _WAITING_CHARACTERS:
            self._score_waiting(references, hypotheses)
        else:
            self._references += references
            self._hypotheses += hypotheses
            self._waiting += characters

    def _score_waiting(self, references: Sequence[str] = (), hypotheses: Sequence[str] = ()) -> None:
        all_references = [*self._references, *references]
        options = self._options_for(all_references)
        # The new rows come first, so that a refusal names them by their places in their batch.
        scored = self._scored([*references, *self._references], [*hypotheses, *self._hypotheses], options)
        if self._tells_language and (language := detect_language(all_references)):
            scored["characters_by_language"] = {language: sum(map(len, all_references))}
        self._settled, self._totals = options, add_tallies([self._totals, scored])
        self._clear_waiting()

    @property
    def _tells_language(self) -> bool:
        return self.options.needs_language and not (self.options.language or self.options.traits.language)

    def _check_language(self) -> None:
        """Raise InputError if the batches were counted in another language than most of them are in."""
        characters = self._totals.get("characters_by_language", {})
        commonest = max(characters, key=characters.get, default=self.language)
        if self._tells_language and characters.get(commonest, 0) > characters.get(self.language, 0):
            detail = (
                f"The batches were counted in the language of the first references, {self.language!r}, "
                f"but more of the references are in {commonest!r}."
            )
            remedy = "Give the accumulator a `language`, or keep one for each language."
            raise InputError("mixed_languages", detail, remedy, field="options.language")

    def _scored(self, references: list[str], hypotheses: list[str], options: Options) -> Tally:
        if not references:
            return {}
        if not requested_metrics(Corpus(Transcripts([]), Transcripts([])), options):
            metrics, totals = count(references, hypotheses, options, self._verify), {}
        else:
            result = score(references, hypotheses, verify=self._verify, options=options)
            metrics, totals = result.metrics, metric_totals(result.parts)
        return totals | {name: getattr(metrics, name) for name in _COUNTS}

    def _common_options(self, settled: Options | None, other: object) -> Options | None:
        """Return the settled options of two accumulators, or raise InputError if their counts do not add."""
        if not isinstance(other, Accumulator):
            detail = f"A {type(other).__name__} cannot be merged."
            raise InputError("invalid_type", detail, "Pass an Accumulator.", field="other")
        differing = [
            name
            for name, value in self.options
            if name != "language" and value != getattr(other.options, name)
        ]
        remedy = "Give them all the same options."
        if settled and other._settled and settled.language != other._settled.language:
            differing.append(f"language ({settled.language} and {other._settled.language})")
            remedy = "Give them all the same options, with a `language`."
        if differing:
            detail = f"The accumulators differ in {', '.join(differing)}."
            raise InputError("different_signatures", detail, remedy, field="other")
        return settled or other._settled
