"""The scoring options as controls of a form, and back."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from werdict.errors import InputError
from werdict.model.options import DEFAULT_OPTIONS
from werdict_service.web.forms import Form

_CHOICES = ("unit", "normalizer", "segmenter", "alignment")
_OPTIONAL = ("language", "domain")
_SWITCHES = [name for name, default in DEFAULT_OPTIONS if isinstance(default, bool)]
# A comma between digits is part of a number.
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[，、،]")


def read_options(form: Form) -> dict[str, Any]:
    """A list that is left blank is left out, so that a rescore keeps the old one."""
    lists = {
        "keywords": _keywords(form),
        "replacements": dict(_pairs(form, "replacements", "gonna = going to")),
        "concepts": {
            name: _phrases(phrases) for name, phrases in _pairs(form, "concepts", "cancel = cancel, call off")
        },
        "vocabulary": form.text("vocabulary").split(),
    }
    return {
        **{name: form.text(name) for name in _CHOICES if form.text(name)},
        **{name: form.text(name).strip() or None for name in _OPTIONAL},
        **{name: name in form.values for name in _SWITCHES},
        "extra_metrics": form.values.getlist("extra_metrics"),
        **({"collar": collar} if (collar := form.text("collar").strip()) else {}),
        **{name: value for name, value in lists.items() if value},
    }


def option_values(options: Mapping[str, Any]) -> dict[str, Any]:
    """What fills the controls with a job's options, other than the lists."""
    names = (*_CHOICES, *_OPTIONAL, *_SWITCHES, "extra_metrics")
    collar = {"collar": f"{options['collar']:.12g}"} if "collar" in options else {}
    return {name: options[name] for name in names if options.get(name)} | collar


def _lines(form: Form, name: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(form.text(name).split("\n"), 1) if line.strip())


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in _COMMA.split(text) if phrase.strip()]


def _bad_line(name: str, number: int, detail: str, example: str) -> InputError:
    return InputError("invalid_option", detail, f"Write each line like: {example}", field=name, line=number)


def _pairs(form: Form, name: str, example: str) -> Iterator[tuple[str, str]]:
    seen = set()
    for number, line in _lines(form, name):
        left, sign, right = map(str.strip, line.replace("=>", "=").partition("="))
        if not (left and sign):
            raise _bad_line(name, number, "The line needs a phrase, and then an equals sign.", example)
        if left in seen:
            raise _bad_line(name, number, f"{left!r} has a line already.", example)
        seen.add(left)
        yield left, right


def _keywords(form: Form) -> list[str] | dict[str, float]:
    weights: dict[str, float] = {}
    for number, line in _lines(form, "keywords"):
        phrases, sign, weight = line.partition("=")
        try:
            weights |= dict.fromkeys(_phrases(phrases), float(weight) if sign else 1.0)
        except ValueError:
            raise _bad_line("keywords", number, "The weight is not a number.", "metformin = 10") from None
    return weights if "=" in form.text("keywords") else list(weights)
