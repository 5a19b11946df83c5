"""The table of languages. A language without a row is scored by the rules that hold for all."""

import re
from functools import cache
from typing import NamedTuple


class Language(NamedTuple):
    """What werdict knows of one language. Lists of words are text with spaces between them."""

    name: str = ""
    # Three-letter and older codes.
    aliases: str = ""
    # The names of its rules in `werdict.text.characters.LETTER_RULES`.
    letter_rules: tuple[str, ...] = ()
    # The names of those that only `spoken` applies, in `werdict.text.letters.SPOKEN_LETTER_RULES`.
    spoken_letter_rules: tuple[str, ...] = ()
    decimal_comma: bool = False
    # The regions that write a decimal point although the language mostly writes a comma.
    decimal_point_regions: str = ""
    # Whether every noun has a capital, so that capitals do not mark names.
    capitalizes_nouns: bool = False
    fillers: str = ""
    # In scripts without spaces: words that contain a filler, and fillers that are answers when said alone.
    filler_words: str = ""
    negations: str = ""
    # The extra whose dictionary finds its words.
    segmenter: str | None = None
    # Snowball's name for its stemmer, where that is not the language's code.
    stemmer: str | None = None
    # Word error rates in percent, as a rule of thumb.
    usual_range: tuple[int, int] | None = None


_HUMS = "hm hmm hmmm mmm"
# These are no words in a language with another script, and come with the English that is mixed into it.
_ENGLISH = "uh um umm hmm"
# Languages of which only the decimal comma is known.
_DECIMAL_COMMA = """af ba be bg br bs ca cs el eo et eu fi fo fy gl hr hy is ka kl ky ln lt lv mk no oc
    se sk sl sq sr su tg tk tt uz wo"""
# Languages that need no rule here. Detection names only a language that has a row.
_PLAIN = "am bn cy ga gu kn ml mn mr ms mt ne pa ps si so sw ta te tl yo zu"

LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(_PLAIN.split(), Language()),
    **dict.fromkeys(_DECIMAL_COMMA.split(), Language(decimal_comma=True)),
    "ar": Language(
        "Arabic",
        "ara arb arz ary ars apc acm afb aeb ajp arq",
        ("arabic",),
        ("arabic",),
        usual_range=(15, 35),
    ),
    "az": Language("Azerbaijani", "aze azj", ("dotless_i",), decimal_comma=True),
    "da": Language("Danish", "dan", decimal_comma=True, fillers=f"øh øhm {_HUMS}"),
    "de": Language(
        "German",
        "deu ger",
        decimal_comma=True,
        capitalizes_nouns=True,
        fillers=f"äh ähh ähm öh öhm {_HUMS}",
        negations="""nicht nichts nein nie niemals niemand nirgends kein keine keinem keinen keiner keines
            ohne weder""",
        usual_range=(7, 22),
    ),
    "en": Language(
        "English",
        "eng",
        fillers=f"uh uhh uhm um umm er erm ah eh mm {_HUMS}",
        negations="no not never none nobody nothing nowhere neither nor cannot without",
        usual_range=(5, 20),
    ),
    "es": Language(
        "Spanish",
        "spa",
        decimal_comma=True,
        decimal_point_regions="do gt hn mx ni pa pe pr sv us",
        fillers=f"eh ehh ehm em emm {_HUMS}",
        negations="no nunca jamás nada nadie ni ningún ninguna ninguno sin tampoco",
        usual_range=(8, 25),
    ),
    "fa": Language("Persian", "fas per pes", spoken_letter_rules=("persian",)),
    "fr": Language(
        "French",
        "fra fre",
        decimal_comma=True,
        fillers=f"euh heu hum {_HUMS}",
        negations="non ne pas jamais rien aucun aucune ni sans",
    ),
    "gsw": Language("Swiss German", capitalizes_nouns=True),
    "he": Language("Hebrew", "heb iw"),
    "hi": Language("Hindi", "hin bh", spoken_letter_rules=("devanagari",), fillers=f"उम्म अम्म {_ENGLISH}"),
    "hu": Language("Hungarian", "hun", decimal_comma=True),
    "id": Language("Indonesian", "ind in", decimal_comma=True),
    "it": Language(
        "Italian",
        "ita",
        decimal_comma=True,
        fillers=f"eh ehm uhm {_HUMS}",
        negations="no non mai niente nulla nessun nessuna nessuno né senza",
    ),
    "ja": Language(
        "Japanese",
        "jpn",
        fillers=f"えー えーと えーっと えっと ええと ええっと あのー そのー うーん {_ENGLISH}",
        filler_words="えー うーん へえー げえー ええと思 ええとこ",
        segmenter="japanese",
    ),
    "kk": Language("Kazakh", "kaz", decimal_comma=True),
    "km": Language("Khmer", "khm", segmenter="thai"),
    "ko": Language("Korean", "kor"),
    "ku": Language("Kurdish", "kur kmr", decimal_comma=True),
    "lb": Language("Luxembourgish", decimal_comma=True, capitalizes_nouns=True),
    "lo": Language("Lao", "lao", segmenter="thai"),
    "my": Language("Burmese", "mya bur", segmenter="thai"),
    "nb": Language("Norwegian Bokmål", decimal_comma=True, stemmer="no"),
    "nl": Language(
        "Dutch",
        "nld dut",
        decimal_comma=True,
        fillers=f"eh ehm uh uhm {_HUMS}",
        negations="nee niet niets niks geen nooit niemand nergens noch zonder",
    ),
    "nn": Language("Norwegian Nynorsk", decimal_comma=True, stemmer="no"),
    "pl": Language("Polish", "pol", decimal_comma=True, fillers=f"eee yyy {_HUMS}"),
    "pt": Language(
        "Portuguese",
        "por",
        decimal_comma=True,
        fillers=f"ahn éh hã hum {_HUMS}",
        negations="não nunca jamais nada ninguém nem nenhum nenhuma sem",
    ),
    "ro": Language("Romanian", "ron rum", spoken_letter_rules=("romanian",), decimal_comma=True),
    "ru": Language(
        "Russian",
        "rus",
        spoken_letter_rules=("yo",),
        decimal_comma=True,
        fillers="ээ эээ эм хм ммм",
        negations="нет не ни никогда ничего никто нигде нельзя без",
    ),
    "sv": Language("Swedish", "swe", decimal_comma=True, fillers=f"eh ehm öh öhm {_HUMS}"),
    "th": Language("Thai", "tha", segmenter="thai"),
    "tr": Language("Turkish", "tur", ("dotless_i",), decimal_comma=True),
    "uk": Language("Ukrainian", "ukr", decimal_comma=True),
    "ur": Language("Urdu", "urd", spoken_letter_rules=("persian",)),
    "vi": Language("Vietnamese", "vie", spoken_letter_rules=("vietnamese",), decimal_comma=True),
    "zh": Language(
        "Chinese",
        "zho chi cmn",
        fillers=f"呃 嗯 {_ENGLISH}",
        filler_words="呃逆 嗯 嗯哼",
        negations="不 没 沒 没有 沒有 不是 无 無 未",
        segmenter="chinese",
        usual_range=(12, 30),
    ),
}
_UNKNOWN = Language()
_ALIASES = {alias: code for code, language in LANGUAGES.items() for alias in language.aliases.split()}


