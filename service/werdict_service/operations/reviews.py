"""A dataset's suspects, and its team's decisions on them until these become a version."""

from collections import defaultdict
from itertools import islice, pairwise

from sqlalchemy.orm import Session

from werdict.errors import InputError
from werdict.model.corpus import Transcripts
from werdict.model.versions import rows_by_id
from werdict.statistics.mending import AnchoredMend, Mend
from werdict_service.context import Context
from werdict_service.operations.access import require_owner
from werdict_service.operations.corrections import changed_meanwhile, corrected_draft
from werdict_service.operations.datasets import author, lock_own_version, own_version, read_version
from werdict_service.operations.runs import latest_of_each, load_scores, score_runs
from werdict_service.operations.versions import Draft, Note, add_version
from werdict_service.paging import Page, cursor_after
from werdict_service.problems import Problem, not_found
from werdict_service.schemas.arguments import Paging
from werdict_service.schemas.corrections import (
    ReviewBody,
    ReviewView,
    SuspectPage,
    SuspectsQuery,
    SuspectView,
)
from werdict_service.schemas.datasets import StoredVersion
from werdict_store.catalog import reviews
from werdict_store.catalog.access import Caller
from werdict_store.catalog.datasets import DatasetName
from werdict_store.models import DatasetVersion, Job, Review
from werdict_store.stored_datasets import load_dataset
from werdict_store.stored_jobs import load_result

# Suspects are found among this many of the best systems. More would add little evidence, and much time.
MAX_SYSTEMS = 12
# Each suspect holds its reference twice, so a page of hour-long calls ends early.
_CHARACTERS_A_PAGE = 16_000_000


