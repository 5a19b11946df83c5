"""The form that makes jobs: one for each hypothesis."""

from typing import Any, NamedTuple

from flask import Response, request, url_for

from werdict.errors import InputError
from werdict.formats import ReadSettings, Upload, systems_in
from werdict.model.options import DEFAULT_OPTIONS
from werdict_service.context import Context
from werdict_service.operations import datasets, jobs, submissions
from werdict_service.operations.uploads import most_unpacked
from werdict_service.schemas.arguments import MAX_PAGE_SIZE
from werdict_service.schemas.datasets import DatasetQuery
from werdict_service.schemas.inputs import JobBody, JobFields
from werdict_service.web.example import EXAMPLE
from werdict_service.web.forms import Form
from werdict_service.web.option_form import read_options
from werdict_service.web.rendering import go_to, render
from werdict_service.web.routing import action, page
from werdict_store.catalog.access import Caller


class Slot(NamedTuple):
    """The names of the controls for one hypothesis. Each side has a text and files under one name."""

    hypothesis: str
    system: str


SLOTS = [Slot(f"hypothesis{ending}", f"system{ending}") for ending in ("", "_2", "_3", "_4", "_5", "_6")]

_MOST_SYSTEMS = 20
_SHARED_FILES = [role for role in submissions.JOB_FILES if role != "hypothesis"]
_SHARED_FIELDS = (
    "name",
    "checkpoint",
    "tags",
    "metadata",
    "visibility",
    "dataset",
    *ReadSettings.model_fields,
)


@page("/")
def score_form(context: Context, caller: Caller) -> Response:
    example = {
        name: text
        for name, text in EXAMPLE.items()
        if request.args.get("example") == "2" or ("example" in request.args and name not in SLOTS[1])
    }
    return _show(context, caller, Form(example or {"dataset": request.args.get("dataset", "")}))


@action("/", "writer", files=[*_SHARED_FILES, *(slot.hypothesis for slot in SLOTS)])
def score(context: Context, caller: Caller, form: Form) -> Response:
    used = [slot for slot in SLOTS if _is_given(form, slot.hypothesis)] or SLOTS[:1]
    systems: list[list[Upload]] = []
    with form.catching(_controls(form, used[0])):
        systems = _systems(context, form)
    if form.problem:
        return _show(context, caller, form)
    made: list[str] = []
    for slot, tables in [(used[0], tables) for tables in systems] or [(slot, []) for slot in used]:
        with form.catching(_controls(form, slot)):
            made.append(_submit(context, caller, form, slot, len(used) > 1, tables))
        if form.problem:
            # All or none, so that sending the mended form makes no job twice.
            for job_id in made:
                jobs.delete_job(context, caller, job_id)
            return _show(context, caller, form)
    return go_to(url_for("web.lineup", job=made) if made[1:] else url_for("web.job", job_id=made[0]))


def _show(context: Context, caller: Caller, form: Form) -> Response:
    stored = datasets.list_datasets(context, caller, DatasetQuery.from_json({"limit": MAX_PAGE_SIZE}))
    return render(
        "score.html",
        form.status,
        form=form,
        slots=SLOTS,
        datasets=stored["items"],
        read_fields=ReadSettings.model_fields,
    )


def _is_given(form: Form, side: str) -> bool:
    return bool(form.text(side) or side in form.files)


def _controls(form: Form, slot: Slot) -> dict[str, str]:
    by_file = {
        upload.name: role for role in (*_SHARED_FILES, slot.hypothesis) for upload in form.files.get(role, ())
    }
    pasted = {_pasted_name("reference"): "reference", _pasted_name("hypothesis"): slot.hypothesis}
    return by_file | pasted | slot._asdict()


def _pasted_name(role: str) -> str:
    return f"pasted {role}.txt"


def _systems(context: Context, form: Form) -> list[list[Upload]]:
    """If the tables of pairs are several systems, return for each the first table and its own."""
    others = ("reference", "dataset", *(slot.hypothesis for slot in SLOTS))
    if "pairs" not in form.files or any(_is_given(form, name) for name in others):
        return []
    fields = JobFields.from_form(form.only(*_SHARED_FIELDS), context.settings.limits)
    with context.unpacked.holding(most_unpacked({"pairs": form.files["pairs"]})):
        tables = systems_in(form.files["pairs"], fields, context.settings.limits)
    if len(tables) > _MOST_SYSTEMS:
        detail = f"The tables are {len(tables):,} systems, and this form ranks up to {_MOST_SYSTEMS}."
        raise InputError("several_systems", detail, "Choose fewer, or use `werdict score`.", field="pairs")
    return [[tables[0], table] for table in tables]


def _submit(
    context: Context, caller: Caller, form: Form, slot: Slot, several: bool, tables: list[Upload]
) -> str:
    sides = {"reference": "reference", "hypothesis": slot.hypothesis}
    texts = {role: form.text(control) for role, control in sides.items()}
    files = {role: form.files[role] for role in _SHARED_FILES if role in form.files}
    if slot.hypothesis in form.files:
        files["hypothesis"] = form.files[slot.hypothesis]
    if tables:
        files |= {"pairs": [], "reference": tables[:1], "hypothesis": tables[1:]}

    labels = form.only(*_SHARED_FIELDS)
    labels["system"] = "" if tables else form.text(slot.system).strip()
    if tables or (several and not labels["system"]):
        name = tables[1].name if tables else _stand_in_name(form, slot)
        # Not as its system, under which it would replace an unrelated run on a leaderboard.
        labels["name"] = ": ".join(filter(None, (labels.get("name", "")[:90], name[:100])))
    fields = JobFields.from_form(labels, context.settings.limits)
    options = read_options(form)
    if fields.dataset:
        # What was left at its default is for the dataset's rules to say.
        defaults = DEFAULT_OPTIONS.model_dump(mode="json")
        options = {name: value for name, value in options.items() if value != defaults[name]}
    given: dict[str, Any] = fields.model_dump(exclude_unset=True) | {"options": options}

    if not files and not fields.dataset:
        if not any(texts.values()):
            remedy = "Paste the two texts, choose files, or load the example."
            raise InputError("missing_input", "There is nothing to score.", remedy, field="reference")
        return submissions.submit_job(context, caller, JobBody.from_json(given | texts))
    for role, text in texts.items():
        if text.strip():
            files[role] = [_as_upload(role, text, taken=role in files)]
    return submissions.submit_files(context, caller, JobFields.from_json(given), files)


def _stand_in_name(form: Form, slot: Slot) -> str:
    """Systems that are compared must be told apart: by their one file's name, or else by number."""
    names = [[upload.name for upload in form.files.get(each.hypothesis, ())] for each in SLOTS]
    own = names[SLOTS.index(slot)]
    return own[0] if len(own) == 1 == names.count(own) else f"Hypothesis {SLOTS.index(slot) + 1}"


def _as_upload(role: str, text: str, taken: bool) -> Upload:
    """Beside files or a dataset, a pasted text is read as a file would be."""
    if taken:
        detail = f"The {role} has both a text and files."
        raise InputError("conflicting_input", detail, "Remove one of the two.", field=role)
    # The byte order mark outranks an encoding that is stated for the files.
    return Upload(_pasted_name(role), text.encode("utf-8-sig"))
