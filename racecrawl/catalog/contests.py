"""A contest is what its notices say, with the editor's changes laid over that."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.certainty import substance
from racecrawl.catalog.closing import closing_columns
from racecrawl.catalog.compose import compose
from racecrawl.catalog.overlay import follow_edits
from racecrawl.catalog.searchable import words_of
from racecrawl.catalog.series.assign import assign_series, series_fields
from racecrawl.extract.scans import own_text
from racecrawl.items import Contest, Link, Notice, from_record
from racecrawl.store.contests import contest_rows, load_notices, members_of, save_words, update_contests
from racecrawl.store.sql import utc_now

# A further notice that alters none of these is only one more link.
_NEWS = ("title", "deadline", "deadline_time", "lead_id", "scanned")
# No picture's words fill these.
_NOT_READ = ("url", "source", "images", "attachments", "revision", "revisions", "lead_id", "links", "results")


def to_contest(row: Row[Any], crawled: dict[str, Any] | None = None) -> Contest:
    """As the public has it, unless `crawled` is given. Without its text, unless the editor wrote one."""
    crawled = _as_seen(row.crawled, row.reviewed) if crawled is None else crawled
    own = ("id", "status", "is_changed", "merged_into", "closes_on", "created_at", "updated_at", "published_at")
    columns = {name: getattr(row, name) for name in own} | series_fields(row)
    contest = from_record(Contest, {**crawled, **row.edits, **columns})
    contest.kind = "contest"
    follow_edits(contest, crawled, row.edits)
    if contest.url and all(link.url != contest.url for link in contest.links):
        contest.links.insert(0, Link(contest.title, contest.url))
    contest.urls = [link.url for link in contest.links]
    return contest


def _awaits_editor(crawled: dict[str, Any], reviewed: dict[str, Any] | None) -> bool:
    """Whether pictures have been read since an editor last saw a published contest."""
    seen = (reviewed or crawled).get("scanned", {})
    return any(seen.get(key) != reading for key, reading in crawled.get("scanned", {}).items())


def _as_seen(crawled: dict[str, Any], reviewed: dict[str, Any] | None) -> dict[str, Any]:
    if not (reviewed and _awaits_editor(crawled, reviewed)):
        return crawled
    return reviewed | {name: crawled[name] for name in _NOT_READ if name in crawled}


def load_contests(connection: Connection, ids: Sequence[int], *, with_text: bool = False) -> list[Contest]:
    """In the order of `ids`, whatever their status. Unknown ids are left out."""
    rows = contest_rows(connection, ids)
    contests = [to_contest(rows[each]) for each in ids if each in rows]
    if with_text:
        leads = load_notices(connection, [each.lead_id for each in contests if each.lead_id])
        for contest in contests:
            row = rows[contest.id]
            _add_text(contest, leads.get(contest.lead_id or 0), _awaits_editor(row.crawled, row.reviewed))
    return contests


def iter_contests(connection: Connection, ids: Iterable[int]) -> Iterator[Contest]:
    """With their text, and a few at a time, so that memory stays flat."""
    remaining = iter(ids)
    while batch := list(islice(remaining, 200)):
        yield from load_contests(connection, batch, with_text=True)


def _add_text(contest: Contest, lead: Notice | None, is_held: bool) -> None:
    if lead and "text" not in contest.edited:
        contest.text, contest.html = lead.text, lead.html
        if is_held and "picture" in lead.doubts:
            contest.text = own_text(lead.text)


def refresh(connection: Connection, ids: Collection[int], *, by_crawl: Collection[int] = ()) -> None:
    """Bring what is derived up to date. Those in `by_crawl` go back to the queue if they are published and changed."""
    rows, members = contest_rows(connection, ids), members_of(connection, ids)
    values, words, shown = {}, {}, []
    for race_id, row in rows.items():
        crawled = compose(members[race_id], row.anchor_id)
        reviewed = row.reviewed
        if not reviewed and row.status == "published" and race_id in by_crawl and has_news(row.crawled, crawled):
            reviewed = row.crawled
        contest = to_contest(row, _as_seen(crawled, reviewed))
        _add_text(contest, members[race_id].get(contest.lead_id or 0), _awaits_editor(crawled, reviewed))
        values[race_id] = {
            "crawled": crawled,
            "reviewed": reviewed,
            "is_changed": bool(reviewed) and row.status == "published",
            "is_sure": contest.is_sure,
            **closing_columns(contest),
            "updated_at": utc_now() if substance(crawled) != substance(row.crawled) else row.updated_at,
            **{name: getattr(contest, name) for name in ("title", "published", "deadline", "category", "level")},
        }
        words[race_id] = words_of(contest)
        shown.append(contest)
    update_contests(connection, values)
    assign_series(connection, shown, rows)
    save_words(connection, words)


def has_news(old: dict[str, Any], new: dict[str, Any]) -> bool:
    revisions = new.get("revisions", {})
    is_revised = any(revisions.get(key, revision) != revision for key, revision in old.get("revisions", {}).items())
    return bool(old) and (is_revised or _news_of(old) != _news_of(new))


def _news_of(crawled: dict[str, Any]) -> list[Any]:
    """A notice's new address is none, nor is a zone that an older reading left out."""
    return [*map(crawled.get, _NEWS), [each | {"url": None, "zone": None} for each in crawled.get("deadlines", ())]]