def list_suspects(context: Context, caller: Caller, name: DatasetName, query: SuspectsQuery) -> SuspectPage:
    """List the suspects. They are found anew each time, so that none outlasts a job or its sharing."""
    from werdict.statistics.suspects import Suspects

    version = read_version(context, caller, name)
    # A system has one vote, however many checkpoints or teams have run it.
    scores = score_runs(
        context, caller, version, latest_of_each(lambda run: run.system, version), wait=query.wait
    )
    jobs, pending, _ = load_scores(context, caller, scores, MAX_SYSTEMS)
    # So has a run that was rescored under another name.
    jobs = list({job.run_id: job for job in jobs}.values())
    names = [_system_name(job, jobs) for job in jobs]
    page: SuspectPage = {
        "dataset": str(DatasetName.of(version)),
        "version": version.number,
        "systems": names,
        "pending": pending,
        "items": [],
        "total": 0,
        "next_cursor": None,
    }
    if len(jobs) < 2:
        return page
    size = context.stored_bytes(version)
    with context.database.read() as session:
        decided = {review.place: review for review in reviews.list_reviews(session, version.dataset_id)}
    with context.unpacked.holding(size * 2):
        in_other_units = jobs[0].fingerprint != version.fingerprint
        references = load_dataset(context.database, version.id) if in_other_units else None
        suspects = Suspects([load_result(context.database, job) for job in jobs], names, references)
        dismissed = suspects.keys_among({place for place, review in decided.items() if not review.mend})
        # The cursor counts dismissed places too, so that dismissing one does not shift the next page.
        standing = (number for number in range(query.offset, len(suspects)) if number not in dismissed)
        longest = max(1, size // jobs[0].utterances)
        numbers = list(islice(standing, min(query.limit, max(1, _CHARACTERS_A_PAGE // longest))))
        found = suspects.spelt_out(numbers)
    own = version.dataset.team_id == caller.team_id
    with context.database.read() as session:
        for suspect in found:
            review = decided.get(suspect["place"]) if own else None
            item: SuspectView = {
                **suspect,
                "dataset": page["dataset"],
                "review": _view(session, caller, review) if review else None,
            }
            page["items"].append(item)
    page["total"] = len(suspects) - len(dismissed)
    page["next_cursor"] = cursor_after(numbers[-1], 1, len(suspects)) if next(standing, None) else None
    return page


def _system_name(job: Job, jobs: list[Job]) -> str:
    is_unique = [other.system or other.name for other in jobs].count(job.name) == 1
    return job.system or (job.name if job.name and is_unique else job.derived_from or job.id)


def list_reviews(context: Context, caller: Caller, name: DatasetName, paging: Paging) -> Page[ReviewView]:
    """List the accepted mends that are in no version yet, and the dismissed places."""
    version = read_version(context, caller, name)
    require_owner(caller, version.dataset.team_id, "dataset")
    with context.database.read() as session:
        found = reviews.list_reviews(session, version.dataset_id)
        items = [_view(session, caller, review) for review in found[paging.window]]
    return {"items": items, "next_cursor": cursor_after(paging.offset, len(items), len(found))}


def read_reference(context: Context, version: DatasetVersion, utterance_id: str) -> str:
    with context.loading(version):
        references = load_dataset(context.database, version.id)
        if (row := rows_by_id(references).get(utterance_id)) is None:
            raise not_found("utterance", utterance_id, "id")
        return references.texts[row]


def review_suspect(context: Context, caller: Caller, name: DatasetName, body: ReviewBody) -> ReviewView:
    """Record a decision on a place that has none. Changing a decision takes undoing it first."""
    version = own_version(context, caller, name)
    text, mend = read_reference(context, version, body.id), None
    if body.reference is not None:
        start, end = body.span or (0, len(text))
        if not start <= end <= len(text):
            raise Problem(
                422, "invalid_field", "The span is not in the reference.", "Correct it.", field="span"
            )
        if (mended := Mend(start, end, body.reference).applied(text)) == text:
            remedy = "Change it, or dismiss the place."
            raise Problem(422, "invalid_field", "The reference is as it was.", remedy, field="reference")
        mend = AnchoredMend.of(text, Mend.between(text, mended))
    with context.database.write() as session:
        lock_own_version(session, caller, DatasetName.of(version))
        for other in reviews.list_reviews(session, version.dataset_id):
            theirs = AnchoredMend(**other.mend) if other.mend and other.utterance_id == body.id else None
            is_same_decision = (other.key_id, other.note, theirs) == (caller.key_id, body.note, mend)
            if other.place == body.place and is_same_decision:
                return _view(session, caller, other)
            if other.place == body.place or (
                mend and theirs and _overlap(mend.find(text), theirs.find(text))
            ):
                decision = "accepted a change" if other.mend else "dismissed it"
                detail = f"This place is decided: {author(session, caller, other.key_id)} has {decision}."
                remedy = "Reload to see that decision, and undo it if you disagree."
                raise Problem(409, "already_decided", detail, remedy)
        review = Review(
            dataset_id=version.dataset_id,
            place=body.place,
            utterance_id=body.id,
            version_id=version.id if mend else None,
            mend=mend._asdict() if mend else None,
            note=body.note,
            key_id=caller.key_id,
        )
        session.add(review)
        session.flush()
        return _view(session, caller, review)


def undo_review(context: Context, caller: Caller, name: DatasetName, review_id: str) -> None:
    with context.database.write() as session:
        version, review = lock_own_version(session, caller, name), session.get(Review, review_id)
        if not review or review.dataset_id != version.dataset_id:
            raise not_found(
                "review", review_id, remedy="Someone may have undone it, or made a version of it."
            )
        session.delete(review)


def publish_reviews(
    context: Context, caller: Caller, name: DatasetName, description: str | None
) -> StoredVersion:
    """Make the next version from the latest and every accepted mend."""
    version = own_version(context, caller, name)

    def draft(latest: Transcripts | None) -> Draft:
        with context.database.read() as session:
            accepted = [review for review in reviews.list_reviews(session, version.dataset_id) if review.mend]
        if not accepted or not latest:
            raise InputError("missing_input", "No change has been accepted.", "Accept a suspect first.")
        rows, by_utterance = rows_by_id(latest), defaultdict(list)
        for review in accepted:
            by_utterance[review.utterance_id].append(AnchoredMend(**review.mend or {}))
        texts = {
            utterance_id: _mended(
                utterance_id, latest.texts[rows[utterance_id]] if utterance_id in rows else None, mends
            )
            for utterance_id, mends in by_utterance.items()
        }
        notes = [Note(review.utterance_id, review.note, review.key_id) for review in accepted]
        return corrected_draft(context, latest, texts, notes)._replace(
            reviews=[review.id for review in accepted]
        )

    return add_version(context, caller, name.name, description, 0, draft)


def _mended(utterance_id: str, text: str | None, anchored: list[AnchoredMend]) -> str:
    mends = sorted(filter(None, (each.find(text) for each in anchored))) if text is not None else []
    if text is None or len(mends) < len(anchored) or any(_overlap(*pair) for pair in pairwise(mends)):
        raise changed_meanwhile(utterance_id, "Undo the accepted change to it, and review it again.")
    for mend in reversed(mends):
        text = mend.applied(text)
    return text


def _overlap(one: Mend | None, other: Mend | None) -> bool:
    return bool(
        one and other and (one.start == other.start or (one.start < other.end and other.start < one.end))
    )


def _view(session: Session, caller: Caller, review: Review) -> ReviewView:
    mend = AnchoredMend(**review.mend) if review.mend else None
    return {
        "id": review.id,
        "place": review.place,
        "utterance": review.utterance_id,
        "decision": "accepted" if mend else "dismissed",
        "before": mend.before + mend.original + mend.after if mend else None,
        "after": mend.before + mend.replacement + mend.after if mend else None,
        "note": review.note,
        "by": author(session, caller, review.key_id),
        "created_at": review.created_at,
    }
