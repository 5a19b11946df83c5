"""The manual names every route, parameter and problem code, and no code that is gone."""

import ast
import re

from tests.prerequisites import ROOT

SOURCES = ["engine", "store", "worker", "service"]
# What makes a problem or a job's error, and the position of the code among its arguments.
MAKERS = {"Problem": 1}


def codes_in_source():
    codes = set()
    for path in (path for folder in SOURCES for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call):
                for a in node.args[:2]:
                    if (
                        isinstance(a, ast.Constant)
                        and isinstance(a.value, str)
                        and re.fullmatch(r"[a-z]+(_[a-z]+)+|forbidden", a.value)
                    ):
                        codes.add((ast.unparse(node.func), a.value))
    return codes
