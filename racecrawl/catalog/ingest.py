"""Stores crawled notices, and gives each call for entries its contest."""

from sqlalchemy import Connection

from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Notice
from racecrawl.store.contests import add_contests, update_contests
from racecrawl.store.notices import Saved, save_notices
from racecrawl.store.sql import Values

_LISTED = ("title", "published", "deadline", "category")


def ingest(
    connection: Connection, batch: list[Notice], *, publish: bool = False, lexicon: Lexicon | None = None
) -> list[Saved]:
    results = save_notices(connection, batch, lexicon)
    list_contests(connection, results, publish=publish)
    return results


def list_contests(connection: Connection, results: list[Saved], *, publish: bool = False) -> None:
    status = "published" if publish else "new"
    fresh = {
        saved.id: {**_listed(saved.notice), "status": status}
        for saved in results
        if saved.race_id is None and saved.notice.kind == "contest"
    }
    update_contests(
        connection,
        {
            saved.race_id: {**_listed(saved.notice), "updated_at": saved.notice.updated_at}
            for saved in results
            if saved.race_id and saved.is_written
        },
    )
    added = add_contests(connection, fresh)
    for saved in results:
        saved.race_id = added.get(saved.id, saved.race_id)


def _listed(notice: Notice) -> Values:
    return {name: getattr(notice, name) for name in _LISTED}
