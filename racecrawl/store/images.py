"""Picture bytes, stored once each, and what each picture URL gave."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, func, select

from racecrawl.items import Image
from racecrawl.store.sql import key_of, upsert
from racecrawl.store.tables import image_urls, images

# A statement must fit MariaDB's default packet of 16 MiB, and escaping can double its size.
_PIECE = 4 * 1024 * 1024


@dataclass
class KnownUrl:
    sha256: str | None  # None for an icon


def find_urls(connection: Connection, urls: list[str]) -> list[KnownUrl | None]:
    keys = [key_of(url) for url in urls]
    rows = connection.execute(select(image_urls).where(image_urls.c.url_key.in_(keys)))
    known = {row.url_key: KnownUrl(row.sha256) for row in rows}
    return [known.get(key) for key in keys]


def save_images(connection: Connection, fetched: list[tuple[str, Image | None]]) -> None:
    """Record what each URL gave: a picture, or None for an icon."""
    by_hash = {image.sha256: image for _, image in fetched if image}
    stored = set(connection.scalars(select(images.c.sha256).where(images.c.sha256.in_(by_hash))))
    for sha256 in sorted(by_hash.keys() - stored):
        data = by_hash[sha256].data
        connection.execute(images.insert(), {**asdict(by_hash[sha256]), "data": data[:_PIECE]})
        for start in range(_PIECE, len(data), _PIECE):
            _append(connection, sha256, data[: start + _PIECE], start)
    rows = [{"url_key": key_of(url), "sha256": image.sha256 if image else None} for url, image in fetched]
    upsert(connection, image_urls, rows, ["url_key"], ["sha256"])


def _append(connection: Connection, sha256: str, data: bytes, start: int) -> None:
    whole = data if connection.dialect.name == "sqlite" else func.concat(images.c.data, data[start:])
    connection.execute(images.update().where(images.c.sha256 == sha256).values(data=whole))


def load_image(connection: Connection, sha256: str) -> Image | None:
    row = connection.execute(select(images).where(images.c.sha256 == sha256)).first()
    return Image(**row._mapping) if row else None
