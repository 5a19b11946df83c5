"""`werdict.score`: texts in memory to a result."""

from collections.abc import Iterable, Mapping
from typing import Any

from werdict.api.short_pair import score_short_pair
from werdict.errors import InputError
from werdict.model.corpus import Corpus, Transcripts, is_valid_text
from werdict.model.options import DEFAULT_OPTIONS, Options, parse_options
from werdict.model.provenance import Provenance, fingerprint
from werdict.results.result import Result
from werdict.scoring import score_corpus

Texts = str | Iterable[str]
# Parts here need not be of equal cost, and measuring each text would take a fifth of the time.
_PART_ROWS = 4096


def score(
    references: Texts,
    hypotheses: Texts,
    *,
    verify: bool = True,
    options: Options | Mapping[str, Any] | None = None,
    **named: Any,
) -> Result:
    """Score two strings, or two equally long lists, tuples, arrays or columns of strings, paired by position.

    Options go by name, such as `unit="character"`, or as one `Options` or mapping.
    """
    if isinstance(references, str) and isinstance(hypotheses, str) and not named and not options:
        result = score_short_pair(references, hypotheses, verify)
        if result:
            return result
    options = _as_options(options, named)
    sides = {
        "references": _as_list(references, "references"),
        "hypotheses": _as_list(hypotheses, "hypotheses"),
    }
    corpus = Corpus(Transcripts(sides["references"]), Transcripts(sides["hypotheses"]))
    _check_counts(len(corpus.reference), len(corpus.hypothesis))
    rows = range(len(corpus))
    cuts = [rows[start : start + _PART_ROWS] for start in rows[::_PART_ROWS]]
    try:
        return score_corpus(
            corpus, options, lambda: Provenance(fingerprint(corpus.reference)), verify, cuts=cuts
        )
    except (AttributeError, TypeError, ValueError):
        # Looking at each text first would cost a tenth of the whole time.
        for name, texts in sides.items():
            _refuse_bad_text(name, texts)
        raise


def _as_options(options: object, named: Mapping[str, Any]) -> Options:
    options = DEFAULT_OPTIONS if options is None else options
    if isinstance(options, Options):
        return parse_options({**options.model_dump(exclude_unset=True), **named}) if named else options
    if isinstance(options, Mapping):
        return parse_options({**options, **named})
    detail = f"The options are a {type(options).__name__}."
    raise InputError("invalid_type", detail, "Pass an Options or a mapping.", field="options")


def _as_list(texts: Texts, name: str) -> list[str]:
    if isinstance(texts, str):
        return [texts]
    # Iterating over any of these gives something, but not the transcripts in their order.
    misleading = isinstance(texts, bytes | Mapping | set | frozenset) or getattr(texts, "ndim", 1) != 1
    if misleading or not isinstance(texts, Iterable):
        remedy = "Pass a string, or a list, tuple, array or column of strings."
        raise InputError("invalid_type", f"A {type(texts).__name__} cannot be scored.", remedy, field=name)
    return list(texts.tolist() if hasattr(texts, "tolist") else texts)


def _check_counts(references: int, hypotheses: int) -> None:
    if references != hypotheses:
        detail = f"There are {references:,} references and {hypotheses:,} hypotheses."
        remedy = "Give one hypothesis for each reference, with an empty string where nothing was recognized."
        raise InputError("unequal_counts", detail, remedy)
    if not references:
        raise InputError("no_utterances", "There are no utterances.", "Give at least one pair.")


def _refuse_bad_text(name: str, texts: list[Any]) -> None:
    for row, text in enumerate(texts):
        field = f"{name}[{row}]"
        if not isinstance(text, str):
            remedy = "Give a string, or an empty one where nothing was said or recognized."
            raise InputError(
                "invalid_type", f"Row {row} is {text!r:.60}, not text.", remedy, field=field
            ) from None
        if not is_valid_text(text):
            detail = f"Row {row} holds a NUL or a lone surrogate."
            raise InputError(
                "invalid_text", detail, "Decode it with the right encoding.", field=field
            ) from None
