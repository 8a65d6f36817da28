"""Fixtures for real databases. RACECRAWL_TEST_MYSQLD names another server binary, such as MySQL's."""

import shutil
from pathlib import Path

import pytest
from sqlalchemy import make_url

from racecrawl.store.database import Database
from tests.support.mysql import UNSYNCED, MysqlServer, find_server


def _server():
    binary = find_server()
    if not binary:
        pytest.skip("Install MariaDB (apt install mariadb-server), or name a mysqld in RACECRAWL_TEST_MYSQLD")
    return MysqlServer(binary, UNSYNCED)


@pytest.fixture(scope="session")
def mysql_server():
    with _server() as server:
        yield server


@pytest.fixture
def own_mysql_server():
    """A server that the test may stop() and start()."""
    with _server() as server:
        yield server


@pytest.fixture
def mysql_url(mysql_server):
    return mysql_server.new_url()


@pytest.fixture(params=["sqlite", "mysql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/data/racecrawl.db"
    return request.getfixturevalue("mysql_url")


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    """`Database(url)` for a URL not yet used. On SQLite it copies a migrated file, which is far quicker."""
    template = tmp_path_factory.mktemp("template") / "migrated.db"
    Database(f"sqlite:///{template}").close()

    def new(url):
        if url.startswith("sqlite:"):
            path = Path(make_url(url).database)
            assert not path.exists()
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(template, path)
        return Database(url)

    return new
