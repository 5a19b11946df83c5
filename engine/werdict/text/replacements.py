"""The `replacements` option: whole normalized words, leftmost and longest, in one pass."""

from collections.abc import Callable, Iterable

from werdict.errors import InputError
from werdict.text.context_rules import ContextRule
from werdict.text.phrases import PhraseMatcher


def _refusal(detail: str, remedy: str) -> InputError:
    return InputError("invalid_option", detail, remedy, field="options.replacements")


def replacing(pairs: Iterable[tuple[str, str]], words_of: Callable[[str], list[str]]) -> ContextRule:
    """Return the rule that replaces phrases. `words_of` normalizes both phrases of each pair."""
    rules: dict[tuple[str, ...], tuple[str, list[str]]] = {}
    for source, target in pairs:
        phrase, words = tuple(words_of(source)), words_of(target)
        if words and not phrase:
            detail = f"The normalizer leaves no word of {source!r}, so it could never be replaced."
            raise _refusal(detail, "Remove it, or choose a normalizer that keeps it.")
        rival, rival_words = rules.setdefault(phrase, (source, words))
        if rival_words != words:
            detail = f"{rival!r} and {source!r} are the same once normalized, but their replacements differ."
            raise _refusal(detail, "Keep one of them.")
    matcher, targets = PhraseMatcher(rules), [words for _, words in rules.values()]

    def replace(words: list[str]) -> list[str]:
        replaced: list[str] = []
        done = 0
        for start, rule in matcher.find(words):
            replaced += words[done:start] + targets[rule]
            done = start + matcher.lengths[rule]
        return replaced + words[done:]

    return ContextRule({word for phrase in rules for word in phrase}.__contains__, replace)
