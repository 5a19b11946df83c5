"""The history of jobs, with its filters in the address."""

from flask import Response, request

from werdict_service.context import Context
from werdict_service.operations.history import list_jobs
from werdict_service.schemas.jobs import HistoryQuery
from werdict_service.web import charts
from werdict_service.web.forms import Form
from werdict_service.web.rendering import render
from werdict_service.web.routing import page
from werdict_store.catalog.access import Caller

_FILTERS = [name for name in HistoryQuery.model_fields if name not in ("limit", "cursor", "sort")]
_JOBS = "50"


@page("/history")
def history(context: Context, caller: Caller) -> Response:
    form, found = Form(request.args), None
    with form.catching():
        given = form.only(*_FILTERS, "sort", "cursor")
        given["limit"] = _JOBS
        found = list_jobs(context, caller, HistoryQuery.from_form(given))
    return render(
        "history.html",
        form.status,
        form=form,
        found=found,
        filtered=any(map(form.text, _FILTERS)),
        trend=found and charts.trend(found["items"]),
    )
