import subprocess

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from racecrawl.catalog.ingest import ingest
from racecrawl.items import InputError
from racecrawl.store import migrations, tables
from racecrawl.store.database import Database
from tests.store.rows import count, notice
from tests.support.processes import python

# Waits for a line, so that all processes open the database at the same moment.
FIRST_START = """
import sys
import alembic.command
from racecrawl.catalog.ingest import ingest
from racecrawl.items import Notice
from racecrawl.store.database import Database
print(flush=True)
input()
with Database(sys.argv[1]) as database:
    database.write(ingest, [Notice(url=f"https://example.edu/{n}", kind="contest") for n in range(20)])
"""


def differences(connection):
    return compare_metadata(MigrationContext.configure(connection), tables.metadata)


def execute(database, *statements):
    database.write(lambda connection: [connection.execute(text(each)) for each in statements])


def test_migrations_give_the_declared_tables(database):
    assert database.read(differences) == []
    assert database.read(migrations.is_current)


def test_processes_may_start_together_on_a_new_database(database_url):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    processes = [python("-c", FIRST_START, database_url, text=True, bufsize=1, **pipes) for _ in range(4)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write("\n")
    assert [(process.communicate(timeout=120)[1], process.returncode) for process in processes] == [("", 0)] * 4
    with Database(database_url) as database:
        assert count(database, tables.notices) == count(database, tables.race) == 20


def test_an_interrupted_migration_is_finished_and_keeps_rows(database, database_url):
    database.write(ingest, [notice()])
    execute(database, "DELETE FROM alembic_version", "DROP TABLE sources")
    with Database(database_url) as reopened:
        assert reopened.read(differences) == []
        assert count(reopened, tables.notices) == 1


def test_a_newer_database_is_refused(database, database_url):
    execute(database, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer racecrawl"):
        Database(database_url)
