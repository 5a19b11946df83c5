"""cpWER: each speaker's words in one stream, under the best matching of the two sides' speakers."""

from werdict.metrics.cpwer.assignment import speaker_tally
from werdict.metrics.cpwer.report import cpwer, speaker_report, speaker_warnings

__all__ = ["cpwer", "speaker_report", "speaker_tally", "speaker_warnings"]
