"""Guesses about how to read a file that the other side can show to be wrong."""

import re
from collections.abc import Sequence
from itertools import groupby, islice
from operator import attrgetter

from rapidfuzz.distance import Levenshtein

from werdict.errors import InputError, first_few
from werdict.formats.pairing.likeness import letters, likeness
from werdict.formats.source import Source, quoted
from werdict.model.corpus import Corpus, Segment

# Only the start of each text is looked at.
_CHARACTERS, _TURNS = 10_000, 12
# A label is known again by this many letters of the speech after it.
_LETTERS_AFTER = 6
# From Thai on, scripts may have no spaces.
_WORD_OR_BREAK = re.compile(r"\n(?=.)|[^\W\u0e00-\U0010ffff]+|\w")
# Two texts hardly have the same number of lines by chance if they have more than this.
_MOST_LINES = 200
_LEAST_WORDS, _LEAST_BESIDE = 12, 2
# A copy of the references agrees in this share of the first rows. A transcript of them is this much alike.
_ROWS, _COPIED, _ALIKE = 200, 0.98, 0.55


def check_labels(corpus: Corpus) -> None:
    """Refuse labels that were left out as speakers' names, if the other side has them as words."""
    sides = {"reference": corpus.reference, "hypothesis": corpus.hypothesis}
    for (role, side), other in zip(sides.items(), reversed(sides.values()), strict=True):
        for row, segments in enumerate(side.segments or []):
            if segments and (names := _said_names(segments, side.texts[row], other.texts[row])):
                raise InputError(
                    "ambiguous_format",
                    f"The {role} has the speakers {first_few(names, len(names))}, "
                    "but the other side has these names among its words.",
                    "If they were said, set `score_speaker_labels`, for a dataset when you upload it. "
                    "If not, write them on both sides as in `Ann: hello`.",
                    field=role,
                )


def _said_names(segments: list[Segment], own: str, other: str) -> list[str]:
    """Return the first turns' speakers, if the other text has most of these turns' words after the name."""
    turns = [next(run) for _, run in islice(groupby(segments[:_CHARACTERS], attrgetter("speaker")), _TURNS)]
    labels = [(turn.speaker, turn.text) for turn in turns if turn.speaker and turn.text]
    other = other[:_CHARACTERS].casefold()
    if 2 * sum(name.casefold() in other for name, _ in labels) <= len(labels):
        return []
    own, other = letters(own[:_CHARACTERS]), letters(other)
    openings = [(name, letters(name) + letters(text[:40])[:_LETTERS_AFTER]) for name, text in labels]
    said = [name for name, opening in openings if other.count(opening) > own.count(opening)]
    return [*dict.fromkeys(said)] if 2 * len(said) > len(labels) and len(said) > 1 else []


def check_copied_references(corpus: Corpus, source: Source) -> None:
    """Refuse a column that repeats the references, if an unknown or nested one looks like the hypotheses."""
    column = source.assumed_column
    if not column or not (corpus.hypothesis.metadata or len(source.first_cells) > 1):
        return

    def refusal(name: str, remedy: str) -> InputError:
        detail = f"The column {quoted(column)} repeats the references, and {quoted(name)} looks like "
        return InputError("unknown_column", detail + "what was recognized.", remedy, field="hypothesis")

    said, taken = _sample(corpus.reference.texts), _sample(corpus.hypothesis.texts)
    rows = [row for row in range(len(said)) if not (corpus.missing and corpus.missing[row])]
    if sum(said[row] == taken[row] for row in rows) < _COPIED * len(rows):
        return
    for name, values in corpus.hypothesis.metadata.items():
        is_own = name.isprintable() and values != corpus.reference.metadata.get(name)
        if is_own and _is_transcript(_sample(values), taken, rows):
            raise refusal(name, "Name the column of hypotheses in `hypothesis_column`.")
    taken = _sample(source.first_cells[column])
    for path, texts in _nested_texts(source.first_cells).items():
        # A list holds either the pieces of one text, or alternatives with the best first.
        whole = _sample([" ".join(texts.get(row, ())) for row in range(len(taken))])
        best = _sample([texts.get(row, [""])[0] for row in range(len(taken))])
        if taken not in (whole, best) and any(
            _is_transcript(other, taken, range(len(taken))) for other in (whole, best)
        ):
            raise refusal(path, "Give the hypotheses a column of their own, and set `hypothesis_column`.")


def _sample(values: Sequence[object]) -> list[str]:
    return [letters(value[:_CHARACTERS]) if isinstance(value, str) else "" for value in values[:_ROWS]]


def _is_transcript(other: list[str], taken: list[str], rows: Sequence[int]) -> bool:
    return other != taken and sum(likeness(taken[row], other[row]) for row in rows) > _ALIKE * len(rows)


def _nested_texts(columns: dict[str, list[object]]) -> dict[str, dict[int, list[str]]]:
    """Return each row's texts under each path, such as `result.text`."""
    found: dict[str, dict[int, list[str]]] = {}

    def gather(value: object, path: str, row: int) -> None:
        if isinstance(value, dict):
            for key, inner in value.items():
                gather(inner, f"{path}.{key}", row)
        elif isinstance(value, list):
            for inner in value:
                gather(inner, path, row)
        elif isinstance(value, str):
            found.setdefault(path, {}).setdefault(row, []).append(value)

    for name, values in columns.items():
        for row, value in enumerate(values):
            gather(value, name, row)
    # A path that few rows have is no transcript, and there may be very many of them.
    return {path: texts for path, texts in found.items() if 2 * len(texts) > max(map(len, columns.values()))}


def check_empty_rows(reference: Source, hypothesis: Source) -> None:
    """Refuse two tables without ids that pair in one way with their empty rows, and in another without."""
    ours, theirs = reference.empty_rows, hypothesis.empty_rows
    if ours != theirs and sum(count for _, count in ours) == sum(count for _, count in theirs):
        raise InputError(
            "ambiguous_format",
            "The two tables have no ids, and equally many empty rows in different places. "
            "Those may be empty utterances, or only gaps.",
            "Add a column of ids to both, or remove the rows that are only gaps.",
            field="hypothesis",
        )


def check_line_breaks(corpus: Corpus) -> None:
    """Refuse two texts that have equally many lines only by chance, and break them at different words."""
    if not 1 < len(corpus) <= _MOST_LINES:
        return
    reference, hypothesis = (
        _words_and_breaks(corpus.reference.texts),
        _words_and_breaks(corpus.hypothesis.texts),
    )
    if len(reference) < _LEAST_WORDS:
        return
    steps = [
        (step.tag, reference[step.src_start : step.src_end] + hypothesis[step.dest_start : step.dest_end])
        for step in Levenshtein.opcodes(reference, hypothesis)
    ]
    # A line that is lost or surplus goes with its break, so it is not counted here.
    moved = sum(
        tag != "equal" and words == ["\n"] and min(len(before), len(after)) >= 2 * _LEAST_BESIDE
        for (_, before), (tag, words), (_, after) in zip(steps, steps[1:], steps[2:], strict=False)
    )
    if moved > 1 and 3 * moved >= reference.count("\n") + hypothesis.count("\n"):
        raise InputError(
            "unequal_lines",
            "The two sides have equally many lines, but break them at different words.",
            "Set `format` to `document` if each side is one text, or to `lines` to score them line by line.",
            field="hypothesis",
        )


def _words_and_breaks(lines: Sequence[str]) -> list[str]:
    text = "\n".join(line[:_CHARACTERS] for line in lines if line)
    return _WORD_OR_BREAK.findall(text[:_CHARACTERS].casefold())
