"""Validate a corpus, partition it, and score the parts."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from werdict.scoring.pipeline import score_corpus
else:

    def __getattr__(name):
        # On first use: the API validates and partitions jobs, and should not load numba for that.
        if name != "score_corpus":
            raise AttributeError(f"module 'werdict.scoring' has no attribute {name!r}")
        from werdict.scoring.pipeline import score_corpus

        return score_corpus


__all__ = ["score_corpus"]
