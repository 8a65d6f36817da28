"""The rows and columns that each of the desk's lists exports."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from flask import Response, get_template_attribute
from flask_babel import gettext as _
from markupsafe import Markup
from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import iter_latest
from racecrawl.catalog.series.listing import History
from racecrawl.exchange.export import contest_record
from racecrawl.exchange.export_sheet import ExportSheet
from racecrawl.operations.runs import run_record
from racecrawl.operations.status import WEEKS, records_with_weeks
from racecrawl.store.actions import all_actions
from racecrawl.store.browse import Filters, find_contests, maybe_notices, set_aside_notices
from racecrawl.store.contests import load_notices, source_names
from racecrawl.store.matches import asked_notices
from racecrawl.store.runs import recent_runs
from racecrawl.store.sources import sources_by_health
from racecrawl.web.context import site
from racecrawl.web.desk import comparing
from racecrawl.web.desk.excel import Column, download, every_page, table
from racecrawl.web.desk.labels import WORDS
from racecrawl.web.languages import language
from racecrawl.web.wording import in_site_zone, reason


def contests(name: str, filters: Filters) -> Response:
    """The sheet that `export` writes and `import` reads, but in the list's order and with the changes that wait."""
    with site().database.reading() as connection:
        records = map(contest_record, iter_latest(connection, find_contests(connection, filters)))
        return download(name, ExportSheet(records, site().lexicon, language(), of_notices=False).write_xlsx)


def maybe(filters: Filters) -> Response:
    rows = every_page(lambda connection, *page: maybe_notices(connection, filters, *page))
    return _notices(_("Maybe"), [row.id for row in rows])


def set_aside(filters: Filters, kind: str | None) -> Response:
    rows = every_page(lambda connection, *page: set_aside_notices(connection, filters, kind, *page))
    return _notices(_("Set aside"), [row.id for row in rows])


def later() -> Response:
    return _notices(_("Later notices"), list(every_page(asked_notices)))


def _notices(name: str, ids: Sequence[int]) -> Response:
    def read(connection: Connection, offset: int, limit: int) -> list[Any]:
        found = load_notices(connection, part := ids[offset : offset + limit])
        return [found[each] for each in part if each in found]

    source = cache(lambda url: site().database.read(source_names, [url]).get(url) or url)
    columns = [
        Column(_("Title"), 60, lambda each: each.title),
        Column(_("Kind"), 16, lambda each: _word("kinds", each.kind)),
        Column(_("Likely to be a contest (per cent)"), 14, lambda each: _percent(each.contest_probability)),
        Column(_("Date of the notice"), 12, lambda each: each.published),
        Column(_("Deadline"), 12, lambda each: each.deadline),
        Column(_("Source"), 30, lambda each: source(each.source)),
        Column(_("Link to the notice"), 40, lambda each: each.url),
        Column(_("Flags"), 16, lambda each: "; ".join(_word("flags", flag) for flag in each.flags)),
        Column(_("Text"), 60, lambda each: each.text),
    ]
    return table(name, columns, every_page(read))


def sources(group: str | None, words: str) -> Response:
    def read(connection: Connection, offset: int, limit: int) -> list[dict[str, Any]]:
        return records_with_weeks(connection, sources_by_health(connection, group, words, offset, limit))

    columns = [
        Column(_("Name"), 30, lambda each: each["name"]),
        Column(_("URL"), 50, lambda each: each["source"]),
        Column(_("Health"), 14, lambda each: _badge("state_badge", each["state"])),
        Column(_("What is wrong"), 40, lambda each: reason(each["reason"] if each["broken"] else each["quiet"])),
        Column(_("Paused"), 10, lambda each: _yes(each["paused"])),
        Column(_("Trusted"), 10, lambda each: _yes(each["trusted"])),
        Column(_("Notices stored"), 12, lambda each: each["notices"]),
        Column(_("New in %(weeks)s weeks", weeks=WEEKS), 16, lambda each: sum(each["weeks"])),
        Column(_("Last new notice"), 17, lambda each: _time(each["last_new_notice"])),
        Column(_("Last crawled"), 17, lambda each: _time(each["last_checked"])),
    ]
    return table(_("Sources"), columns, every_page(read))


