"""Fixtures for real databases. RACECRAWL_TEST_MYSQLD names another server binary, such as MySQL's."""

import pytest

from tests.support.mysql import MysqlServer, find_server


def _server():
    binary = find_server()
    if not binary:
        pytest.skip("Install MariaDB (apt install mariadb-server), or name a mysqld in RACECRAWL_TEST_MYSQLD")
    return MysqlServer(binary)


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