def _subtags(tag: str) -> list[str]:
    return tag.replace("_", "-").lower().split("-")


def tag_for(text: str) -> str:
    """Return the code of a language that is given by its English or its own name, or else the text."""
    if re.match(r"[A-Za-z]{2,3}([-_]|$)", text):
        return text
    name = " ".join(text.casefold().split())
    return _codes_by_name().get(name) or _codes_by_own_name().get(name, text)


@cache
def _codes_by_name() -> dict[str, str]:
    from babel import Locale

    names = {name.casefold(): code.replace("_", "-") for code, name in Locale("en").languages.items()}
    return names | {"mandarin": "zh", "mandarin chinese": "zh", "farsi": "fa", "tagalog": "tl"}


@cache
def _codes_by_own_name() -> dict[str, str]:
    from babel import Locale, localedata

    codes = [code for code, language in LANGUAGES.items() if language.name and localedata.exists(code)]
    return {str(Locale(code).language_name).casefold(): code for code in codes}


def primary_language(tag: str | None) -> str | None:
    """Return a tag's language code: `pt` for `pt-BR` and for `por`."""
    if tag is None:
        return None
    first = _subtags(tag)[0]
    return _ALIASES.get(first, first)


def language_of(tag: str | None) -> Language:
    """Return a tag's row, or an empty one."""
    return LANGUAGES.get(primary_language(tag) or "", _UNKNOWN)


def languages_with(field: str) -> list[str]:
    """Return the codes of the languages whose row fills this field."""
    return [code for code, language in LANGUAGES.items() if getattr(language, field)]


def writes_decimal_comma(tag: str | None) -> bool:
    language = language_of(tag)
    regions = language.decimal_point_regions.split()
    return language.decimal_comma and not any(subtag in regions for subtag in _subtags(tag or "")[1:])


def fillers_of(tag: str | None) -> frozenset[str]:
    """Return a language's hesitations, or those of English if no language is given."""
    return frozenset(language_of(tag or "en").fillers.split())
