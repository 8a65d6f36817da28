"""The schema as it is now. Every change here needs a migration. Times are UTC."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Double,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
)

from racecrawl.store.column_types import Bytes, Id, Key, LongText, ReasonJSON, ReasonText, Word

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})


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
    Column("name", Text),
    Column("rules", JSON),
    Column("is_paused", Boolean, nullable=False, default=False),
    Column("state", Word),  # none until its first crawl
    Column("reason", ReasonText),
    Column("imported", JSON),  # the cells that sheets last gave it, by the key of the address that they gave
    Column("health", ReasonJSON),  # what earlier crawls saw, to tell when that changes
    Column("checked_at", DateTime),
    Column("succeeded_at", DateTime),
    Column("created_at", DateTime, nullable=False),
    Column("is_trusted", Boolean, nullable=False, server_default="0"),  # its contests and changes are published unread
    Index(None, "url_key", "spider", unique=True),
)

runs = _table(
    "runs",
    _id(),
    Column("spider", Word, nullable=False),
    Column("command_key", Key, nullable=False, index=True),
    Column("round_id", Id),  # the first of the interrupted runs that this one carries on, or itself
    Column("shard", Word),
    Column("job", Word),  # Scrapyd's
    Column("process", Text, nullable=False),
    Column("is_paused", Boolean, nullable=False),
    Column("started_at", DateTime, nullable=False),
    Column("heartbeat_at", DateTime, nullable=False),
    Column("ended_at", DateTime),
    Column("outcome", Word),  # ok, failed or interrupted; none while it runs, and after a kill
    Column("progress", JSON),
    Column("summary", ReasonJSON),
    Column("orders", JSON),  # given while it runs: `stop`, and the `withdrawn` sources
)

# The run that last worked on each host. The claim holds only while that run lives.
hosts = _table(
    "hosts",
    Column("host", String(255), primary_key=True),
    Column("run_id", Id, nullable=False),
)

# See scope.revisits.Visit.
requests = _table(
    "requests",
    Column("url_key", Key, primary_key=True),
    Column("spider", Word, primary_key=True),
    Column("url", Text, nullable=False),
    Column("source", Text),
    Column("source_key", Key),
    Column("via", Text),
    Column("request", LongText, nullable=False),
    Column("rules_key", Key, nullable=False),
    Column("is_seed", Boolean, nullable=False),
    Column("first_round", Id, nullable=False),
    Column("round_id", Id, nullable=False),
    Column("state", Word, nullable=False, index=True),
    Column("status", Integer),
    Column("reason", ReasonText),
    Column("found", Word),
    Column("failures", Integer, nullable=False),
    Column("validators", JSON),
    Column("visited_at", DateTime),
    Column("changed_at", DateTime),
    Column("open_until", Date),
    Column("due_at", DateTime),
    Column("since", Date),
    Index(None, "source_key", "due_at"),
)

# The last time that a rule kept each URL from being fetched.
skips = _table(
    "skips",
    Column("url_key", Key, primary_key=True),
    Column("url", Text, nullable=False),
    Column("reason", Word, nullable=False),
    Column("detail", ReasonText, nullable=False),
    Column("via", Text),
    Column("run_id", Id, nullable=False),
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
    Column("contest_probability", Double),  # as in `details`, to sort by
    Column("is_dismissed", Boolean, nullable=False, server_default="0"),  # an editor has said that it is no contest
    Index(None, "url_key", unique=True),
    Index("ix_notices_newest", "race_id", "published"),
    Index("ix_notices_maybe", "race_id", "is_dismissed", "contest_probability"),
    Index(None, "source_key", "created_at"),
    Index(None, "digest", "published", "race_id"),
)

# Further addresses of a notice: those that redirect to it, or from which it has moved.
aliases = _table(
    "aliases",
    Column("url_key", Key, primary_key=True),
    Column("notice_id", Id, nullable=False, index=True),
)

# The versions that a real change replaced. The current one is the notice itself.
revisions = _table(
    "revisions",
    Column("notice_id", Id, primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("record", JSON, nullable=False),
    Column("replaced_at", DateTime, nullable=False),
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

# What OCR found in each picture, so that it is read once.
scans = _table(
    "scans",
    Column("sha256", String(64), primary_key=True),
    Column("content", JSON, nullable=False),
)

race = _table(
    "race",
    _id(),
    Column("status", Word, nullable=False),
    Column("merged_into", Id),
    Column("anchor_id", Id),  # the notice that it began with
    Column("import_key", Key),  # of its row in a sheet
    Column("is_curated", Boolean, nullable=False, default=False),  # a person has worked on it
    # These are derived from `edits` laid over `crawled`, for lists to filter and sort by.
    Column("is_changed", Boolean, nullable=False, default=False),
    Column("is_sure", Boolean, nullable=False, server_default="0"),
    Column("published", Date),
    Column("deadline", Date),
    Column("closes_on", Date, nullable=False),
    # The minutes of its first and last deadlines, where they give a time or a zone. In the site's zone, or in UTC.
    Column("due_at", DateTime),
    Column("due_in_utc", Boolean, nullable=False, server_default="0"),
    Column("closes_at", DateTime),
    Column("closes_in_utc", Boolean, nullable=False, server_default="0"),
    Column("is_cancelled", Boolean, nullable=False, server_default="0"),
    Column("category", Word),
    Column("level", Word),
    Column("created_at", DateTime, nullable=False),
    Column("updated_at", DateTime, nullable=False),
    Column("published_at", DateTime),
    Column("title", LongText),
    Column("crawled", JSON, nullable=False),
    Column("edits", JSON, nullable=False),
    Column("reviewed", JSON(none_as_null=True)),  # `crawled` as the editor last saw it, while a change waits
    Index(
        "ix_race_closing",
        *("status", "closes_on", "deadline", "category", "level", "is_changed", "published_at"),
        *("due_at", "closes_at", "due_in_utc", "closes_in_utc", "is_cancelled"),
    ),
    # From its title as it is shown, and from its series.
    Column("name", Text),
    Column("series_id", Id),
    Column("series", Text),
    Column("grade", Word),
    Column("is_muted", Boolean, nullable=False, server_default="0"),
    Column("name_key", Key),  # that its editions share; none if a listed series or the editor has claimed it
    Column("edition_number", Integer),
    Column("edition_year", Integer),
    Column("held", JSON(none_as_null=True)),  # what the public sees in place of `crawled`: see catalog/publishing/
    # It holds all that a list of series reads, since the rows are large.
    Index(
        "ix_race_series", "series_id", "status", "published", "deadline", "closes_on", "edition_number", "edition_year"
    ),
    Index("ix_race_grade", "grade", "status"),
    Index("ix_race_editions", "name_key", "status", "edition_number", "edition_year", "published"),
    Index(None, "import_key", unique=True),
)

# The office's series, its changes to those that ship, and those that recurring contests have formed.
series = _table(
    "series",
    _id(),
    Column("name_key", Key),  # of the contests that formed it
    Column("state", Word, nullable=False),  # active, deleted, joined, or dormant while its name no longer recurs
    Column("is_curated", Boolean, nullable=False),  # a person has worked on it
    Column("fields", JSON, nullable=False),  # of one that ships, only those that were changed
    Index(None, "name_key", unique=True),
)

# Each text that a published contest has had, compressed. See texts.py.
texts = _table(
    "texts",
    Column("text_key", Key, primary_key=True),
    Column("notice_id", Id, nullable=False),
    Column("content", Bytes, nullable=False),
)

# What search reads: each contest's names and text, folded, in UTF-8. See words.py.
race_words = _table(
    "race_words",
    Column("race_id", Id, primary_key=True, autoincrement=False),
    Column("checksum", BigInteger, nullable=False, index=True),  # of the words
    Column("words", Bytes, nullable=False),
)

# What matching knows of each call, result and later notice.
# An owner is a notice's id, or minus the id of a typed contest.
match_profiles = _table(
    "match_profiles",
    Column("owner", Id, primary_key=True, autoincrement=False),
    Column("profile", JSON, nullable=False),
    Column("site_key", Key),
    Column("day", Integer),
    Column("is_later", Boolean, nullable=False, server_default="0"),
    # A later notice that may concern a contest: the desk asks about it while it has none.
    Column("is_asked", Boolean, nullable=False, server_default="0", index=True),
    Index("ix_match_profiles_site", "site_key", "is_later", "day"),
)

# Only owners that share a key are compared. A key takes a few owners and no more.
match_keys = _table(
    "match_keys",
    Column("match_key", BigInteger, primary_key=True, autoincrement=False),
    Column("owner", Id, primary_key=True, autoincrement=False, index=True),
)

# Contests that may be one. Each pair stands both ways round.
race_pairs = _table(
    "race_pairs",
    Column("race_id", Id, primary_key=True, autoincrement=False),
    Column("other_id", Id, primary_key=True, autoincrement=False, index=True),
    Column("reason", Word),  # none once an editor has dismissed it
)

# Rows that exist to be locked.
mutexes = _table("mutexes", Column("name", Word, primary_key=True))

actions = _table(
    "actions",
    _id(),
    Column("batch", Key, nullable=False, index=True),
    Column("user", Word, nullable=False),
    Column("verb", Word, nullable=False),
    Column("race_id", Id, index=True),
    Column("subject", Text),
    Column("detail", JSON),
    Column("before", JSON),
    Column("is_undone", Boolean, nullable=False),
    Column("done_at", DateTime, nullable=False),
)

users = _table(
    "users",
    _id(),
    Column("name", Word, nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("session_key", Key, nullable=False),  # a new one ends the user's sessions
    Column("created_at", DateTime, nullable=False),
    Index(None, "name", unique=True),
)

# The few values that the site and the digest keep, such as the key that signs cookies.
keepsakes = _table(
    "keepsakes",
    Column("name", Word, primary_key=True),
    Column("value", JSON, nullable=False),
)
