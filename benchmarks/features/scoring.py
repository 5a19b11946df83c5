"""The sections in which a job is scored: from each format, and under each option."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache, partial

import werdict
from benchmarks import corpora
from benchmarks.features.inputs import (
    Submission,
    consultations,
    records_of,
    submission,
    turns,
    with_entities,
    with_metadata,
)
from benchmarks.files import SIDES, WRITERS, as_csv

_GLM = ";;\n* format = 'NIST1'\n* case_sensitive = 'F'\ngonna => going to / [ ] __ [ ]\n"
_NORMALIZERS = {
    **{name: {"normalizer": name} for name in ("none", "lower", "sclite", "standard", "whisper-english")},
    "keep case, punctuation": {"keep_case": True, "keep_punctuation": True},
    "keep fillers": {"keep_fillers": True},
    "merge compounds": {"normalizer": "standard", "merge_compounds": True},
    "glm": {"glm": _GLM + "it's => {it is / it has} / [ ] __ [ ]\n"},
}
_METRICS = {
    "by character": {"unit": "character"},
    "sclite's costs": {"alignment": "sclite"},
    "optional words, fragments": {"optional_words": True, "fragments": True},
    **{name: {"extra_metrics": [name]} for name in ("cer", "bleu", "chrf", "meteor")},
}


def every_way(bench, given):
    ways = {"library": bench.library, "command": bench.command, "http": bench.http, "pages": bench.pages}
    return {name: partial(way.scoring, given) for name, way in ways.items()}


@cache
def _plain(bench):
    return _scoring(bench)


def _scoring(bench, format="kaldi", records=turns, **options):
    return lambda size: every_way(bench, submission(records(size), format, **options))


def _words():
    """Commonest first."""
    text = " ".join(corpora.calls()[0]).lower()
    return [word for word, _ in Counter(re.findall("[a-z]{3,}", text)).most_common()]


def readers(bench):
    def json_body(size):
        given = replace(submission(turns(size)), records=turns(size))
        return {"http": partial(bench.http.scoring, given)}

    def legacy(size):
        given = submission(
            [record | {"reference": f"{record['reference']} café"} for record in turns(size)], "csv"
        )
        (table,) = given.files["pairs"].values()
        files = {"pairs": {"pairs.csv": table.decode().encode("cp1252", "replace")}}
        return every_way(bench, Submission(files, settings={"encoding": "windows-1252"}))

    def labelled(size):
        rows = [(one["id"], one["label_0"], one["label_1"]) for one in with_metadata(turns(size), 2)]
        labels = {"labels": {"labels.csv": as_csv(["id", "accent", "noise"], rows)}}
        return every_way(bench, Submission(submission(turns(size)).files | labels))

    bench.table.begin("Readers", bench.sizes, _plain(bench))
    for format in list(WRITERS)[1:]:
        bench.table.row(format, _scoring(bench, format))
    bench.table.row("JSON body", json_body)
    bench.table.row("windows-1252", legacy)
    bench.table.row("a table of labels", labelled)
    for format in ("csv", "jsonl"):
        wide = _scoring(bench, format, lambda size: with_metadata(turns(size), 40))
        bench.table.row(f"{format}, 40 more columns", wide)


def normalizers(bench):
    bench.table.begin("Normalizers", bench.sizes, _plain(bench))
    replacements = {word: f"{word}x" for word in _words()[50:1050]}
    for name, options in (_NORMALIZERS | {"1,000 replacements": {"replacements": replacements}}).items():
        bench.table.row(name, _scoring(bench, **options))


def languages(bench):
    """The plain row is `standard`, and the default has to tell the language too."""
    for language in ("en", "de", "es", "ru", "ko", "ar", "zh", "ja", "th") if corpora.DATA.is_dir() else ():

        @cache
        def records(size, language=language):
            return records_of(
                corpora.multilingual(language, size, "tdnn" if language == "ar" else "deepgram")
            )

        scoring = partial(_scoring, bench, "jsonl", records)
        bench.table.begin(
            f"Language {language}", bench.sizes, scoring(normalizer="standard", language=language)
        )
        bench.table.row(f"{language}, default", scoring())
        if language in ("zh", "ja", "th"):
            bench.table.row(f"{language}, dictionary", scoring(language=language, segmenter="dictionary"))


def metrics(bench):
    def two_references(size):
        return [
            record | {"references": [record["reference"], other["hypothesis"]], "reference": None}
            for record, other in zip(turns(size), turns(size, "amazon"), strict=True)
        ]

    def accumulating(size):
        sides = corpora.turns(size, "microsoft")

        def run():
            total = werdict.Accumulator()
            for start in range(0, size, 32):
                total.update(*(side[start : start + 32] for side in sides))
            total.compute()

        return {"library": lambda: run}

    words = _words()
    terms = {
        "1,000 keywords": {"keywords": words[300:1300]},
        "vocabulary": {"vocabulary": words[:3000]},
        "100 concepts": {"concepts": {words[rank]: words[rank : rank + 5] for rank in range(100, 600, 5)}},
    }
    bench.table.begin("Metrics", bench.sizes, _plain(bench))
    for name, options in (_METRICS | terms).items():
        bench.table.row(name, _scoring(bench, **options))
    bench.table.row("two references", _scoring(bench, "json", two_references))
    bench.table.row("Accumulator, by 32", accumulating)


def written(bench):
    """The library gets lists here, since reading files would hide a part of each metric's cost."""

    def scoring(size, records=turns, **options):
        rows = records(size)
        sides = [[row[side] for row in rows] for side in SIDES]
        spans = {"entities": [row["entities"] for row in rows]} if "entities" in rows[0] else {}
        in_memory = {"library": lambda: lambda: werdict.score(*sides, **spans, **options).to_dict()}
        return every_way(bench, submission(rows, "jsonl", **options)) | in_memory

    for normalizer in ("spoken", "standard"):
        job = partial(scoring, normalizer=normalizer)
        bench.table.begin(f"Written text, {normalizer}", bench.sizes, job)
        for name in ("punctuation", "case"):
            bench.table.row(name, partial(job, extra_metrics=[name]))
        bench.table.row("entities", partial(job, records=lambda size: with_entities(turns(size))))


