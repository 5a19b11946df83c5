"""Read a NIST GLM file: rules such as `A => B / C __ D`, headers, and sections for certain inputs."""

import re
from functools import lru_cache
from typing import NamedTuple

from werdict.alignment.nist.marks import mark_alternations
from werdict.errors import InputError

# With these two limits, the work for each character of a transcript is bounded whatever the rules are.
MAX_FIELD_LENGTH = 200
MAX_RIVAL_RULES = 50

_INPUTS = frozenset(["ctm", "stm", "trn", "txt", "rttm", "ref", "hyp"])
_SECTION = re.compile(r';;\s+INPUT_DEPENDENT_APPLICATION\s*=\s*"([^"]*)"')
_SWITCH = re.compile(r"""\*\s*(copy_no_hit|case_sensitive)\b[\s=:]*["']?(\w*)""", re.IGNORECASE)
_TRUTHS = dict.fromkeys(["t", "true", "y", "yes"], True) | dict.fromkeys(["f", "false", "n", "no"], False)
_CONTEXT = re.compile(r'(\[[^\]]*+\]|"[^"]*+"|[^_\[\]{}]*+)\s*+_++[^\s\["]*+(.*)')


class Rule(NamedTuple):
    written: str
    before: str
    after: str
    # Marked text.
    replacement: str
    # The formats and sides that it is for.
    inputs: frozenset[str]
    line: int


class RuleFile(NamedTuple):
    rules: list[Rule]
    case_sensitive: bool
    keeps_unmatched: bool


def _fault(detail: str, remedy: str, line: int | None = None) -> InputError:
    return InputError("invalid_glm", detail, remedy, field="glm", line=line)


def _unwrap(field: str, number: int) -> str:
    field = field.strip()
    if len(field) > 1 and field[0] + field[-1] in ("[]", '""'):
        field = field[1:-1]
    elif field.startswith("[{"):
        # NIST's own English file lacks a closing bracket.
        field = field[1:]
    if len(field) > MAX_FIELD_LENGTH:
        raise _fault(
            f"A part of this rule is over {MAX_FIELD_LENGTH} characters long.", "Shorten it.", number
        )
    return field


def _rule(line: str, inputs: frozenset[str], number: int) -> Rule:
    written, arrow, replacement = line.partition("=>")
    if not arrow:
        raise _fault("This line is no rule, header or comment.", "Write a rule as: A => B / C __ D", number)
    before = after = ""
    head, slash, tail = replacement.rpartition("/")
    if slash and head.count("{") == head.count("}") and (context := _CONTEXT.fullmatch(tail.strip())):
        replacement, (before, after) = head, context.groups()
    written, before, after, replacement = (
        _unwrap(field, number) for field in (written, before, after, replacement)
    )
    if not written:
        raise _fault("This rule has nothing to replace.", "Put some text before the arrow.", number)
    try:
        return Rule(written, before, after, mark_alternations(replacement), inputs, number)
    except InputError as fault:
        raise _fault(fault.detail, fault.remedy, number) from None


def _section_inputs(pattern: str, number: int) -> frozenset[str]:
    """Return the inputs that a section is for. Its pattern is not run, since it could run for ever."""
    names = frozenset(name.strip("()^$ ") for name in pattern.lower().split("|"))
    if names & {"", ".", ".*"}:
        return _INPUTS
    if not all(map(str.isalnum, names)):
        remedy = f"Name some of {', '.join(sorted(_INPUTS))}, with | between them."
        raise _fault("This section's pattern is not a list of inputs.", remedy, number)
    return names


def _check_rivals(rules: list[Rule]) -> None:
    """Refuse too many rivals: rules of which one's text starts another's, so that all must be tried."""
    chain: list[str] = []
    for written, line in sorted((rule.written.casefold(), rule.line) for rule in rules):
        while chain and not written.startswith(chain[-1]):
            chain.pop()
        chain.append(written)
        if len(chain) > MAX_RIVAL_RULES:
            detail = f"More than {MAX_RIVAL_RULES} rules replace this rule's text or the start of it."
            raise _fault(detail, "Put the context into the text that they replace.", line)


@lru_cache(maxsize=4)
def read_rule_file(text: str) -> RuleFile:
    """Parse a GLM file, or raise InputError with the line at fault."""
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    # The first line may name another sign for comments.
    sign = re.match(r"[^\w\s*\[\"]+(?=\s|$)", lines[0]) if "=>" not in lines[0] else None
    rules, inputs, switches = [], _INPUTS, {"case_sensitive": True, "copy_no_hit": True}
    for number, line in enumerate(lines, 1):
        if section := _SECTION.match(line):
            inputs = _section_inputs(section[1], number)
        elif switch := _SWITCH.match(line):
            if switch[2].lower() not in _TRUTHS:
                raise _fault(f"{switch[1]} is neither true nor false.", "Set it to 'T' or 'F'.", number)
            switches[switch[1].lower()] = _TRUTHS[switch[2].lower()]
        elif not line.startswith("*") and (
            rule := line.partition(sign[0] if sign else ";;")[0].partition(";;")[0].strip()
        ):
            rules.append(_rule(rule, inputs, number))
    if not rules:
        raise _fault("The file has no rules.", "Give a GLM file with lines such as: A => B")
    _check_rivals(rules)
    return RuleFile(rules, switches["case_sensitive"], switches["copy_no_hit"])
