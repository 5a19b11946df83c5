"""The scoring options as controls of a form, and back."""

from typing import Any

from werdict.errors import InputError
from werdict.model.options import DEFAULT_OPTIONS, Options
from werdict_service.web.forms import Form
from werdict_service.web.list_boxes import LIST_BOXES

_CHOICES = ("unit", "normalizer", "segmenter", "alignment")
_OPTIONAL = ("language", "domain")
_SWITCHES = [name for name, default in DEFAULT_OPTIONS if isinstance(default, bool)]
# A browser is slow to show a longer list, so that has no box.
_MOST_LINES = 10_000


def read_options(form: Form, old: Options | None = None) -> dict[str, Any]:
    """Return the options that a form shows. What has no box there stays as in `old`, or is dropped."""
    kept = (old or DEFAULT_OPTIONS).model_dump(mode="json", include={*LIST_BOXES, "glm"})
    for name in kept.keys() & form.values.getlist("drop"):
        kept[name] = DEFAULT_OPTIONS.model_dump(mode="json")[name]
    return {
        **kept,
        **{name: _read_box(form, name) for name in LIST_BOXES if name in form.values},
        **{name: form.text(name) for name in _CHOICES if form.text(name)},
        **{name: form.text(name).strip() or None for name in _OPTIONAL},
        **{name: name in form.values for name in _SWITCHES},
        "extra_metrics": form.values.getlist("extra_metrics"),
        "collar": form.text("collar").strip() or DEFAULT_OPTIONS.collar,
    }


def option_values(options: Options | None) -> dict[str, Any]:
    """Return what fills the controls. `unboxed_NAME` gives the size of a list that has no box."""
    options = options or DEFAULT_OPTIONS
    names = (*_CHOICES, *_OPTIONAL, *_SWITCHES, "extra_metrics")
    values = {name: value for name in names if (value := getattr(options, name))}
    if options.collar != DEFAULT_OPTIONS.collar:
        values["collar"] = f"{options.collar:.12g}"
    sizes = {"glm": options.glm.count("\n") or 1} if options.glm else {}
    for name, box in LIST_BOXES.items():
        if len(entries := getattr(options, name)) > _MOST_LINES:
            sizes[name] = len(entries)
        else:
            values[name] = "\n".join(box.lines(entries))
    return values | {f"unboxed_{name}": f"{size:,}" for name, size in sizes.items()}


def _read_box(form: Form, name: str) -> Any:
    try:
        return LIST_BOXES[name].read(form.text(name))
    except InputError as fault:
        fault.field = name
        raise