def conversations(bench):
    """The plain row has the same turns, cut short so that none overlaps. Every row includes cpWER."""

    def scoring(overlapping=True, **options):
        return lambda size: every_way(bench, Submission(consultations(size, overlapping), options))

    if corpora.DATA.is_dir():
        bench.table.begin(
            "Conversations", {f"{size:,} turns": size for size in bench.sizes.values()}, scoring(False)
        )
        bench.table.row("overlap", scoring())
        for name in ("tcpwer", "tcorcwer", "wder"):
            bench.table.row(name, scoring(extra_metrics=[name]))


def recording(bench):
    """Everything is one recording, which shows what grows with the square of a text's length."""

    def one(size):
        return records_of(corpora.turns(size // 4, "amazon"), a_recording=size)

    def joined(size):
        return [{side: " ".join(turn[side] for turn in one(size)) for side in SIDES}]

    scoring = partial(_scoring, bench, records=one)
    bench.table.begin(
        "One recording",
        {f"{5 * size:,} words": size for size in bench.sizes.values()},
        scoring("jsonl", records=joined),
    )
    for format in ("speakers' labels", "srt", "textgrid", "deepgram", "stm and ctm"):
        bench.table.row(format, scoring(format))
    for name in ("punctuation", "case"):
        bench.table.row(name, scoring("jsonl", records=joined, extra_metrics=[name]))
    bench.table.row("entities", scoring("jsonl", records=lambda size: with_entities(joined(size))))
    for name in ("cpwer", "tcpwer", "tcorcwer", "wder"):
        bench.table.row(name, scoring("stm", extra_metrics=[name]))
