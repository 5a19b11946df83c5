"""What a dataset's team has decided about its suspects, and why its references were corrected."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from werdict_store.models import CorrectionNote, DatasetVersion, Review


def list_reviews(session: Session, dataset_id: int) -> Sequence[Review]:
    """Return a dataset's reviews, oldest first."""
    query = select(Review).where(Review.dataset_id == dataset_id)
    return session.scalars(query.order_by(Review.created_at, Review.id)).all()


def list_notes(
    session: Session, versions: Sequence[DatasetVersion], ids: list[str]
) -> Sequence[CorrectionNote]:
    """Return the notes that these versions have on these utterances, oldest first."""
    query = select(CorrectionNote).where(
        CorrectionNote.version_id.in_([version.id for version in versions]),
        CorrectionNote.utterance_id.in_(ids),
    )
    return session.scalars(query.order_by(CorrectionNote.id)).all()
