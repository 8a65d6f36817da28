"""A `sid` of 32 characters often names the article, and so has become part of a URL's key."""

import re

import sqlalchemy as sa
from alembic import op

from racecrawl.scope.urls import identity
from racecrawl.store.sql import key_of

revision = "0004"
down_revision = "0003"

_SID = re.compile(r"(?<=[?&])sid=[0-9a-z]{32}(?![^&#])", re.IGNORECASE)


def upgrade() -> None:
    connection = op.get_bind()
    for name in ("notices", "requests", "skips", "sources"):
        table = sa.table(name, sa.column("url_key"), sa.column("url"))
        for old, url in connection.execute(sa.select(table).where(sa.func.lower(table.c.url).like("%sid=%"))).all():
            new = key_of(identity(url))
            if old != new and old == key_of(identity(_SID.sub("", url))):
                connection.execute(table.update().where(table.c.url_key == old, table.c.url == url).values(url_key=new))
                if name == "notices":
                    pages = sa.table("pages", sa.column("url_key"))
                    connection.execute(pages.update().where(pages.c.url_key == old).values(url_key=new))
