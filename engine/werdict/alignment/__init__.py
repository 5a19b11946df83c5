"""Turn tokens into verified alignments."""
