import socket
import traceback
import uuid
from urllib.parse import quote

import pytest
from sqlalchemy import make_url

from racecrawl.catalog.ingest import ingest
from racecrawl.items import InputError
from racecrawl.store.address import parse_url
from racecrawl.store.database import Database
from racecrawl.store.locks import Lock
from tests.store.rows import notice, stored


def refusal(url):
    """All that could be printed of the error, its causes included."""
    with pytest.raises(InputError) as caught:
        Database(url)
    return "".join(traceback.format_exception(caught.value, limit=0))


def account(server, password, database):
    name = uuid.uuid4().hex[:16]
    server.execute(f"CREATE USER '{name}'@'127.0.0.1' IDENTIFIED BY '{password}'")
    server.execute(f"GRANT ALL ON {database}.* TO '{name}'@'127.0.0.1'")
    return name


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.mark.parametrize("scheme", ["mysql", "mysql+pymysql", "mariadb", "MySQL", " mysql+mysqldb"])
def test_every_mysql_scheme_means_pymysql_with_utf8mb4(scheme):
    url = parse_url(f"{scheme}://me:pw@db.example/races?charset=utf8")
    assert (url.drivername, url.query["charset"]) == ("mysql+pymysql", "utf8mb4")


@pytest.mark.parametrize(
    "url",
    ["races.db", "postgresql://me:hunter2@h/db", "mysql://me:hunter2@h", "mysql://me:hunter2/db", "mysql://h:99999/db"],
)
def test_a_wrong_url_gets_examples(url):
    with pytest.raises(InputError, match="mysql://USER") as caught:
        parse_url(url)
    assert "hunter2" not in str(caught.value)


def test_sqlite_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    Database("sqlite:///~/比赛 data/a@b@c.db").close()
    assert (tmp_path / "比赛 data" / "a@b@c.db").is_file()


@pytest.mark.parametrize("path", ["notes.txt", "notes.txt/races.db", "."])
def test_what_is_no_sqlite_file_is_refused_and_left_alone(tmp_path, path):
    (tmp_path / "notes.txt").write_text("my notes\n" * 100)
    assert "Cannot open the database" in refusal(f"sqlite:///{tmp_path}/{path}")
    assert (tmp_path / "notes.txt").read_text() == "my notes\n" * 100


@pytest.mark.parametrize("suffix", ["", "-比赛 100%`"])
def test_a_missing_mysql_database_is_created(mysql_server, mysql_url, suffix):
    Database(mysql_url + quote(suffix)).close()
    found = mysql_server.execute("SELECT schema_name, default_character_set_name FROM information_schema.schemata")
    assert dict(found)[make_url(mysql_url).database + suffix] == "utf8mb4"


def test_text_is_intact_in_an_existing_latin1_database(mysql_server, mysql_url):
    name = make_url(mysql_url).database
    mysql_server.execute(f"CREATE DATABASE {name}")
    assert mysql_server.execute("SELECT @@character_set_server") == (("latin1",),)
    written = notice(title="🏆𠮷镕", organizers=["𠮷野家🏆"])
    with Database(mysql_url) as database:
        database.write(ingest, [written])
        assert stored(database) == [written]
    assert mysql_server.execute(f"SELECT title FROM {name}.race") == (("🏆𠮷镕",),)


@pytest.mark.parametrize("password", ["p@ss@word", "a/b:c#d?e", "密码"])
def test_a_password_works_as_typed(mysql_server, mysql_url, password):
    user = account(mysql_server, password, make_url(mysql_url).database)
    with Database(mysql_url.replace("root", f"{user}:{password}")) as database:
        assert stored(database) == []


@pytest.mark.parametrize("password", ["hunter2", "wrong-hunter2"])
def test_a_login_that_is_wrong_or_may_not_create_is_refused(mysql_server, mysql_url, password):
    user = account(mysql_server, "hunter2", "another")
    message = refusal(mysql_url.replace("root", f"{user}:{password}"))
    assert "Access denied" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("password", ["hunter2", "x@hunter2", "hunter2/x", "密hunter2"])
def test_an_unreachable_server_is_named_without_the_password(closed_port, password):
    message = refusal(f"mysql://me:{password}@127.0.0.1:{closed_port}/races")
    assert f"Cannot open the database mysql://127.0.0.1:{closed_port}/races: Can't connect" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("option", ["useSSL=false", "connect_timeout=soon"])
def test_a_wrong_option_is_named(closed_port, option):
    assert option.partition("=")[0] in refusal(f"mysql://me@127.0.0.1:{closed_port}/races?{option}")


def test_a_lock_has_one_holder_at_a_time(database):
    rival = Lock(database.engine, "crawl")
    with Lock(database.engine, "crawl").held(), Lock(database.engine, "other").held():
        assert not rival.acquire()
    with rival.held():
        assert not Lock(database.engine, "crawl").acquire()
