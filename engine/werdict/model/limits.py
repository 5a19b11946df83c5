"""How much input one job may hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Limits on input. Each is also a setting: its name in capitals, after WERDICT_."""

    max_request_bytes: int = 512 * 1024 * 1024
    max_utterances: int = 2_000_000
    max_tokens: int = 500_000
    max_word_length: int = 100_000
    max_json_depth: int = 32
    part_seconds: float = 600


DEFAULT_LIMITS = Limits()
