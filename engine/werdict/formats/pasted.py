"""Telling pasted prose from the pasted contents of a file."""

from werdict.formats.archives import Upload
from werdict.formats.detection import open_file
from werdict.formats.id_detection import Heads
from werdict.formats.settings import DEFAULT_SETTINGS
from werdict.formats.source import FileRole, blamed_on
from werdict.model.limits import Limits


def are_prose(texts: dict[FileRole, Upload], limits: Limits) -> bool:
    """Return True if no text has ids, times or other structure, so that its line breaks mean nothing."""
    heads = []
    for role, upload in texts.items():
        with blamed_on(role):
            file = open_file(upload, role, DEFAULT_SETTINGS, limits)
        if file.format:
            return False
        heads.append(Heads(file.source))
    verdicts = [each.are_ids for each in heads]
    if True in verdicts or len(heads) == 1:
        return True not in verdicts
    first, second = heads
    # Wrapping may put numbers at the starts of lines, but hardly the same ones on both sides.
    in_doubt = verdicts == [None, None] and len(first.words) > 1 and first.are_among(second.words)
    return not (in_doubt or first.could_pair_with(second))
