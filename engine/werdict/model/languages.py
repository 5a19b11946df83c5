"""What the text rules know about languages."""

# Three-letter and older codes of the languages that have rules of their own.
_ALIASES = {
    alias: language
    for language, aliases in {
        "ar": "ara arb arz ary apc acm afb aeb",
        "az": "aze azj",
        "de": "deu ger",
        "en": "eng",
        "es": "spa",
        "fr": "fra fre",
        "id": "ind in",
        "it": "ita",
        "ja": "jpn",
        "kk": "kaz",
        "km": "khm",
        "ku": "kur kmr",
        "lo": "lao",
        "my": "mya bur",
        "nl": "nld dut",
        "pl": "pol",
        "pt": "por",
        "ru": "rus",
        "th": "tha",
        "tr": "tur",
        "uk": "ukr",
        "vi": "vie",
        "zh": "zho chi cmn",
    }.items()
    for alias in aliases.split()
}
_DECIMAL_COMMA = frozenset(
    """af az ba be bg br bs ca cs da de el eo es et eu fi fo fr fy gl hr hu hy id is it ka kk kl ku ky lb ln
    lt lv mk nb nl nn no oc pl pt ro ru se sk sl sq sr su sv tg tk tr tt uk uz vi wo""".split()  # noqa: SIM905
)
_SPANISH_WITH_DECIMAL_POINT = frozenset(["do", "gt", "hn", "mx", "ni", "pa", "pe", "pr", "sv", "us"])

_HUMS = "hm hmm hmmm mmm mhm"
FILLERS = {
    language: frozenset(words.split())
    for language, words in {
        "de": f"äh ähh ähm öh öhm {_HUMS}",
        "en": f"uh uhh uhm um umm er erm ah mm {_HUMS}",
        "es": f"eh ehh ehm em emm {_HUMS}",
        "fr": f"euh heu hum {_HUMS}",
        "it": f"eh ehm uhm {_HUMS}",
        "nl": f"eh ehm uh uhm {_HUMS}",
        "pt": f"ahn éh hã hum {_HUMS}",
        "ru": "ээ эээ эм хм ммм",
        "zh": "呃 嗯",
    }.items()
}

# The extra whose dictionary finds the words of each language.
DICTIONARY_EXTRAS = {"zh": "chinese", "ja": "japanese"} | dict.fromkeys(["th", "lo", "km", "my"], "thai")


def _subtags(tag: str) -> list[str]:
    return tag.replace("_", "-").lower().split("-")


def primary_language(tag: str | None) -> str | None:
    """`pt` for `pt-BR` and for `por`."""
    if tag is None:
        return None
    first = _subtags(tag)[0]
    return _ALIASES.get(first, first)


def writes_decimal_comma(tag: str | None) -> bool:
    language = primary_language(tag)
    if tag and language == "es":
        return _SPANISH_WITH_DECIMAL_POINT.isdisjoint(_subtags(tag))
    return language in _DECIMAL_COMMA


def fillers_of(language: str | None) -> frozenset[str]:
    """English's without a language, and none for a language that has no list."""
    return FILLERS.get(language or "en", frozenset())
