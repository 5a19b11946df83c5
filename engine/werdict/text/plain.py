"""The `none` and `lower` normalizers."""

from werdict.text.rules import Normalizer, TextOptions


def build_none(options: TextOptions) -> Normalizer:
    return Normalizer("none.1", str)


def build_lower(options: TextOptions) -> Normalizer:
    return Normalizer("lower.1", str.lower)
