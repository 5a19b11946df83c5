"""The pages. They call the same operations as the API, and only decide what to show."""

from flask import Flask

from werdict_service.web import (
    comparisons,
    datasets,
    gate,
    history,
    jobs,
    results,
    review,
    score,
    sign_in,
    suites,
    team,
)
from werdict_service.web.routing import blueprint

# Importing each of these adds its routes to the blueprint.
__all__ = [
    "comparisons",
    "datasets",
    "gate",
    "history",
    "install",
    "jobs",
    "results",
    "review",
    "score",
    "sign_in",
    "suites",
    "team",
]


def install(app: Flask) -> None:
    app.register_blueprint(blueprint)
