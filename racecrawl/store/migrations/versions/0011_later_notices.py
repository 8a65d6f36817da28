"""Calls are found by their site and day, and a later notice can wait for its contest."""

import hashlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_BATCH = 1000
_INDEXES = {"ix_match_profiles_site": ["site_key", "is_later", "day"], "ix_match_profiles_is_asked": ["is_asked"]}


def upgrade() -> None:
    connection = op.get_bind()
    inspector = sa.inspect(connection)
    columns: list[sa.Column[Any]] = [
        sa.Column("site_key", sa.String(32)),
        sa.Column("day", sa.Integer),
        sa.Column("is_later", sa.Boolean, nullable=False, server_default="0"),
        sa.Column("is_asked", sa.Boolean, nullable=False, server_default="0"),
    ]
    known = {each["name"] for each in inspector.get_columns("match_profiles")}
    for column in columns:
        if column.name not in known:
            op.add_column("match_profiles", column)
    _fill(connection)
    indexes = {each["name"] for each in inspector.get_indexes("match_profiles")}
    for name, indexed in _INDEXES.items():
        if name not in indexes:
            op.create_index(name, "match_profiles", indexed)


def _fill(connection: sa.Connection) -> None:
    profiles = sa.table("match_profiles", *map(sa.column, ("owner", "site_key", "day")), sa.column("profile", sa.JSON))
    owners = connection.scalars(sa.select(profiles.c.owner)).all()
    update = profiles.update().where(profiles.c.owner == sa.bindparam("row_id"))
    for start in range(0, len(owners), _BATCH):
        rows = connection.execute(sa.select(profiles).where(profiles.c.owner.in_(owners[start : start + _BATCH])))
        connection.execute(
            update,
            [{"row_id": row.owner, "site_key": _key(row.profile["site"]), "day": row.profile["day"]} for row in rows],
        )


def _key(site: str) -> str | None:
    return hashlib.sha256(site.encode(errors="replace")).hexdigest()[:32] if site else None
