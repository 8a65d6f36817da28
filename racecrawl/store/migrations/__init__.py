"""Alembic migrations, applied on start.

MySQL cannot roll a schema change back, so each step must be safe to run again after a kill.
"""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, inspect, text

from racecrawl.items import InputError


def revisions() -> list[str]:
    """The number that begins each file's name is its revision."""
    scripts = (files(__name__) / "versions").iterdir()
    return sorted(script.name.partition("_")[0] for script in scripts if script.name.endswith(".py"))


def is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    stored = connection.scalar(text("SELECT version_num FROM alembic_version"))
    known = revisions()
    if stored and stored not in known:
        raise InputError(
            f"The database has format {stored}, from a newer racecrawl or another program. Upgrade racecrawl."
        )
    return bool(stored == known[-1])


def upgrade(connection: Connection) -> None:
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    with TemporaryDirectory() as folder:
        _copy(files(__name__), Path(folder))  # Alembic cannot read scripts inside a zipped egg
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(config, "head")


def _copy(source: Traversable, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for child in source.iterdir():
        if child.name.endswith(".py"):
            (target / child.name).write_bytes(child.read_bytes())
        elif child.name == "versions":
            _copy(child, target / child.name)
