"""A scored job and its utterances, as the library, the command and the service show them."""
