"""A contest is what its notices say, with the editor's changes laid over that.

Once it is published, the public keeps the version that an editor saw: `publishing.gate` says what may change it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.closing import closing_columns
from racecrawl.catalog.overlay import follow_edits
from racecrawl.catalog.publishing.certainty import substance
from racecrawl.catalog.publishing.gate import Gate, State, has_news, version_from
from racecrawl.catalog.publishing.versions import Version
from racecrawl.catalog.searchable import words_of
from racecrawl.catalog.series.assign import assign_series, series_fields
from racecrawl.items import Contest, Link, from_record
from racecrawl.store.contests import contest_rows, load_notices, members_of, save_words, update_contests
from racecrawl.store.sql import batches, utc_now
from racecrawl.store.texts import Text, load_texts, save_texts

__all__ = [
    "has_news",
    "iter_contests",
    "iter_latest",
    "load_contests",
    "refresh",
    "texts_of",
    "to_contest",
    "waiting_for_edits",
]


def to_contest(row: Row[Any], crawled: dict[str, Any] | None = None) -> Contest:
    """As the public has it, unless `crawled` is given. Without its text, unless the editor wrote one."""
    crawled = row.held or row.crawled if crawled is None else crawled
    edits = crawled.get("edits", row.edits)
    own = ("id", "status", "is_changed", "merged_into", "closes_on", "created_at", "updated_at", "published_at")
    columns = {name: getattr(row, name) for name in own} | series_fields(row)
    contest = from_record(Contest, {**crawled, **edits, **columns})
    contest.kind = "contest"
    follow_edits(contest, crawled, edits)
    if contest.url and all(link.url != contest.url for link in contest.links):
        contest.links.insert(0, Link(contest.title, contest.url))
    contest.urls = [link.url for link in contest.links]
    return contest


def load_contests(connection: Connection, ids: Sequence[int], *, with_text: bool = False) -> list[Contest]:
    """In the order of `ids`, whatever their status, and as the public has them. Unknown ids are left out."""
    rows = contest_rows(connection, ids)
    contests = [to_contest(rows[each]) for each in ids if each in rows]
    if with_text:
        texts = texts_of(connection, {key: row.held or row.crawled for key, row in rows.items()})
        for contest in contests:
            _add_text(contest, texts[contest.id])
    return contests


def iter_contests(connection: Connection, ids: Iterable[int]) -> Iterator[Contest]:
    """With their text, and a few at a time, so that memory stays flat."""
    for batch in batches(ids, 200):
        yield from load_contests(connection, batch, with_text=True)


def iter_latest(connection: Connection, ids: Iterable[int]) -> Iterator[Contest]:
    """As `iter_contests`, but as the desk shows them: with the changes that the public has not been given yet."""
    for batch in batches(ids, 200):
        rows = contest_rows(connection, batch)
        contests = [to_contest(rows[each], rows[each].crawled) for each in batch if each in rows]
        leads = load_notices(connection, [each.lead_id for each in contests if each.lead_id])
        for contest in contests:
            if lead := leads.get(contest.lead_id or 0):
                _add_text(contest, Text(lead.text, lead.html))
            yield contest


def texts_of(connection: Connection, versions: Mapping[int, Version]) -> dict[int, Text]:
    """One that has never been public has the text of its lead notice."""
    kept = load_texts(connection, (each.get("text_key") for each in versions.values()))
    texts = {key: kept.get(each.get("text_key", ""), Text()) for key, each in versions.items()}
    drafts = {key: each["lead_id"] for key, each in versions.items() if "lead_id" in each and "notices" not in each}
    leads = load_notices(connection, drafts.values()) if drafts else {}
    return texts | {key: Text(leads[lead].text, leads[lead].html) for key, lead in drafts.items() if lead in leads}


def _add_text(contest: Contest, text: Text) -> None:
    if "text" not in contest.edited:
        contest.text, contest.html = text


def waiting_for_edits(row: Row[Any]) -> dict[str, Version]:
    """The columns that keep a published contest as it is, its edits too, until an editor decides."""
    public = {"edits": row.edits, **(row.held or row.crawled)}
    return {"held": public, "reviewed": row.reviewed or public}


def refresh(
    connection: Connection,
    ids: Collection[int],
    *,
    by_crawl: Collection[int] = (),
    publish: bool = False,
    by_editor: bool = False,
    accepted: Collection[int] = (),
) -> list[Contest]:
    """Bring what is derived up to date. A published contest keeps its public version, and returns to the queue.

    With `publish` it follows its notices, and only one in `by_crawl` returns. An editor has seen those in `accepted`
    as they now are. `by_editor` says that no source has changed, so that no exception to the rule applies.
    Returns them as they are shown, but with the name and series that they had.
    """
    rows, members = contest_rows(connection, ids), members_of(connection, ids)
    gate = Gate(connection, publish=publish, by_editor=by_editor)
    values, words, texts, shown = {}, {}, {}, []
    for race_id, row in rows.items():
        notices, is_public = members[race_id], row.status == "published"
        state = State(version_from(notices, row.anchor_id, is_public))
        if is_public and race_id not in accepted:
            state = gate.admit(row, state.crawled, notices, is_heard=race_id in by_crawl)
        crawled, public = state.crawled, state.held or state.crawled
        if is_public and "lead_id" in crawled:
            texts[crawled["text_key"]] = crawled["lead_id"], notices[crawled["lead_id"]]
        contest = to_contest(row, public)
        _add_text(contest, gate.text_of(public, notices))
        values[race_id] = {
            **vars(state),
            "is_changed": bool(state.reviewed),
            "is_sure": contest.is_sure,
            **closing_columns(contest),
            "updated_at": utc_now() if substance(public) != substance(row.held or row.crawled) else row.updated_at,
            **{name: getattr(contest, name) for name in ("title", "published", "deadline", "category", "level")},
        }
        words[race_id] = words_of(contest)
        shown.append(contest)
    save_texts(connection, texts | gate.texts)
    update_contests(connection, values)
    assign_series(connection, shown, rows)
    save_words(connection, words)
    return shown
