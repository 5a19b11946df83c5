"""cpWER: each speaker's words in one stream, under the best matching of the two sides' speakers."""
