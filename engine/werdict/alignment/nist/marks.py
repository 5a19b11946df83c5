"""Find NIST's markup in raw text, before a normalizer can take it for punctuation.

Marked text alternates between plain runs and marks, with a NUL, which no transcript holds, between them.
"""

import re

import regex

from werdict.errors import InputError, LimitError
from werdict.kernels.lattice_model import BAR, CLOSE, MAX_DEPTH, NOTHING, OPEN, OPTIONAL, REQUIRED
from werdict.model.options import Options
from werdict.text.scripts import UNSPACED_CLASS

# Any other mark is a fragment, as it was written.
MARKS = {"{": OPEN, "/": BAR, "}": CLOSE, "~": NOTHING, "(": OPTIONAL, ")": REQUIRED}
# Text without any of these holds no markup.
SIGNS = "{}(@-‐‑"

_BRACE_OR_BAR = re.compile(r"([{}/])")
_NOTHING = re.compile(r"@(?<![^\s\0]@)(?![^\s\0])")
# sclite wants the parentheses around a whole word, which a tag or a star may follow.
_OPTIONAL_WORD = re.compile(r"\((?<![^\s\0]\()((?:\\;|[^\s\0;])+)\)\*?(?:;[^\s\0]*)?(?![^\s\0])")
_OPTIONAL_WORDS = re.compile(r"\((?<![^\s\0]\()([^()\0]+)\)(?![^\s\0])")
_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED_CLASS}]"
_OPTIONAL_PHRASE = regex.compile(
    rf"\((?<!{_LETTER}\()([^()\0]+|\(\))\)(?!{_LETTER})([\p{{P}}--[()]]*)", regex.V1
)
_HYPHEN = r"[\-‐‑]"
_OUTER = rf"[\p{{P}}--{_HYPHEN}]*+"
BREAKS_OFF = regex.compile(rf"[\p{{L}}\p{{M}}]{_HYPHEN}{_OUTER}(?![^\s\0])", regex.V1)
LACKS_START = regex.compile(rf"(?<![^\s\0]){_OUTER}{_HYPHEN}\p{{L}}", regex.V1)
_HYPHENATED = regex.compile(rf"(?<![^\s\0])[[^\s\0]--{_HYPHEN}]*+{_HYPHEN}[^\s\0]*+", regex.V1)


def removes_punctuation(options: Options) -> bool:
    return options.traits.removes_punctuation and not options.keep_punctuation


def _mark_nothing(text: str) -> str:
    return _NOTHING.sub("\0~\0", text) if "@" in text else text


def mark_alternations(text: str) -> str:
    """Mark the braces, and the slashes and at signs inside them."""
    if "{" not in text and "}" not in text:
        return text
    pieces, depth = _BRACE_OR_BAR.split(text), 0
    for place in range(1, len(pieces), 2):
        mark = pieces[place]
        if depth:
            pieces[place - 1] = _mark_nothing(pieces[place - 1])
        if depth or mark == "{":
            pieces[place] = f"\0{mark}\0"
        depth += (mark == "{") - (mark == "}")
        if depth < 0:
            break
        if depth > MAX_DEPTH:
            raise LimitError(
                "markup_too_deep", f"Alternations nest more than {MAX_DEPTH} deep.", "Flatten them."
            )
    if depth:
        raise InputError("malformed_markup", "The braces do not match.", "Write an alternation as { a / b }.")
    return "".join(pieces)


def mark_optional(text: str, options: Options) -> str:
    if "(" not in text:
        return text
    if not options.traits.follows_sclite:
        return str(_OPTIONAL_PHRASE.sub("\0(\0\\1\\2\0)\0", text))
    text = _OPTIONAL_WORD.sub("\0(\0\\1\0)\0", text)
    # NIST's filter, which applies a GLM, makes each of several words in parentheses optional.
    return text if options.glm is None else _OPTIONAL_WORDS.sub("\0(\0\\1\0)\0", text)


def mark_text(text: str, has_alternations: bool, options: Options) -> str:
    if has_alternations:
        text = mark_alternations(text)
    # A lone at sign is no word to sclite anywhere, but it does sway how ties fall.
    if options.imitates_sclite:
        text = _mark_nothing(text)
    return mark_optional(text, options) if options.optional_words else text


def about(fault: InputError, side: str, utterance: str) -> InputError:
    """Return the fault with the side and the utterance that it is in."""
    detail = f"In the {side} of utterance {utterance!r}: {fault.detail}"
    return type(fault)(fault.code, detail, fault.remedy, field=side)


def mark_fragments(text: str) -> str:
    """Mark each fragment, so that a normalizer that removes punctuation keeps its hyphen."""
    return str(_HYPHENATED.sub(_mark_fragment, text)) if "-" in text or not text.isascii() else text


def _mark_fragment(word: regex.Match[str]) -> str:
    return f"\0{word[0]}\0" if BREAKS_OFF.search(word[0]) or LACKS_START.match(word[0]) else str(word[0])
