"""What was typed into a form, and where its refusal belongs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hmac import compare_digest
from typing import Any

from werkzeug.datastructures import MultiDict

from werdict.errors import InputError
from werdict_service.bodies import Files
from werdict_service.failures import as_problem
from werdict_service.monitoring import note_in_log
from werdict_service.problems import Problem
from werdict_service.web.messages import named_controls


class Form:
    def __init__(self, values: Mapping[str, Any] | None = None, files: Files | None = None) -> None:
        self.values: MultiDict[str, str] = MultiDict(values)
        self.files = files or {}
        self.problem: Problem | None = None
        # The control that the problem is about, and whether the page has shown it there.
        self.fault: str | None = None
        self.placed = False

    def text(self, name: str) -> str:
        """Return a field's text. Browsers send line breaks as CRLF, which would change a fingerprint."""
        return self.values.get(name, "").replace("\r\n", "\n")

    def only(self, *names: str) -> MultiDict[str, str]:
        return MultiDict((name, value.strip()) for name in names for value in self.values.getlist(name))

    def require_token(self, expected: str) -> None:
        if not expected or not compare_digest(self.text("csrf_token").encode(), expected.encode()):
            detail = "This form is from an earlier sign-in, or from another site."
            raise Problem(403, "stale_form", detail, "Reload the page, and send it again.")

    @contextmanager
    def catching(self, controls: Mapping[str, str] | None = None) -> Iterator[None]:
        """Keep a refusal for the page. `controls` maps fields and file names to the controls for them."""
        try:
            yield
        except (Problem, InputError) as error:
            self.problem = problem = as_problem(error)
            note_in_log(code=problem.code)
            field = (problem.field or problem.file or "").removeprefix("options.")
            controls = controls or {}
            self.fault = controls.get(field) or field.partition(".")[0]

    @property
    def status(self) -> int:
        return self.problem.status if self.problem else 200

    def concerns(self, markup: str) -> bool:
        """Whether the refusal names one of the controls in a piece of the page."""
        named = named_controls(f"{self.problem.detail} {self.problem.remedy}") if self.problem else ()
        return any(f' name="{name}"' in markup for name in named)

    def place(self, name: str | None = None) -> Problem | None:
        """Return the refusal, once: to its own control or, without a name, if no control has claimed it."""
        if not self.problem or self.placed or name not in (None, self.fault):
            return None
        self.placed = True
        return self.problem
