"""Where text may be cut before it is normalized.

Normalizing only the distinct pieces of a corpus is far quicker than normalizing its text. A cut is safe if
the words come out the same with and without it. Leaving a cut out is always safe, only slower.
"""

from functools import cache

import numpy as np
import regex

from werdict.kernels.character_classes import CLOSER, MARK, OPENER, ORDINARY, SOLO, SPACE, Classes
from werdict.text.characters import INVISIBLE_CLASS
from werdict.text.scripts import UNSPACED_CLASS


@cache
def boundary_classes(*, spaces: bool = True, tags: bool = False, scripts: bool = False) -> Classes:
    """Cut at line feeds, and at what else is asked for."""
    classes = np.full(0x10000, ORDINARY, np.uint8)
    classes[ord("\n")] = SPACE
    patterns = {SPACE: r"[\t-\r\x1c-\x20]"} if spaces else {}
    if tags:
        patterns |= {OPENER: r"[\[<［＜﹤]", CLOSER: r"[\]>］＞﹥]"}
    if scripts:
        patterns |= {SOLO: UNSPACED_CLASS, MARK: rf"[\p{{M}}ﾞﾟ{INVISIBLE_CLASS}]"}
    code_points = np.arange(0x10000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    for kind, pattern in patterns.items():
        for run in regex.finditer(f"{pattern}+", code_points, regex.V1):
            classes[run.start() : run.end()] = kind
    return classes
