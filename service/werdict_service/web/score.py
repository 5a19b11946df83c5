"""The form that makes jobs: one for each hypothesis."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from flask import Response, request, url_for
from werkzeug.datastructures import MultiDict

from werdict.errors import InputError
from werdict.formats import ReadSettings, Upload, systems_in
from werdict.formats.pasted import are_prose
from werdict.formats.source import FileRole
from werdict.model.options import DEFAULT_OPTIONS, Options
from werdict_service.bodies import Files
from werdict_service.context import Context
from werdict_service.operations import datasets, jobs, submissions
from werdict_service.operations.access import has_role
from werdict_service.operations.uploads import most_unpacked
from werdict_service.schemas.inputs import JobBody, JobFields
from werdict_service.web.example import EXAMPLE
from werdict_service.web.forms import Form
from werdict_service.web.option_form import option_values, read_options
from werdict_service.web.rendering import from_htmx, go_to, render
from werdict_service.web.routing import action, page
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName


class Slot(NamedTuple):
    """The names of the controls for one hypothesis. Each side has a text and files under one name."""

    hypothesis: str
    system: str


SLOTS = [Slot(f"hypothesis{ending}", f"system{ending}") for ending in ("", "_2", "_3", "_4", "_5", "_6")]

_MOST_SYSTEMS = 20
_IF_SILENT = "Paste its text or choose its files. If it has no words, tick the box below and score again."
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
    if not has_role(caller, "writer"):
        return go_to(url_for("web.history"))
    example = {
        name: text
        for name, text in EXAMPLE.items()
        if request.args.get("example") == "2" or ("example" in request.args and name not in SLOTS[1])
    }
    form = Form({"dataset": request.args.get("dataset", "")})
    with form.catching():
        if rules := _rules_of(context, caller, form.only("dataset").get("dataset", "")):
            example = option_values(rules) | {"rules_of": form.text("dataset")}
    if from_htmx() and not example.get("rules_of") and not request.args.get("rules_of"):
        # Neither this dataset nor the one before has rules, so what was chosen below stays.
        return Response(status=204)
    form.values.update(example)
    return render("parts/rules_of_dataset.html", form=form) if from_htmx() else _show(context, caller, form)


@action("/", "writer", files=[*_SHARED_FILES, *(slot.hypothesis for slot in SLOTS)])
def score(context: Context, caller: Caller, form: Form) -> Response:
    used = [slot for slot in SLOTS if _is_given(form, slot.hypothesis) or form.text(slot.system).strip()]
    used = used or SLOTS[:1]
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
    return render(
        "score.html",
        form.status,
        form=form,
        slots=SLOTS,
        datasets=datasets.every_dataset(context, caller),
        asks_if_silent=bool(form.problem and form.problem.remedy == _IF_SILENT),
        read_fields=ReadSettings.model_fields,
    )


def _rules_of(context: Context, caller: Caller, dataset: str) -> Options | None:
    name = JobFields.from_form(MultiDict({"dataset": dataset})).dataset
    return datasets.get_rules(context, caller, DatasetName.parse(name)) if name else None


def _is_given(form: Form, side: str) -> bool:
    return bool(form.text(side).strip() or side in form.files or side in form.values.getlist("silent"))


def _controls(form: Form, slot: Slot) -> dict[str, str]:
    by_file = {
        upload.name: role for role in (*_SHARED_FILES, slot.hypothesis) for upload in form.files.get(role, ())
    }
    return by_file | slot._asdict()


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
    given = fields.model_dump(exclude_unset=True) | {"options": _options(context, caller, form)}
    texts = _pasted(form, slot, files)
    if not texts:
        return submissions.submit_files(context, caller, JobFields.from_json(given), files)
    return _submit_pasted(context, caller, given, texts, files)


def _options(context: Context, caller: Caller, form: Form) -> dict[str, Any]:
    dataset = form.text("dataset")
    if dataset and form.text("rules_of") != dataset:
        # The form has not shown the dataset's rules, so they decide what was left at its default.
        defaults = DEFAULT_OPTIONS.model_dump(mode="json")
        return {name: value for name, value in read_options(form).items() if value != defaults[name]}
    options = read_options(form, _rules_of(context, caller, dataset))
    return options | {"glm": None} if "glm" in form.files else options


def _pasted(form: Form, slot: Slot, files: Files) -> dict[FileRole, str]:
    """Return the text of each side that has no files. An empty one must be said to be silence."""
    sides: dict[FileRole, str] = {"reference": "reference", "hypothesis": slot.hypothesis}
    texts = {}
    for role, control in sides.items():
        text = form.text(control)
        if text.strip() and role in files:
            detail = f"The {role} has both a text and files."
            raise InputError("conflicting_input", detail, "Remove one of the two.", field=role)
        is_covered = role in files or "pairs" in files or (role == "reference" and form.text("dataset"))
        if text.strip() or (not is_covered and _is_given(form, control)):
            texts[role] = text
        elif not is_covered and (
            _is_given(form, "dataset") or any(_is_given(form, n) for n in sides.values())
        ):
            raise InputError("missing_input", f"The {role} is empty. Is that meant?", _IF_SILENT, field=role)
        elif not is_covered:
            remedy = "Paste the two texts, choose files, or load the example."
            raise InputError("missing_input", "There is nothing to score.", remedy, field=role)
    return texts


def _submit_pasted(
    context: Context, caller: Caller, given: dict[str, Any], texts: dict[FileRole, str], files: Files
) -> str:
    """Read the texts as files with that content would be, except that prose is one utterance."""
    # The byte order mark outranks an encoding that is stated for the files.
    uploads = {role: Upload(f"pasted {role}", text.encode("utf-8-sig")) for role, text in texts.items()}
    fields = JobFields.from_json(given)
    is_stated = any(map(fields.format_of, texts))
    is_prose = not is_stated and are_prose(uploads, context.settings.limits)
    if is_prose and len(texts) == 2 and not files:
        return submissions.submit_job(context, caller, JobBody.from_json(given | texts))

    def submit(documents: Iterable[FileRole]) -> str:
        stated = JobFields.from_json(given | {f"{role}_format": "document" for role in documents})
        return submissions.submit_files(context, caller, stated, files | {r: [u] for r, u in uploads.items()})

    try:
        return submit(role for role, text in texts.items() if not text.strip())
    except InputError as by_line:
        # Prose is a line an utterance only if the other side has as many, and they end at the same words.
        if is_prose and by_line.code in ("unequal_counts", "unequal_lines"):
            with suppress(InputError):
                return submit(texts)
        raise


def _stand_in_name(form: Form, slot: Slot) -> str:
    """Return a name for a hypothesis that has no system: its one file's, or else its number."""
    names = [[upload.name for upload in form.files.get(each.hypothesis, ())] for each in SLOTS]
    own = names[SLOTS.index(slot)]
    return own[0] if len(own) == 1 == names.count(own) else f"Hypothesis {SLOTS.index(slot) + 1}"
