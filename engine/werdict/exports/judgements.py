"""A gate's judgement as Markdown for a pull request, as JUnit XML for CI, or as CSV."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal
from xml.etree import ElementTree

from werdict.exports.files import CSV, Export, text_file
from werdict.exports.tables import record_table
from werdict.model.formatting import counted, printable

JudgementFormat = Literal["markdown", "junit", "csv"]
_Stored = Mapping[str, Any]

_MARKUP = re.compile(r"[\\`*_\[\]|~$]")
# What a code host turns into a mention, a link or an emoji, whatever is escaped.
_LINKED = re.compile(r"[@#!:](?=\S)|(?<=www)(?=\.)|(?<=GH)(?=-)", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def export_judgement(judgement: _Stored, format: JudgementFormat, title: str = "") -> Export:
    """Return a judgement as a file. `title` says what was judged."""
    if format == "markdown":
        return text_file("text/markdown; charset=utf-8", "gate.md", _markdown(judgement, title))
    if format == "junit":
        return text_file("application/xml", "gate.xml", _junit(judgement, title))
    return text_file(CSV, "gate.csv", record_table(judgement["checks"]))


def _plain(text: str) -> str:
    """Return text that Markdown shows as it is, on one line."""
    unlinked = _LINKED.sub("\\g<0>\N{WORD JOINER}", printable(text))
    return _MARKUP.sub(r"\\\g<0>", unlinked).translate(_ENTITIES)


def _markdown(judgement: _Stored, title: str) -> Iterator[str]:
    checks = sorted(judgement["checks"], key=lambda check: check["passed"])
    passes = sum(check["passed"] for check in checks)
    yield f"### werdict gate: {'passed' if judgement['passed'] else 'FAILED'}\n\n"
    subject = f" for {_plain(title)}" if title else ""
    yield f"{passes:,} of {counted(len(checks), 'check')} passed{subject}.\n\n"
    yield "| Result | Rule | Finding |\n|---|---|---|\n"
    for check in checks:
        mark = "Pass" if check["passed"] else "**Fail**"
        yield f"| {mark} | `{check['rule']}` | {_plain(check['reason'])} |\n"
    for warning in judgement["warnings"]:
        yield f"\n> **Warning:** {_plain(warning)}\n"


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text))


def _junit(judgement: _Stored, title: str) -> Iterator[str]:
    checks = judgement["checks"]
    totals = {"tests": str(len(checks)), "failures": str(sum(not check["passed"] for check in checks))}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, name=_xml(title or "werdict gate"), errors="0")
    uses: dict[tuple[str, str], int] = {}
    for check in checks:
        # A name holds no figure, so that CI can follow a check from one build to the next.
        words = [check["metric"], check["rule"], check["by"] and f"by {check['by']}", check["slice"]]
        group, name = ".".join(filter(None, ["werdict", check["dataset"]])), " ".join(filter(None, words))
        uses[group, name] = uses.get((group, name), 0) + 1
        name += f" ({uses[group, name]})" if uses[group, name] > 1 else ""
        case = ElementTree.SubElement(suite, "testcase", classname=_xml(group), name=_xml(name))
        reason = _xml(check["reason"])
        if check["passed"]:
            ElementTree.SubElement(case, "system-out").text = reason
        else:
            ElementTree.SubElement(case, "failure", message=reason, type=check["rule"]).text = reason
    if judgement["warnings"]:
        ElementTree.SubElement(suite, "system-err").text = "\n".join(map(_xml, judgement["warnings"]))
    ElementTree.indent(root)
    yield f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
