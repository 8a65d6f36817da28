import pytest


@pytest.fixture
def database(new_database, database_url):
    with new_database(database_url) as opened:
        yield opened
