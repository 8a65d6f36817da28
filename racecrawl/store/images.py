"""Picture bytes, stored once each, and what each picture URL gave."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from racecrawl.items import Image
from racecrawl.scope.urls import identity
from racecrawl.store.aliases import find_notices
from racecrawl.store.sql import MAX_ROW_BYTES, among, key_of, select_among, upsert
from racecrawl.store.tables import aliases, image_urls, images, notices, requests

_IS_STORED = select(images.c.sha256).where(images.c.sha256 == image_urls.c.sha256).exists()
_URLS = select(image_urls, _IS_STORED.label("is_stored")).where(among(image_urls.c.url_key))
_STORED = select(images.c.sha256).where(among(images.c.sha256))


@dataclass
class KnownUrl:
    sha256: str | None  # None for an icon
    is_freed: bool = field(default=False, kw_only=True)  # see space.py


def find_urls(connection: Connection, urls: list[str]) -> list[KnownUrl | None]:
    keys = [key_of(url) for url in urls]
    rows = select_among(connection, _URLS, keys)
    known = {row.url_key: KnownUrl(row.sha256, is_freed=bool(row.sha256 and not row.is_stored)) for row in rows}
    return [known.get(key) for key in keys]


def belong_to_contests(connection: Connection, notice_urls: list[str]) -> list[bool]:
    keys = [key_of(identity(url)) for url in notice_urls]
    known = find_notices(connection, keys)
    return [key in known and known[key].race_id is not None for key in keys]


def ask_for_pictures(connection: Connection, notice_id: int) -> None:
    """If the notice lacks some, the next run reads its page whole, where a 304 would bring none."""
    row = connection.execute(select(*notices.c["url_key", "details"]).where(notices.c.id == notice_id)).one()
    if any(not each["sha256"] for each in row.details.get("images", ())):
        keys = [row.url_key, *connection.scalars(select(aliases.c.url_key).where(aliases.c.notice_id == notice_id))]
        connection.execute(requests.update().where(requests.c.url_key.in_(keys)).values(validators=None, due_at=None))


def save_images(connection: Connection, fetched: list[tuple[str, Image | None]]) -> None:
    """Record what each URL gave: a picture, or None for an icon."""
    by_hash = {image.sha256: image for _, image in fetched if image}
    stored = {row.sha256 for row in select_among(connection, _STORED, by_hash)}
    for sha256 in sorted(by_hash.keys() - stored):
        save_image(connection, by_hash[sha256])
    rows = [{"url_key": key_of(url), "sha256": image.sha256 if image else None} for url, image in fetched]
    upsert(connection, image_urls, rows, ["url_key"], ["sha256"])


def keep_images(connection: Connection, hashes: Collection[str]) -> None:
    """A picture is purged when no URL gives it, so one that an editor chose gets a URL that no source has."""
    rows = [{"url_key": key_of(kept_url(sha256)), "sha256": sha256} for sha256 in hashes]
    upsert(connection, image_urls, rows, ["url_key"], ["sha256"])


def kept_url(sha256: str) -> str:
    return f"urn:sha256:{sha256}"


def save_image(connection: Connection, image: Image) -> None:
    """MySQL takes a large picture in pieces."""
    first = len(image.data) if connection.dialect.name == "sqlite" else MAX_ROW_BYTES
    connection.execute(images.insert(), {**vars(image), "data": image.data[:first]})
    for start in range(first, len(image.data), MAX_ROW_BYTES):
        longer = func.concat(images.c.data, image.data[start : start + MAX_ROW_BYTES])
        connection.execute(images.update().where(images.c.sha256 == image.sha256).values(data=longer))


def load_image(connection: Connection, sha256: str) -> Image | None:
    row = connection.execute(select(images).where(images.c.sha256 == sha256)).first()
    return Image(**row._mapping) if row else None