def runs() -> Response:
    """All of them, where the page has room for the latest."""

    def read(connection: Connection, offset: int, limit: int) -> list[dict[str, Any]]:
        return [run_record(connection, row) for row in recent_runs(connection, limit, offset)]

    def count(heading: str, name: str) -> Column:
        return Column(heading, 14, lambda run: (run["progress"] or {}).get(name))

    columns = [
        Column(_("Crawl"), 8, lambda run: run["run"]),
        Column(_("Began at"), 17, lambda run: _time(run["started_at"])),
        Column(_("Ended at"), 17, lambda run: _time(run["ended_at"])),
        Column(_("Outcome"), 26, lambda run: _badge("run_badge", run["state"], run.get("broken_count"))),
        Column(_("Sources"), 10, lambda run: run.get("seed_count")),
        Column(_("Broken sources"), 14, lambda run: run.get("broken_count")),
        count(_("Pages fetched"), "fetched"),
        count(_("New notices"), "new"),
        count(_("Changed notices"), "changed"),
        count(_("New contests"), "contests"),
        Column(_("What is wrong"), 60, lambda run: "\n".join(map(reason, run.get("failures", ())))),
    ]
    return table(_("Crawls"), columns, every_page(read))


def series(rows: Iterable[History]) -> Response:
    columns = [
        Column(_("Name"), 44, lambda each: each.series.name),
        Column(_("Grade"), 10, lambda each: each.series.grade),
        Column(_("Short names"), 30, lambda each: "\n".join(each.series.aliases)),
        Column(_("Official site"), 30, lambda each: each.series.site),
        Column(_("Remarks"), 30, lambda each: each.series.note),
        Column(_("On the national list"), 14, lambda each: _yes(each.series.is_national)),
        Column(_("Muted"), 10, lambda each: _yes(each.series.is_muted)),
        Column(_("Editions"), 10, lambda each: len(each.editions)),
        Column(_("Latest edition"), 14, lambda each: each.editions[-1].day if each.editions else None),
        Column(_("Next time (an estimate)"), 22, lambda each: each.expected.day if each.expected else None),
    ]
    return table(_("Contest series"), columns, rows)


def activity(race_id: int | None) -> Response:
    """A step that changed several contests has a row for each."""
    columns = [
        Column(_("Done at"), 17, lambda row: _time(row.done_at)),
        Column(_("Done by"), 14, lambda row: _("(command line)") if row.user == "(command line)" else row.user),
        Column(_("What was done"), 24, _verb),
        Column(_("Contest number"), 10, lambda row: row.race_id),
        Column(_("Done to"), 50, lambda row: row.subject),
        Column(_("What changed"), 60, lambda row: "\n".join(_changes(row.detail or {}))),
        Column(_("Undone"), 10, lambda row: _yes(row.is_undone)),
    ]
    return table(_("Activity"), columns, every_page(lambda connection, *page: all_actions(connection, race_id, *page)))


def _verb(row: Row[Any]) -> str:
    verb = _word("verbs", row.verb)
    return f"{verb}: {_word('verbs', row.detail['verb'])}" if row.verb == "undo" and row.detail else verb


def _changes(detail: dict[str, Any]) -> Iterator[str]:
    values = detail.get("values", {})
    for name, pair in values.items():
        before, after = ("; ".join(side) or "—" for side in comparing.sides(name, *pair))
        yield f"{comparing.label(name)}: {before} → {after}"
    yield from (comparing.label(name) for name in detail.get("fields", ()) if name not in values)
    yield from (_("%(field)s follows the source", field=comparing.label(name)) for name in detail.get("reset", ()))


def _word(group: str, key: str) -> str:
    return str(_(WORDS[group].get(key, key)))


def _badge(macro: str, *arguments: object) -> str:
    """The page's own words for a state."""
    return Markup(get_template_attribute("desk/source_parts.html", macro)(*arguments)).striptags()


def _yes(value: object) -> str | None:
    return str(_("Yes")) if value else None


def _percent(probability: float | None) -> int | None:
    return None if probability is None else round(100 * probability)


def _time(moment: datetime | str | None) -> datetime | None:
    """In the zone in which the page gives it."""
    return in_site_zone(moment).replace(tzinfo=None, second=0, microsecond=0) if moment else None
