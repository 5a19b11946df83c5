"""Each speech service's or recognizer's own JSON. A vendor's module has `matches` and `parse`."""
