"""Per-utterance data, stored as compressed columns."""
