"""What the pages call jobs and their rules."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from werdict.model.languages import language_of

Job = Mapping[str, Any]

# The parts of a signature that go without saying.
_USUAL = {"unit:word", "segmenter:characters"}


def job_title(job: Job) -> str:
    return str(job["name"] or job["system"] or f"Job {job['id'][:8]}")


def distinct_titles(jobs: Sequence[Job]) -> list[str]:
    """Name each job by its system, and add what it takes to tell two runs of one system apart."""
    titles = [" ".join(filter(None, [job["system"] or job_title(job), job["checkpoint"]])) for job in jobs]
    details: list[Callable[[Job], object]] = [
        lambda job: job["system"] and job["name"],
        lambda job: job.get("team"),
        lambda job: job["result"] and rules(job["result"]["signature"]),
        lambda job: "run_at" in job and f"{job['run_at'].day} {job['run_at']:%b %H:%M}",
        lambda job: job["id"][:8],
    ]
    for detail in details:
        own = list(zip(titles, map(detail, jobs), strict=True))
        forms = Counter(title for title, _ in set(own))
        titles = [f"{title}, {text}" if text and forms[title] > 1 else title for title, text in own]
    return titles


def rules(signature: str | None) -> str:
    """Return a signature in a few words, without versions and without what is usual."""
    settings = (setting.partition(":") for setting in (signature or "").split("|") if setting not in _USUAL)
    return ", ".join(filter(None, (_setting(name, value) for name, _, value in settings)))


def _setting(name: str, value: str) -> str:
    plain = value.partition(".")[0].partition("+")[0]
    match name:
        case "unit":
            return f"by {value}"
        case "normalizer":
            return plain
        case "language":
            return (language_of(value).name if "-" not in value else "") or value
        case "segmenter" | "alignment":
            return "" if plain == "minimal" else f"{plain} {name}"
        case "replacements" | "glm" | "overlap":
            return f"{'GLM' if name == 'glm' else name} {value[:4] if name != 'overlap' else 'in any order'}"
    return name.replace("_", " ")


def counted_unit(job: Job) -> str:
    """Return what a job counts. In a script without spaces, its words may be single characters."""
    by_character = job["options"].get("unit") == "character" or (job["result"] or {}).get("mostly_characters")
    return "character" if by_character else "word"
