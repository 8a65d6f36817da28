import pytest

from racecrawl.store.database import Database


@pytest.fixture
def database(database_url):
    with Database(database_url) as opened:
        yield opened
