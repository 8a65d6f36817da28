"""What became of one contest, notice, page, source or series, and what an editor can do about it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.closing import is_open
from racecrawl.catalog.contests import to_contest
from racecrawl.catalog.editing.review import version_of
from racecrawl.catalog.matching.later import later_kind
from racecrawl.catalog.series.listing import History
from racecrawl.extract.flags import WALLS
from racecrawl.extract.lexicon import Lexicon
from racecrawl.reasons import Reason
from racecrawl.scope.revisits import Visit
from racecrawl.store.browse import MAYBE
from racecrawl.store.contests import contest_rows, load_notices

# One link is fetched under these rules too, so only a person can get past them.
_FIRM = ("robots", "robots.txt", "private address", "directive", "offsite", "filter", "suffix", "type", "scheme")


@dataclass
class Answer:
    fate: str
    subject: str | None
    sentences: list[str]  # Reasons
    remedies: list[str] = field(default_factory=list)  # the likeliest first
    url: str | None = None
    contest: int | None = None
    notice: int | None = None
    source: int | None = None
    series: int | None = None
    version: str | None = None  # of the contest, so that a decision is about what was shown
    is_current: bool = False  # it is, or may be, the contest that is wanted now


def contest_fate(connection: Connection, race_id: int, now: datetime, merged: str | None = None) -> Answer:
    """`merged` is the title under which it was looked for, where that is now part of it."""
    row, seen = contest_rows(connection, [race_id])[race_id], {race_id}
    while row.merged_into and row.merged_into not in seen:
        seen.add(row.merged_into)
        merged, row = merged or row.title, contest_rows(connection, [row.merged_into])[row.merged_into]
    contest = to_contest(row)
    is_live = is_open(contest, now)
    if row.status == "published":
        fate = "published" if is_live else "cancelled" if contest.is_cancelled else "closed"
        remedies = ["view", "open"]
    elif row.status == "new":
        fate = "muted" if row.is_muted else "waiting" if is_live else "expired"
        remedies = ["review", "unmute"] if row.is_muted else ["review"]
    else:
        fate, remedies = row.status, ["restore", "open"]
    day = contest.deadline and row.closes_on
    code = f"why/{fate}/undated" if fate in ("closed", "expired") and not day else f"why/{fate}"
    sentences: list[str] = [Reason(code, day=day, series=row.series)]
    if row.is_changed:
        sentences.append(Reason("why/changed"))
    answer = Answer(fate, row.title, sentences, remedies, contest.url, row.id, series=row.series_id)
    answer.version, answer.is_current = version_of(row), is_live or contest.is_cancelled
    if merged or len(seen) > 1:
        told = Reason("why/merged", number=row.id, title=row.title or "")
        return replace(answer, fate="merged", subject=merged or row.title, sentences=[told, *sentences])
    return answer


def notice_fate(connection: Connection, row: Row[Any], now: datetime, lexicon: Lexicon) -> Answer:
    if row.race_id:
        title = contest_rows(connection, [row.race_id])[row.race_id].crawled.get("title")
        return contest_fate(connection, row.race_id, now, row.title if row.title != title else None)
    notice = load_notices(connection, [row.id])[row.id]
    answer = Answer("set aside", row.title, [], ["rescue", "read"], row.url, notice=row.id)
    if row.is_dismissed:
        answer.sentences = [Reason("why/dismissed")]
    elif later_kind(notice, lexicon):
        return replace(answer, fate="later", sentences=[Reason("why/later")], remedies=["attach", "rescue"])
    elif notice.kind == "result":
        answer.sentences = [Reason("why/result")]
    else:
        is_maybe = notice.kind == "contest" or (notice.contest_probability or 0) >= MAYBE
        answer.sentences = [Reason("why/maybe" if is_maybe else "why/other")]
    if notice.flags:
        answer.sentences.append(Reason("why/unread"))
        answer.remedies.append("paste" if set(notice.flags) & {*WALLS, "poster", "scan"} else "fetch")
    return answer


def skip_fate(url: str, rule: str, detail: str) -> Answer:
    if rule in ("unreachable", "tls", "browser"):
        return Answer("failed", None, [Reason("why/failed", why=detail)], ["fetch", "paste"], url)
    return Answer("skipped", None, [Reason("why/skipped", why=detail)], ["paste" if rule in _FIRM else "fetch"], url)


def visit_fate(visit: Visit) -> Answer:
    """Of a page that gave no notice."""
    url, why = visit.url, visit.reason or ""
    if visit.state == "skipped":
        return skip_fate(url, getattr(why, "code", "").partition("/")[0], why)
    if visit.state == "old":
        return Answer("skipped", None, [Reason("why/old")], ["fetch"], url)
    if visit.state == "pending":
        return Answer("not fetched", None, [Reason("why/pending")], ["fetch"], url)
    if visit.state in ("failed", "gone"):
        return Answer("failed", None, [Reason("why/failed", why=why)], ["fetch", "paste"], url)
    if visit.found in ("list", "later list"):
        return Answer("list", None, [Reason("why/list")], [], url)
    return Answer("no notice", None, [Reason("why/no notice")], ["fetch", "paste"], url)


def source_fate(row: Row[Any]) -> Answer:
    if row.is_paused:
        fate, sentence, remedies = "source paused", Reason("why/source paused"), ["resume"]
    elif row.state is None:
        fate, sentence, remedies = "source new", Reason("why/source new"), ["crawl"]
    elif row.state != "ok":
        fate, sentence, remedies = "source broken", Reason("why/source broken", why=row.reason or row.state), ["crawl"]
    else:
        fate, sentence, remedies = "source ok", Reason("why/source ok"), ["crawl"]
    return Answer(fate, row.name or row.url, [sentence], [*remedies, "source"], row.url, source=row.id)


def series_fate(history: History, now: datetime) -> Answer:
    """Of one that has no open contest."""
    expected, today = history.expected, now.date()
    sentences: list[str] = [Reason("why/series" if history.editions else "why/series/unseen")]
    if expected and not expected.has_lapsed(today):
        code = "why/series/overdue" if expected.is_overdue(today) else "why/series/expected"
        sentences.append(Reason(code, year=expected.day.year, month=expected.day.month))
    if history.series.is_muted:
        sentences.append(Reason("why/series/muted"))
    remedies = ["series", "add source", "paste", *["unmute"] * history.series.is_muted]
    return Answer("not announced", history.series.name, sentences, remedies, series=history.series.id)
