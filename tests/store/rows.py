"""Notices and pictures to store, and ways to see what was stored."""

import hashlib

from sqlalchemy import func, select

from racecrawl.items import Image, Notice
from racecrawl.store.notices import iter_rows, to_notice
from racecrawl.store.tables import race


def notice(name=1, **fields):
    usual = {"url": f"https://example.edu/info/{name}.htm", "kind": "contest", "title": f"大赛 {name}", "text": "报名"}
    return Notice(**usual | fields)


def image(data):
    return Image(hashlib.sha256(data).hexdigest(), "image/png", 640, 480, data)


def count(database, table):
    return database.read(lambda connection: connection.scalar(select(func.count()).select_from(table)))


def stored(database):
    with database.reading() as connection:
        return list(map(to_notice, iter_rows(connection)))


def as_if_never_read(database, field):
    """Leaves the contests as a release without that field stored them."""

    def forget(connection):
        for row in connection.execute(select(race)).all():
            crawled = {name: value for name, value in row.crawled.items() if name != field}
            connection.execute(race.update().where(race.c.id == row.id).values(crawled=crawled))

    database.write(forget)
