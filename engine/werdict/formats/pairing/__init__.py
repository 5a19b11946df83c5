"""Match each reference with its hypothesis, by id, position or time."""
