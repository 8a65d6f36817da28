"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.mysql import LONGBLOB, MEDIUMTEXT

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
LongText = sa.Text().with_variant(MEDIUMTEXT, "mysql")
Bytes = sa.LargeBinary().with_variant(LONGBLOB, "mysql")


def _create(name: str, *parts: Any) -> None:
    op.create_table(
        name,
        *parts,
        if_not_exists=True,
        sqlite_autoincrement=parts[0].name == "id",
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )


def _index(name: str, table: str, columns: list[str], unique: bool = False) -> None:
    # MySQL has no CREATE INDEX IF NOT EXISTS.
    if not sa.inspect(op.get_bind()).has_index(table, name):
        op.create_index(name, table, columns, unique=unique)


def upgrade() -> None:
    _create(
        "actions",
        sa.Column("id", Id, nullable=False),
        sa.Column("batch", sa.String(length=32), nullable=False),
        sa.Column("user", sa.String(length=64), nullable=False),
        sa.Column("verb", sa.String(length=64), nullable=False),
        sa.Column("race_id", Id),
        sa.Column("subject", sa.Text()),
        sa.Column("detail", sa.JSON()),
        sa.Column("before", sa.JSON()),
        sa.Column("is_undone", sa.Boolean(), nullable=False),
        sa.Column("done_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_actions_batch", "actions", ["batch"])
    _index("ix_actions_race_id", "actions", ["race_id"])
    _create(
        "aliases",
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("notice_id", Id, nullable=False),
        sa.PrimaryKeyConstraint("url_key"),
    )
    _index("ix_aliases_notice_id", "aliases", ["notice_id"])
    _create(
        "directives",
        sa.Column("spider", sa.String(length=64), nullable=False),
        sa.Column("text_key", sa.String(length=32), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("spider", "text_key"),
    )
    _create(
        "hosts",
        sa.Column("host", sa.String(length=255), nullable=False),
        sa.Column("run_id", Id, nullable=False),
        sa.PrimaryKeyConstraint("host"),
    )
    _create(
        "image_urls",
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("sha256", sa.String(length=64)),
        sa.PrimaryKeyConstraint("url_key"),
    )
    _create(
        "images",
        sa.Column("sha256", sa.String(length=64), nullable=False),
        sa.Column("media_type", sa.String(length=64), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("data", Bytes, nullable=False),
        sa.PrimaryKeyConstraint("sha256"),
    )
    _create(
        "keepsakes",
        sa.Column("name", sa.String(length=64), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    _create(
        "match_keys",
        sa.Column("match_key", sa.BigInteger(), nullable=False, autoincrement=False),
        sa.Column("owner", Id, nullable=False, autoincrement=False),
        sa.PrimaryKeyConstraint("match_key", "owner"),
    )
    _index("ix_match_keys_owner", "match_keys", ["owner"])
    _create(
        "match_profiles",
        sa.Column("owner", Id, nullable=False, autoincrement=False),
        sa.Column("profile", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("owner"),
    )
    _create(
        "mutexes",
        sa.Column("name", sa.String(length=64), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    _create(
        "notices",
        sa.Column("id", Id, nullable=False),
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("source", sa.Text()),
        sa.Column("source_key", sa.String(length=32)),
        sa.Column("kind", sa.String(length=64), nullable=False),
        sa.Column("title", LongText),
        sa.Column("text", LongText),
        sa.Column("html", LongText),
        sa.Column("published", sa.Date()),
        sa.Column("deadline", sa.Date()),
        sa.Column("category", sa.String(length=64)),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("race_id", Id),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_notices_digest_published_race_id", "notices", ["digest", "published", "race_id"])
    _index("ix_notices_race_id", "notices", ["race_id"])
    _index("ix_notices_source_key_created_at", "notices", ["source_key", "created_at"])
    _index("ix_notices_url_key", "notices", ["url_key"], unique=True)
    _create(
        "pages",
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("content", Bytes, nullable=False),
        sa.PrimaryKeyConstraint("url_key"),
    )
    _create(
        "race",
        sa.Column("id", Id, nullable=False),
        sa.Column("status", sa.String(length=64), nullable=False),
        sa.Column("merged_into", Id),
        sa.Column("anchor_id", Id),
        sa.Column("import_key", sa.String(length=32)),
        sa.Column("is_curated", sa.Boolean(), nullable=False),
        sa.Column("is_changed", sa.Boolean(), nullable=False),
        sa.Column("published", sa.Date()),
        sa.Column("deadline", sa.Date()),
        sa.Column("closes_on", sa.Date(), nullable=False),
        sa.Column("category", sa.String(length=64)),
        sa.Column("level", sa.String(length=64)),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("published_at", sa.DateTime()),
        sa.Column("title", LongText),
        sa.Column("crawled", sa.JSON(), nullable=False),
        sa.Column("edits", sa.JSON(), nullable=False),
        sa.Column("reviewed", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_race_import_key", "race", ["import_key"], unique=True)
    _index(
        "ix_race_listing",
        "race",
        ["status", "closes_on", "deadline", "category", "level", "is_changed", "published_at"],
    )
    _create(
        "race_pairs",
        sa.Column("race_id", Id, nullable=False, autoincrement=False),
        sa.Column("other_id", Id, nullable=False, autoincrement=False),
        sa.Column("reason", sa.String(length=64)),
        sa.PrimaryKeyConstraint("race_id", "other_id"),
    )
    _index("ix_race_pairs_other_id", "race_pairs", ["other_id"])
    _create(
        "race_words",
        sa.Column("race_id", Id, nullable=False, autoincrement=False),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
        sa.Column("words", Bytes, nullable=False),
        sa.PrimaryKeyConstraint("race_id"),
    )
    _index("ix_race_words_checksum", "race_words", ["checksum"])
    _create(
        "requests",
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("spider", sa.String(length=64), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("source", sa.Text()),
        sa.Column("source_key", sa.String(length=32)),
        sa.Column("via", sa.Text()),
        sa.Column("request", LongText, nullable=False),
        sa.Column("rules_key", sa.String(length=32), nullable=False),
        sa.Column("is_seed", sa.Boolean(), nullable=False),
        sa.Column("first_round", Id, nullable=False),
        sa.Column("round_id", Id, nullable=False),
        sa.Column("state", sa.String(length=64), nullable=False),
        sa.Column("status", sa.Integer()),
        sa.Column("reason", sa.Text()),
        sa.Column("found", sa.String(length=64)),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("validators", sa.JSON()),
        sa.Column("visited_at", sa.DateTime()),
        sa.Column("changed_at", sa.DateTime()),
        sa.Column("open_until", sa.Date()),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("since", sa.Date()),
        sa.PrimaryKeyConstraint("url_key", "spider"),
    )
    _index("ix_requests_source_key_due_at", "requests", ["source_key", "due_at"])
    _index("ix_requests_state", "requests", ["state"])
    _create(
        "revisions",
        sa.Column("notice_id", Id, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.Column("replaced_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("notice_id", "revision"),
    )
    _create(
        "runs",
        sa.Column("id", Id, nullable=False),
        sa.Column("spider", sa.String(length=64), nullable=False),
        sa.Column("command_key", sa.String(length=32), nullable=False),
        sa.Column("round_id", Id),
        sa.Column("shard", sa.String(length=64)),
        sa.Column("job", sa.String(length=64)),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("is_paused", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("heartbeat_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime()),
        sa.Column("outcome", sa.String(length=64)),
        sa.Column("progress", sa.JSON()),
        sa.Column("summary", sa.JSON()),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_runs_command_key", "runs", ["command_key"])
    _create(
        "skips",
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("reason", sa.String(length=64), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("via", sa.Text()),
        sa.Column("run_id", Id, nullable=False),
        sa.PrimaryKeyConstraint("url_key"),
    )
    _create(
        "sources",
        sa.Column("id", Id, nullable=False),
        sa.Column("spider", sa.String(length=64), nullable=False),
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("rules", sa.JSON()),
        sa.Column("is_paused", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(length=64)),
        sa.Column("reason", sa.Text()),
        sa.Column("health", sa.JSON()),
        sa.Column("checked_at", sa.DateTime()),
        sa.Column("succeeded_at", sa.DateTime()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_sources_url_key_spider", "sources", ["url_key", "spider"], unique=True)
    _create(
        "users",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", sa.String(length=64), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("session_key", sa.String(length=32), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_users_name", "users", ["name"], unique=True)
