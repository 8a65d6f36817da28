"""A published contest keeps the version that the public sees, and a source can be trusted."""

import hashlib
import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.mysql import LONGBLOB

revision = "0010"
down_revision = "0009"

_BATCH = 200


def upgrade() -> None:
    connection = op.get_bind()
    columns: list[tuple[str, sa.Column[Any]]] = [
        ("race", sa.Column("held", sa.JSON(none_as_null=True))),
        ("sources", sa.Column("is_trusted", sa.Boolean, nullable=False, server_default="0")),
    ]
    for table, column in columns:
        if column.name not in {each["name"] for each in sa.inspect(connection).get_columns(table)}:
            op.add_column(table, column)
    texts = op.create_table(
        "texts",
        sa.Column("text_key", sa.String(32), primary_key=True),
        sa.Column("notice_id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), nullable=False),
        sa.Column("content", sa.LargeBinary().with_variant(LONGBLOB, "mysql"), nullable=False),
        if_not_exists=True,
        mysql_engine="InnoDB",
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_bin",
    )
    _keep_what_is_public(connection, texts)


def _keep_what_is_public(connection: sa.Connection, texts: sa.Table) -> None:
    """Until now, the site showed each contest's notices as they stood."""
    race = sa.table("race", sa.column("id"), sa.column("status"), sa.column("crawled", sa.JSON))
    notices = sa.table("notices", *map(sa.column, ("id", "race_id", "url", "text", "html")))
    query = sa.select(race.c.id, race.c.crawled).where(race.c.status == "published").order_by(race.c.id).limit(_BATCH)
    kept, last = set(connection.scalars(sa.select(texts.c.text_key))), 0
    while rows := connection.execute(query.where(race.c.id > last)).all():
        records = {row.id: {**row.crawled, "notices": {}} for row in rows}
        for notice in connection.execute(sa.select(notices).where(notices.c.race_id.in_(records))).all():
            record = records[notice.race_id]
            record["notices"][str(notice.id)] = [notice.url, None]
            if notice.id == record.get("lead_id"):
                key = hashlib.sha256(f"{notice.text}\0{notice.html}".encode(errors="replace")).hexdigest()[:32]
                record["text_key"] = key
                if key not in kept:
                    kept.add(key)
                    content = json.dumps([notice.text, notice.html], ensure_ascii=False).encode(errors="replace")
                    values = {"text_key": key, "notice_id": notice.id, "content": zlib.compress(content)}
                    connection.execute(texts.insert(), values)
        update = race.update().where(race.c.id == sa.bindparam("row_id"))
        connection.execute(update, [{"row_id": key, "crawled": record} for key, record in records.items()])
        last = rows[-1].id
