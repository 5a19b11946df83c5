"""English numbers, money and percentages, spoken or written, to one written form."""

import re
from functools import lru_cache

from werdict.text.amount_grammar import (
    AMOUNT,
    AMOUNT_BUT_YEAR,
    CURRENCIES,
    PHRASE,
    SUFFIXED,
    TOKEN,
    VALUES,
    kind_of,
)


def write_amounts(text: str) -> str:
    """For text in lower case."""
    return PHRASE.sub(lambda phrase: _write_phrase(phrase[0]), text)


def _starts_year(first: str, second: str) -> bool:
    """Before 1800, "fifteen sixteen" and "fifteen twenty" are more likely a range."""
    century = VALUES.get(first, 0)
    return 18 <= century <= 20 or (13 <= century <= 17 and VALUES.get(second) not in (century + 1, 20))


@lru_cache(maxsize=4096)
def _write_phrase(phrase: str) -> str:
    tokens = [part for token in TOKEN.findall(phrase) for part in SUFFIXED.get(token, [token])]
    kinds = "".join(map(kind_of, tokens))
    written, done = [], 0
    while amount := AMOUNT.search(kinds, done):
        start = amount.start("number")
        if amount["year"] and not _starts_year(*tokens[start : start + 2]):
            amount = AMOUNT_BUT_YEAR.search(kinds, done) or amount
        written += [*tokens[done : amount.start()], _write_amount(amount, tokens)]
        done = amount.end()
    # A mark beside a word must not become a sign or a decimal point when the word becomes figures.
    before, after = (" " if edge.isalpha() else "" for edge in (phrase[0], phrase[-1]))
    return f"{before}{' '.join([*written, *tokens[done:]])}{after}"


def _write_amount(amount: re.Match[str], tokens: list[str]) -> str:
    def part(name: str) -> list[str]:
        return tokens[slice(*amount.span(name))]

    number, sign = _write_number(amount, part("number")), "-" if amount["sign"] else ""
    symbol = "".join(part("symbol"))
    if amount["percent"] and "." in number:
        number = number.rstrip("0").rstrip(".")
    if amount["currency"] is None:
        if amount["cent"] and not symbol:
            return f"{sign}¢{number}"
        ending = "%" if amount["percent"] else " cents" if amount["cent"] else "".join(part("suffix"))
        return f"{sign}{symbol}{number}{ending}"
    named = [CURRENCIES.get(word, word) for word in part("currency")]
    symbol = symbol or named[0]
    rest = [] if named in ([], [symbol]) else part("currency")
    if cents := part("cents"):
        count = _integer([token for token in cents[:-1] if token != "and"])
        if "." in number:
            rest += ["and"] * (cents[0] == "and") + [f"¢{count}"]
        else:
            number += f".{count:0>2}"
    return " ".join([sign + _write_money(symbol, number), *rest])


def _write_money(symbol: str, number: str) -> str:
    whole, _, fraction = number.partition(".")
    fraction = fraction.rstrip("0")
    if symbol == "$" and whole == "0" and 0 < len(fraction) <= 2:
        return f"¢{int(fraction.ljust(2, '0'))}"
    return f"{symbol}{whole}.{fraction:0<2}" if fraction else symbol + whole


def _write_number(amount: re.Match[str], tokens: list[str]) -> str:
    if amount["digits"]:
        return _digits(tokens)
    if amount["year"]:
        return f"{VALUES[tokens[0]]}{_integer(tokens[1:]):0>2}"
    if amount["half"]:
        return str(VALUES[tokens[-1]] // 2)
    scale = []
    if amount["scale"]:
        tokens, scale = tokens[: -len(amount["scale"])], tokens[-len(amount["scale"]) :]
    if tokens[-1] == "half":
        whole, fraction = _integer(tokens[:-3]), "5"
    elif "point" in tokens:
        point = tokens.index("point")
        whole, fraction = _integer(tokens[:point]), _digits(tokens[point + 1 :])
    else:
        whole, _, fraction = _integer(tokens).partition(".")
    if places := sum(len(str(VALUES[word])) - 1 for word in scale):
        whole, fraction = str(int(whole + fraction[:places].ljust(places, "0"))), fraction[places:]
    return f"{whole or 0}.{fraction}" if fraction else whole


def _digits(tokens: list[str]) -> str:
    """Figures that are read out one by one, or as one number below 100."""
    if kind_of(tokens[0]) in "tydn":
        return _integer(tokens)
    repeats = [1, *({"double": 2, "triple": 3}.get(token, 1) for token in tokens[:-1])]
    counted = zip(tokens, repeats, strict=True)
    return "".join(str(VALUES.get(token, 0)) * times for token, times in counted if kind_of(token) != "r")


def _integer(tokens: list[str]) -> str:
    """Figures stay as they are written, leading zeros and all."""
    if tokens and not tokens[0].isalpha():
        return tokens[0].replace(",", "")
    total = group = 0
    for value in filter(None, map(VALUES.get, tokens)):
        if value < 100:
            group += value
        elif value == 100:
            group = (group or 1) * 100
        else:
            total, group = total + (group or 1) * value, 0
    return str(total + group)
