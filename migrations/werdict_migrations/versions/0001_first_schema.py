"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "counters",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_counters"),
    )
    op.create_table(
        "teams",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_teams"),
        sa.UniqueConstraint("name", name="uq_teams_name"),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("team_id", INTEGER, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("operator", sa.Boolean(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("prefix", sa.Text(), nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("revoked_at", TIME),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_api_keys_team_id"),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("secret_hash", name="uq_api_keys_secret_hash"),
    )
    op.create_index("ix_api_keys_team_id", "api_keys", ["team_id"])
    op.create_table(
        "datasets",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("team_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("visibility", sa.Text(), nullable=False),
        sa.Column("last_version", INTEGER, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_datasets_team_id"),
        sa.PrimaryKeyConstraint("id", name="pk_datasets"),
        sa.UniqueConstraint("team_id", "name", name="uq_datasets_team_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "audit_events",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("team_id", INTEGER),
        sa.Column("key_id", sa.Text()),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("details", sa.JSON()),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_audit_events_key_id"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_audit_events_team_id"),
        sa.PrimaryKeyConstraint("id", name="pk_audit_events"),
    )
    op.create_index("ix_audit_events_team_id_id", "audit_events", ["team_id", "id"])
    op.create_table(
        "dataset_versions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("dataset_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("utterances", INTEGER, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("key_id", sa.Text()),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("provenance", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dataset_id"], ["datasets.id"], name="fk_dataset_versions_dataset_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_dataset_versions_key_id"),
        sa.PrimaryKeyConstraint("id", name="pk_dataset_versions"),
        sa.UniqueConstraint("dataset_id", "number", name="uq_dataset_versions_dataset_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sign_in_links",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_sign_in_links_key_id"),
        sa.PrimaryKeyConstraint("token_hash", name="pk_sign_in_links"),
    )
    op.create_table(
        "web_sessions",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("csrf_token", sa.Text(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_web_sessions_key_id"),
        sa.PrimaryKeyConstraint("token_hash", name="pk_web_sessions"),
    )
    op.create_index("ix_web_sessions_expires_at", "web_sessions", ["expires_at"])
    op.create_table(
        "dataset_blocks",
        sa.Column("version_id", INTEGER, nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["version_id"], ["dataset_versions.id"], name="fk_dataset_blocks_version_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("version_id", "position", name="pk_dataset_blocks"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("team_id", INTEGER, nullable=False),
        sa.Column("key_id", sa.Text()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("started_at", TIME),
        sa.Column("finished_at", TIME),
        sa.Column("name", sa.Text()),
        sa.Column("system", sa.Text()),
        sa.Column("visibility", sa.Text(), nullable=False),
        sa.Column(
            "audience",
            INTEGER,
            sa.Computed("CASE WHEN visibility = 'organization' THEN 0 ELSE team_id END", persisted=True),
            nullable=False,
        ),
        sa.Column("dataset_id", INTEGER),
        sa.Column("dataset_version_id", INTEGER),
        sa.Column("rescored_from", sa.Text()),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("signature", sa.Text()),
        sa.Column("error_rate", sa.Double()),
        sa.Column("utterances", INTEGER, nullable=False),
        sa.Column("scored_utterances", INTEGER, nullable=False),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("user_metadata", sa.JSON(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("omitted_options", sa.JSON(), nullable=False),
        sa.Column("idempotency_key", sa.Text()),
        sa.Column("request_hash", sa.Text()),
        sa.Column("error", sa.JSON()),
        sa.Column("result", sa.JSON()),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name="fk_jobs_dataset_id"),
        sa.ForeignKeyConstraint(
            ["dataset_version_id"], ["dataset_versions.id"], name="fk_jobs_dataset_version_id"
        ),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_jobs_key_id"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_jobs_team_id"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
    )
    op.create_index("ix_jobs_audience_created_at_id", "jobs", ["audience", "created_at", "id"])
    op.create_index(
        "ix_jobs_audience_dataset_id_created_at_id", "jobs", ["audience", "dataset_id", "created_at", "id"]
    )
    op.create_index(
        "ix_jobs_audience_dataset_id_error_rate_id", "jobs", ["audience", "dataset_id", "error_rate", "id"]
    )
    op.create_index("ix_jobs_audience_error_rate_id", "jobs", ["audience", "error_rate", "id"])
    op.create_index(
        "ix_jobs_audience_status_created_at_id", "jobs", ["audience", "status", "created_at", "id"]
    )
    op.create_index(
        "ix_jobs_audience_system_created_at_id", "jobs", ["audience", "system", "created_at", "id"]
    )
    op.create_index(
        "ix_jobs_audience_system_error_rate_id", "jobs", ["audience", "system", "error_rate", "id"]
    )
    op.create_index(
        "ix_jobs_audience_team_id_error_rate_id", "jobs", ["audience", "team_id", "error_rate", "id"]
    )
    op.create_index(
        "ix_jobs_audience_team_id_created_at_id", "jobs", ["audience", "team_id", "created_at", "id"]
    )
    op.create_index(
        "ix_jobs_dataset",
        "jobs",
        ["dataset_id"],
        sqlite_where=sa.text("dataset_id IS NOT NULL"),
        postgresql_where=sa.text("dataset_id IS NOT NULL"),
    )
    op.create_index("ix_jobs_finished_at", "jobs", ["finished_at"])
    op.create_index(
        "ix_jobs_idempotency",
        "jobs",
        ["team_id", "idempotency_key"],
        unique=True,
        sqlite_where=sa.text("idempotency_key IS NOT NULL"),
        postgresql_where=sa.text("idempotency_key IS NOT NULL"),
    )
    op.create_index(
        "ix_jobs_leaderboard",
        "jobs",
        ["dataset_version_id", "signature", "error_rate"],
        sqlite_where=sa.text("dataset_version_id IS NOT NULL"),
        postgresql_where=sa.text("dataset_version_id IS NOT NULL"),
    )
    op.create_index("ix_jobs_team_id_status", "jobs", ["team_id", "status"])
    op.create_table(
        "blocks",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_blocks_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "position", "name", name="pk_blocks"),
    )
    op.create_table(
        "comparisons",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("team_id", INTEGER, nullable=False),
        sa.Column("key_id", sa.Text()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("started_at", TIME),
        sa.Column("finished_at", TIME),
        sa.Column("baseline_id", sa.Text(), nullable=False),
        sa.Column("candidate_id", sa.Text(), nullable=False),
        sa.Column("idempotency_key", sa.Text()),
        sa.Column("request_hash", sa.Text()),
        sa.Column("error", sa.JSON()),
        sa.Column("result", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["baseline_id"], ["jobs.id"], name="fk_comparisons_baseline_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["candidate_id"], ["jobs.id"], name="fk_comparisons_candidate_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_comparisons_key_id"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_comparisons_team_id"),
        sa.PrimaryKeyConstraint("id", name="pk_comparisons"),
    )
    op.create_index("ix_comparisons_baseline_id", "comparisons", ["baseline_id"])
    op.create_index("ix_comparisons_candidate_id", "comparisons", ["candidate_id"])
    op.create_index("ix_comparisons_finished_at", "comparisons", ["finished_at"])
    op.create_index(
        "ix_comparisons_idempotency",
        "comparisons",
        ["team_id", "idempotency_key"],
        unique=True,
        sqlite_where=sa.text("idempotency_key IS NOT NULL"),
        postgresql_where=sa.text("idempotency_key IS NOT NULL"),
    )
    op.create_index("ix_comparisons_team_id_created_at_id", "comparisons", ["team_id", "created_at", "id"])
    op.create_table(
        "job_terms",
        sa.Column("job_id", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("audience", INTEGER, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_job_terms_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "term", name="pk_job_terms"),
    )
    op.create_index(
        "ix_job_terms_term_audience_created_at_job_id",
        "job_terms",
        ["term", "audience", "created_at", "job_id"],
    )
    op.create_table(
        "parts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("team_id", INTEGER, nullable=False),
        sa.Column("job_id", sa.Text()),
        sa.Column("comparison_id", sa.Text()),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("utterances", INTEGER, nullable=False),
        sa.Column("weight", INTEGER, nullable=False),
        sa.Column("turn", sa.Double(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempt", INTEGER, nullable=False),
        sa.Column("deadline", sa.Double()),
        sa.ForeignKeyConstraint(
            ["comparison_id"], ["comparisons.id"], name="fk_parts_comparison_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_parts_job_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_parts_team_id"),
        sa.PrimaryKeyConstraint("id", name="pk_parts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_parts_comparison_id", "parts", ["comparison_id"])
    op.create_index("ix_parts_job_id", "parts", ["job_id"])
    op.create_index("ix_parts_team_id_state_turn", "parts", ["team_id", "state", "turn"])
    if op.get_context().dialect.name == "postgresql":
        # Blocks are compressed already.
        for table in ("blocks", "dataset_blocks"):
            op.execute(f"ALTER TABLE {table} ALTER COLUMN data SET STORAGE EXTERNAL")
    op.execute("INSERT INTO counters (name, value) VALUES ('retries', 0)")
