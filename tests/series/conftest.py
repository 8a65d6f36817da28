from datetime import date
from itertools import count

import pytest

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.series.known import all_series, find_series
from racecrawl.exchange.series_files import import_series
from racecrawl.items import Notice
from racecrawl.store.browse import Filters, find_contests

TODAY = date(2026, 6, 1)


class Office:
    def __init__(self, database):
        self.database, self._numbers = database, count(1)

    def crawl(self, title, published="2026-03-10", site="pine.edu.cn", text=None):
        number = next(self._numbers)
        notice = Notice(f"http://www.{site}/{number}", kind="contest", title=title, text=text or f"{title}，{number}")
        notice.published = date.fromisoformat(published)
        self.database.write(ingest, [notice])
        return next(each.id for each in self.contests() if notice.url in each.urls)

    def contests(self, **filters):
        with self.database.reading() as connection:
            return load_contests(connection, find_contests(connection, Filters(TODAY, **filters), "id"))

    def shown(self, name, **filters):
        return [getattr(each, name) for each in self.contests(**filters)]

    def load(self, content, encoding="utf-8"):
        return import_series(
            self.database, content.encode(encoding) if isinstance(content, str) else content, "a", "li"
        )

    def series(self, words):
        return self.database.read(find_series, words)

    def grades(self):
        return {each.name: each.grade for each in self.database.read(all_series) if each.grade or each.id > 1000}


@pytest.fixture
def office(new_database, database_url):
    with new_database(database_url) as database:
        yield Office(database)


@pytest.fixture
def local_office(new_database, racecrawl):
    """On SQLite, and the one that the `racecrawl` fixture uses."""
    with new_database(racecrawl.database_url) as database:
        yield Office(database)
