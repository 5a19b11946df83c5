"""tcpWER and tcORC-WER, in which a word counts as right only if it also comes at the right time."""
