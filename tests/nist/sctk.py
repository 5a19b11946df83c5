"""NIST's own programs, as oracles."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from tests.formats.reading import read
from tests.prerequisites import program
from werdict.model.options import Options
from werdict.scoring import score_corpus

AS_SCLITE = {"normalizer": "sclite", "alignment": "sclite"}
_FOLDER = "/usr/lib/sctk/bin"
_SWITCHES = {
    "-D": {"optional_words": True},
    "-F": {"fragments": True},
    "-s": {"keep_case": True},
    "-c": {"unit": "character"},
    "DH": {"delete_hyphens": True},
    "NOASCII": {"keep_ascii_words": True},
    "babel_turkish": {"language": "tr"},
}


def options_for(arguments):
    """Our options for sclite's."""
    switches = (_SWITCHES.get(argument, {}) for argument in shlex.split(arguments))
    return AS_SCLITE | {name: value for switch in switches for name, value in switch.items()}


def trn(texts):
    return "".join(f"{text} (s-{row})\n" for row, text in enumerate(texts))


def run_sclite(reference, hypothesis, arguments, report="pralign"):
    """For two paths, whose suffixes name their formats."""
    files = ["-r", reference, reference.suffix[1:], "-h", hypothesis, hypothesis.suffix[1:]]
    command = [program("sclite", _FOLDER), *files, "-i", "spu_id", "-e", "utf-8", *shlex.split(arguments)]
    # On some input it loops, allocating until the machine has no memory left.
    limited = [
        "sh",
        "-c",
        'ulimit -v 3000000 && exec "$@"',
        "sh",
        *command,
        "-f",
        "0",
        "-o",
        report,
        "stdout",
    ]
    return subprocess.run(limited, capture_output=True, check=True, timeout=120).stdout.decode()


def sclite_counts(folder, files, arguments=""):
    """Each utterance's hits, substitutions, deletions and insertions, by id."""
    for name, text in files.items():
        (folder / name).write_text(text)
    report = run_sclite(*(folder / name for name in files), arguments)
    found = re.findall(r"^id: \((.*)\)\n(?:.*\n)*?Scores: \(#C #S #D #I\) (.*)", report, re.MULTILINE)
    return {name: [*map(int, counts.split())] for name, counts in found}


def csrfilt(text, rules, kind, side):
    script = Path(program("csrfilt.sh", _FOLDER))
    environment = os.environ | {"PATH": f"{script.parent}{os.pathsep}{os.environ['PATH']}"}
    command = [script, "-i", kind, "-t", side, "-dh", rules]
    return subprocess.run(
        command, input=text, capture_output=True, check=True, text=True, env=environment
    ).stdout


def score_files(reference, hypothesis, **options):
    """For mappings of file names to their contents."""
    options = Options(**options)
    corpus, provenance = read(reference, hypothesis, options=options)
    return score_corpus(corpus, options, provenance)


def counts_by_id(result):
    return dict(zip(map(str.lower, result.labels.ids), result.counts.tolist(), strict=True))
