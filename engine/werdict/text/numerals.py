"""Tell English number words and figures from other words."""

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
    million billion trillion""".split()  # noqa: SIM905
_IRREGULAR_ORDINALS = ["first", "second", "third", "fifth", "eighth", "ninth", "twelfth"]
NUMBER_WORDS = frozenset(
    [*_CARDINALS, *_IRREGULAR_ORDINALS]
    + [f"{word[:-1]}ieth" if word.endswith("ty") else f"{word}th" for word in _CARDINALS]
)
# Words that figures swallow: "$5", "5%", "2.5".
_NUMBER_PARTS = NUMBER_WORDS | {"point", "percent", "dollar", "dollars", "cents", "euro", "euros", "pounds"}


def has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def is_number_part(word: str) -> bool:
    """Whether this is a word that figures stand for."""
    return word.lower() in _NUMBER_PARTS
