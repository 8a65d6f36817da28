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
        "directives",
        sa.Column("spider", sa.String(length=64), nullable=False),
        sa.Column("text_key", sa.String(length=32), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("spider", "text_key"),
    )
    _create(
        "image_urls",
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("sha256", sa.String(length=64), nullable=True),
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
        "notices",
        sa.Column("id", Id, nullable=False),
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("source_key", sa.String(length=32), nullable=True),
        sa.Column("kind", sa.String(length=64), nullable=False),
        sa.Column("title", LongText, nullable=True),
        sa.Column("text", LongText, nullable=True),
        sa.Column("html", LongText, nullable=True),
        sa.Column("published", sa.Date(), nullable=True),
        sa.Column("deadline", sa.Date(), nullable=True),
        sa.Column("category", sa.String(length=64), nullable=True),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("race_id", Id, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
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
        sa.Column("title", LongText, nullable=True),
        sa.Column("published", sa.Date(), nullable=True),
        sa.Column("deadline", sa.Date(), nullable=True),
        sa.Column("category", sa.String(length=64), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_race_status_deadline", "race", ["status", "deadline"])
    _create(
        "sources",
        sa.Column("id", Id, nullable=False),
        sa.Column("spider", sa.String(length=64), nullable=False),
        sa.Column("url_key", sa.String(length=32), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index("ix_sources_url_key_spider", "sources", ["url_key", "spider"], unique=True)
