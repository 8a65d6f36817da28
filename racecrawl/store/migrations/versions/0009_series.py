"""Series, and each contest's name, series and grade."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_INDEXES = {
    "ix_race_series": ["series_id", "status", "published", "deadline", "closes_on", "edition_number", "edition_year"],
    "ix_race_grade": ["grade", "status"],
    "ix_race_editions": ["name_key", "status", "edition_number", "edition_year", "published"],
}


def upgrade() -> None:
    op.create_table(
        "series",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("name_key", sa.String(32)),
        sa.Column("state", sa.String(64), nullable=False),
        sa.Column("is_curated", sa.Boolean, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        if_not_exists=True,
        sqlite_autoincrement=True,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    connection = op.get_bind()
    inspector = sa.inspect(connection)
    columns: list[sa.Column[Any]] = [
        sa.Column("name", sa.Text),
        sa.Column("series_id", _ID),
        sa.Column("series", sa.Text),
        sa.Column("grade", sa.String(64)),
        sa.Column("is_muted", sa.Boolean, nullable=False, server_default="0"),
        sa.Column("name_key", sa.String(32)),
        sa.Column("edition_number", sa.Integer),
        sa.Column("edition_year", sa.Integer),
    ]
    known = {each["name"] for each in inspector.get_columns("race")}
    for column in columns:
        if column.name not in known:
            op.add_column("race", column)
    indexes = {each["name"] for table in ("race", "series") for each in inspector.get_indexes(table)}
    for name, indexed in _INDEXES.items():
        if name not in indexes:
            op.create_index(name, "race", indexed)
    if "ix_series_name_key" not in indexes:
        op.create_index("ix_series_name_key", "series", ["name_key"], unique=True)
    # The catalog fills the new columns when it finds this value: see catalog/series/upkeep.py.
    values = sa.table("keepsakes", sa.column("name"), sa.column("value", sa.JSON))
    connection.execute(values.delete().where(values.c.name == "series_are_due"))
    if connection.scalar(sa.text("SELECT 1 FROM race LIMIT 1")):
        connection.execute(values.insert().values(name="series_are_due", value=True))
