"""The sections in which a job is scored: from each format, and under each option."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache, partial

from benchmarks import corpora
from benchmarks.features.inputs import records_of, submission, turns, with_metadata
from benchmarks.files import WRITERS

SIZES = {"100 utterances": 100, "10,000 utterances": 10_000}
_GLM = ";;\n* format = 'NIST1'\n* case_sensitive = 'F'\ngonna => going to / [ ] __ [ ]\n"
_NORMALIZERS = {
    **{name: {"normalizer": name} for name in ("none", "lower", "sclite", "english", "whisper-english")},
    "keep case, punctuation": {"keep_case": True, "keep_punctuation": True},
    "drop tags, fillers": {"drop_tags": True, "drop_fillers": True},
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

    bench.table.begin("Readers", SIZES, _plain(bench))
    for format in list(WRITERS)[1:]:
        bench.table.row(format, _scoring(bench, format))
    bench.table.row("JSON body", json_body)
    for format in ("csv", "jsonl"):
        wide = _scoring(bench, format, lambda size: with_metadata(turns(size), 40))
        bench.table.row(f"{format}, 40 more columns", wide)


def normalizers(bench):
    bench.table.begin("Normalizers", SIZES, _plain(bench))
    replacements = {word: f"{word}x" for word in _words()[50:1050]}
    for name, options in (_NORMALIZERS | {"1,000 replacements": {"replacements": replacements}}).items():
        bench.table.row(name, _scoring(bench, **options))


def segmenters(bench):
    for language in ("zh", "ja", "th") if corpora.DATA.is_dir() else ():

        def records(size, language=language):
            return records_of(corpora.multilingual(language, size))

        scoring = partial(_scoring, bench, "kaldi", records, language=language)
        bench.table.begin(f"Segmenters, {language}", SIZES, scoring())
        for segmenter in ("spaces", "dictionary"):
            bench.table.row(segmenter, scoring(segmenter=segmenter))


def metrics(bench):
    def two_references(size):
        return [
            record | {"references": [record["reference"], other["hypothesis"]], "reference": None}
            for record, other in zip(turns(size), turns(size, "amazon"), strict=True)
        ]

    words = _words()
    terms = {
        "1,000 keywords": {"keywords": words[300:1300]},
        "vocabulary": {"vocabulary": words[:3000]},
        "100 concepts": {"concepts": {words[rank]: words[rank : rank + 5] for rank in range(100, 600, 5)}},
    }
    bench.table.begin("Metrics", SIZES, _plain(bench))
    for name, options in (_METRICS | terms).items():
        bench.table.row(name, _scoring(bench, **options))
    bench.table.row("cpwer", _scoring(bench, "stm", extra_metrics=["cpwer"]))
    bench.table.row("two references", _scoring(bench, "json", two_references))
