"""Lists, arrays and the columns of data frames, as plain lists."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from werdict.errors import InputError
from werdict.model.corpus import is_valid_text

Texts = str | Iterable[str]
# Those of Arrow, of NumPy and pandas, and of Polars. Iterating would give their own scalars, and slowly.
_CONVERTERS = ("to_pylist", "tolist", "to_list")


def as_list(values: object, name: str) -> list[Any]:
    if isinstance(values, str):
        return [values]
    if isinstance(values, list | tuple):
        return list(values)
    # Iterating over any of these gives something, but not one column in its order.
    misleading = (
        isinstance(values, bytes | Mapping | set | frozenset) or len(getattr(values, "shape", [0])) != 1
    )
    if misleading or not isinstance(values, Iterable):
        detail = f"A {type(values).__name__} is not one column of values."
        raise InputError("invalid_type", detail, "Pass a list, tuple, array or column.", field=name)
    for converter in _CONVERTERS:
        if hasattr(values, converter):
            return list(getattr(values, converter)())
    return list(values)


def paired_texts(references: Texts, hypotheses: Texts) -> tuple[list[str], list[str]]:
    """Return two lists of equal length. Whether they hold only text is left to `refuse_bad_text`."""
    sides = as_list(references, "references"), as_list(hypotheses, "hypotheses")
    if len(sides[0]) != len(sides[1]):
        detail = f"There are {len(sides[0]):,} references and {len(sides[1]):,} hypotheses."
        remedy = "Give one hypothesis for each reference, with an empty string where nothing was recognized."
        raise InputError("unequal_counts", detail, remedy)
    return sides


def refuse_nothing() -> NoReturn:
    raise InputError("no_utterances", "There are no utterances.", "Give at least one pair.")


def refuse_bad_text(**columns: list[Any]) -> None:
    for name, texts in columns.items():
        for row, text in enumerate(texts):
            if not isinstance(text, str):
                code, detail = "invalid_type", f"Row {row} is {text!r:.60}, not text."
                remedy = "Give a string, or an empty one where nothing was said or recognized."
            elif not is_valid_text(text):
                code, detail = "invalid_text", f"Row {row} holds a NUL or a lone surrogate."
                remedy = "Decode it with the right encoding."
            else:
                continue
            raise InputError(code, detail, remedy, field=f"{name}[{row}]") from None
