"""Stores crawled notices, and gives each call for entries its contest."""

from sqlalchemy import Connection

from racecrawl.catalog.contests import refresh
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Notice
from racecrawl.store.contests import add_contest, assign_notices, lock_catalog
from racecrawl.store.notices import Saved, save_notices


def ingest(
    connection: Connection, batch: list[Notice], *, publish: bool = False, lexicon: Lexicon | None = None
) -> list[Saved]:
    lock_catalog(connection)
    results = save_notices(connection, batch, lexicon)
    list_contests(connection, results, publish=publish)
    return results


def list_contests(
    connection: Connection, results: list[Saved], *, publish: bool = False, by_crawl: bool = True
) -> None:
    added: dict[int, int] = {}
    for saved in results:
        if saved.race_id is None and saved.notice.kind == "contest":
            if saved.id not in added:
                added[saved.id] = add_contest(connection, "published" if publish else "new", anchor_id=saved.id)
                saved.is_new_contest = True
            saved.race_id = added[saved.id]
    assign_notices(connection, added)
    touched = {saved.race_id for saved in results if saved.race_id and (saved.is_written or saved.is_new_contest)}
    refresh(connection, touched, by_crawl=touched if by_crawl else ())
