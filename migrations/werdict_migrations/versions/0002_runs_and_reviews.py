"""Runs and derived jobs, a dataset's rules, the review and correction of references, and suites."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    # Only columns that may be null and have no constraint, so that SQLite need not copy a table.
    for name in ("checkpoint", "origin_id", "derived_from", "derivation", "rules", "withdrawn_dataset"):
        op.add_column("jobs", sa.Column(name, sa.Text()))
    op.add_column("jobs", sa.Column("origin_at", TIME))
    _partial_index("ix_jobs_derived", "jobs", ["derived_from", "derivation"], unique=True)
    _place_rescores_in_time()

    for side in ("baseline", "candidate"):
        op.add_column("comparisons", sa.Column(f"asked_{side}_id", sa.Text()))
        _partial_index(f"ix_comparisons_asked_{side}", "comparisons", [f"asked_{side}_id"])

    op.add_column("datasets", sa.Column("options", JSON))
    op.add_column("datasets", sa.Column("long_options", JSON))
    _create_notes()
    _create_reviews()

    op.add_column("comparisons", sa.Column("metric", sa.Text()))
    _create_suites()


def _partial_index(name: str, table: str, columns: list[str], unique: bool = False) -> None:
    condition = sa.text(f"{columns[0]} IS NOT NULL")
    op.create_index(name, table, columns, unique=unique, sqlite_where=condition, postgresql_where=condition)


def _place_rescores_in_time() -> None:
    """Give each rescore the id and time of its run's first job, as far back as the jobs still exist."""
    jobs = sa.table(
        "jobs",
        *map(sa.column, ("id", "rescored_from", "origin_id")),
        *(sa.column(name, TIME) for name in ("created_at", "origin_at")),
    )
    parent, connection = jobs.alias("parent"), op.get_bind()
    rescores = (
        sa.select(jobs.c.id, jobs.c.rescored_from, sa.func.coalesce(parent.c.created_at, jobs.c.created_at))
        .outerjoin(parent, parent.c.id == jobs.c.rescored_from)
        .where(jobs.c.rescored_from.is_not(None))
        .order_by(jobs.c.created_at)
    )
    origins: dict[str, dict[str, object]] = {}
    for job_id, parent_id, moment in connection.execute(rescores).all():
        origins[job_id] = origins.get(parent_id) or {"origin_id": parent_id, "origin_at": moment}
    if origins:
        rows = [origin | {"job": job_id} for job_id, origin in origins.items()]
        connection.execute(sa.update(jobs).where(jobs.c.id == sa.bindparam("job")), rows)


def _create_notes() -> None:
    op.create_table(
        "correction_notes",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("version_id", INTEGER, nullable=False),
        sa.Column("utterance_id", sa.Text(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_correction_notes"),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name="fk_correction_notes_version_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_correction_notes_key_id"),
    )
    op.create_index("ix_correction_notes_version_id", "correction_notes", ["version_id"])


def _create_reviews() -> None:
    op.create_table(
        "reviews",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("dataset_id", INTEGER, nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("utterance_id", sa.Text(), nullable=False),
        sa.Column("version_id", INTEGER),
        sa.Column("mend", JSON),
        sa.Column("note", sa.Text()),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_reviews"),
        sa.UniqueConstraint("dataset_id", "place", name="uq_reviews_dataset_id_place"),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="fk_reviews_dataset_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name="fk_reviews_version_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_reviews_key_id"),
    )


def _create_suites() -> None:
    op.create_table(
        "suites",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("team_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("visibility", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_suites"),
        sa.UniqueConstraint("team_id", "name", name="uq_suites_team_id_name"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_suites_team_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "suite_members",
        sa.Column("suite_id", INTEGER, nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("dataset_id", INTEGER, nullable=False),
        sa.Column("version", INTEGER),
        sa.PrimaryKeyConstraint("suite_id", "position", name="pk_suite_members"),
        sa.ForeignKeyConstraint(
            ["suite_id"], ["suites.id"], name="fk_suite_members_suite_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_suite_members_dataset_id"),
    )
