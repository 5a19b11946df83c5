"""Results as text. Each view takes JSON as the API gives it, so `score` and a server look alike."""
