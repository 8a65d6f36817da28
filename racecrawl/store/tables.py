"""The schema as it is now. Every change here needs a migration. Times are UTC."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Date,
    DateTime,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)
from sqlalchemy.dialects.mysql import LONGBLOB, MEDIUMTEXT

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})

Id = BigInteger().with_variant(Integer, "sqlite")
LongText = Text().with_variant(MEDIUMTEXT, "mysql")
Bytes = LargeBinary().with_variant(LONGBLOB, "mysql")
# URLs are too long to index and MySQL compares them without case, so they are keyed by a hash: see `sql.key_of`.
Key = String(32)
Word = String(64)


def _table(name: str, *parts: Any) -> Table:
    # Ids are never reused: links, feeds and logs may still name a removed row.
    numbered = any(isinstance(part, Column) and part.name == "id" for part in parts)
    options: dict[str, Any] = {"mysql_engine": "InnoDB", "mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_bin"}
    return Table(name, metadata, *parts, sqlite_autoincrement=numbered, **options)


def _id() -> Column[int]:
    return Column("id", Id, primary_key=True)


sources = _table(
    "sources",
    _id(),
    Column("spider", Word, nullable=False),
    Column("url_key", Key, nullable=False),
    Column("url", Text, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Index(None, "url_key", "spider", unique=True),
)

# The + and - lines of seed files.
directives = _table(
    "directives",
    Column("spider", Word, primary_key=True),
    Column("text_key", Key, primary_key=True),
    Column("text", Text, nullable=False),
)

notices = _table(
    "notices",
    _id(),
    Column("url_key", Key, nullable=False),
    Column("url", Text, nullable=False),
    Column("source", Text),
    Column("source_key", Key),
    Column("kind", Word, nullable=False),
    Column("title", LongText),
    Column("text", LongText),
    Column("html", LongText),
    Column("published", Date),
    Column("deadline", Date),
    Column("category", Word),
    Column("details", JSON, nullable=False),  # the notice's other fields
    Column("digest", Key, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("race_id", Id, index=True),
    Column("created_at", DateTime, nullable=False),
    Column("updated_at", DateTime, nullable=False),
    Index(None, "url_key", unique=True),
    Index(None, "source_key", "created_at"),
)

# What each notice was read from, compressed, so that a better extractor can run again offline.
pages = _table(
    "pages",
    Column("url_key", Key, primary_key=True),
    Column("content", Bytes, nullable=False),
)

images = _table(
    "images",
    Column("sha256", String(64), primary_key=True),
    Column("media_type", Word, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("data", Bytes, nullable=False),
)

# What each picture URL gave, so that it is fetched once. An icon has no sha256.
image_urls = _table(
    "image_urls",
    Column("url_key", Key, primary_key=True),
    Column("sha256", String(64)),
)

race = _table(
    "race",
    _id(),
    Column("status", Word, nullable=False),
    Column("title", LongText),
    Column("published", Date),
    Column("deadline", Date),
    Column("category", Word),
    Column("created_at", DateTime, nullable=False),
    Column("updated_at", DateTime, nullable=False),
    Index(None, "status", "deadline"),
)
