"""The manual names every route, parameter and problem code, and none that is gone."""

import ast
import re

import pytest

from tests.prerequisites import ROOT

PACKAGES = ["engine", "store", "worker", "service"]
# Calls that take a code, and its position among their arguments.
MAKERS = {"Problem": 1, "InputError": 0, "LimitError": 0, "source.fault": 0, "super().__init__": 0}


def manual(*pages):
    return "\n".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in pages)


def code_expressions(node):
    if isinstance(node, ast.Call):
        for maker, position in MAKERS.items():
            if ast.unparse(node.func).endswith(maker):
                yield from node.args[position : position + 1]
        yield from (keyword.value for keyword in node.keywords if keyword.arg == "code")
    elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "code":
        yield from ast.iter_child_nodes(node.value)


def test_every_problem_code_is_documented():
    sources = (path.read_text(encoding="utf-8") for name in PACKAGES for path in (ROOT / name).rglob("*.py"))
    codes = {
        expression.value
        for source in sources
        for node in ast.walk(ast.parse(source))
        for expression in code_expressions(node)
        if isinstance(expression, ast.Constant) and re.fullmatch("[a-z_]+", str(expression.value))
    }
    assert set(re.findall(r"^\| `([a-z_]+)` \|", manual("errors.md"), re.MULTILINE)) == codes


@pytest.fixture
def document(start):
    return start().app.test_client().get("/openapi.json").json


def test_every_route_is_documented(document):
    def plain(route):
        return re.sub(r"\{\w+\}", "{}", route)

    served = {f"{method.upper()} {path}" for path, methods in document["paths"].items() for method in methods}
    listed = re.findall(r"^\| `((?:GET|POST|PATCH|DELETE) /[^`]*)` \|", manual("api.md"), re.MULTILINE)
    assert set(map(plain, listed)) == set(map(plain, served | {"GET /openapi.json", "GET /docs"}))


def test_every_parameter_and_field_is_documented(document):
    names = set()
    for operation in (operation for methods in document["paths"].values() for operation in methods.values()):
        names |= {parameter["name"] for parameter in operation["parameters"] if parameter["in"] != "path"}
        for body in operation.get("requestBody", {}).get("content", {}).values():
            names |= set(
                document["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]["properties"]
            )
    text = manual(
        "api.md",
        "datasets.md",
        "teams.md",
        "analysis.md",
        "comparisons.md",
        "gates.md",
        "suites.md",
        "formats.md",
        "reports.md",
    )
    assert {name for name in names if f"`{name}`" not in text} == set()


def test_a_body_of_changes_is_documented_without_defaults(document):
    schemas = document["components"]["schemas"]
    for name in ("JobChanges", "DatasetChanges", "SuiteChanges", "Rescore"):
        assert not [field for field in schemas[name]["properties"].values() if "default" in field]
    assert schemas["JobBody"]["properties"]["visibility"]["default"] == "team"
