"""What crawls have recorded of a URL, and which rule decided."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.operations.fates import Answer
from racecrawl.reasons import Reason
from racecrawl.scope.filters import DOCUMENT_SUFFIXES, drop_reason
from racecrawl.scope.prefixes import Directive, Scope
from racecrawl.scope.revisits import Visit
from racecrawl.scope.seeds import parse_line
from racecrawl.scope.urls import host_of
from racecrawl.store.aliases import find_notices
from racecrawl.store.images import find_urls
from racecrawl.store.notices import load_history, notice_key
from racecrawl.store.skips import find_skip
from racecrawl.store.sources import iter_sources, saved_directives
from racecrawl.store.visits import visits_of_url

Line = tuple[str, str]  # a topic, and what is known of it


def explain_url(connection: Connection, url: str, dropped_suffixes: frozenset[str]) -> list[Line]:
    lines: list[Line] = []
    visits = visits_of_url(connection, url)
    skip = find_skip(connection, url)
    # One source may pass over a link that another follows.
    if skip and not any(each.state == "done" and each.round_id >= skip.round_id for each in visits.values()):
        lines.append(("skipped", Reason("trace/skip", rule=skip.reason, run=skip.run_id, why=skip.detail)))
        lines += [("linked from", skip.via)] if skip.via and not visits else []
    for spider, visit in visits.items():
        lines += _visit_lines(spider, visit)
    for row in find_notices(connection, [notice_key(url)]).values():
        notice = load_history(connection, url)[-1]
        lines.append(("notice", Reason("trace/notice", title=notice.title or notice.url, revision=notice.revision)))
        lines.append(("kind", f"{notice.kind}: {notice.kind_reason or 'its spider said so'}"))
        lines += [("deadline", f"{notice.deadline}: {notice.deadline_evidence or 'as given'}")] * bool(notice.deadline)
        if answer := notice.second_reading:
            lines.append(("second reader", f"{answer.reader}: {answer.outcome} {answer.deadline or ''}".strip()))
        lines += [("flags", ", ".join(notice.flags))] * bool(notice.flags)
        lines += [("contest", str(row.race_id))] * bool(row.race_id)
    if picture := find_urls(connection, [url])[0]:
        lines.append(
            ("picture", Reason("trace/picture", hash=picture.sha256) if picture.sha256 else Reason("trace/icon"))
        )
    neighbours = [] if lines else [each for each in iter_sources(connection) if host_of(each.url) == host_of(url)]
    return lines or [("never seen", _why_unseen(connection, url, neighbours, dropped_suffixes))]


def _visit_lines(spider: str, visit: Visit) -> Iterator[Line]:
    when = _when(visit.visited_at)
    ending = Reason("trace/ending", when=when, why=visit.reason)
    yield {
        "pending": ("waiting", Reason("trace/pending", spider=spider)),
        "old": ("left", Reason("trace/old")),
        "skipped": ("not fetched", ending),
        "done": ("fetched", Reason("trace/done", when=when, spider=spider, status=visit.status, found=visit.found)),
    }.get(visit.state, ("failed", ending))
    if visit.source:
        yield "source", Reason("trace/seed") if visit.is_seed and visit.source == visit.url else visit.source
    if visit.via:
        yield "linked from", visit.via
    if visit.state not in ("pending", "old"):
        yield "next visit", _next_visit(visit)


def _next_visit(visit: Visit) -> str:
    if visit.is_seed:
        return Reason("trace/next/seed")
    if visit.due_at and visit.state == "done":
        return Reason("trace/next/unchanged", when=_when(visit.due_at), since=_when(visit.changed_at))
    if visit.due_at:
        return Reason("trace/next/failed", when=_when(visit.due_at), count=visit.failures)
    if visit.state != "done":
        return Reason("trace/next/run")
    return Reason("trace/next/list") if visit.found == "list" else Reason("trace/next/open", day=visit.open_until)


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else Reason("trace/never")


def _why_unseen(
    connection: Connection, url: str, neighbours: list[Row[Any]], dropped_suffixes: frozenset[str]
) -> Reason:
    if reason := drop_reason(url, dropped_suffixes):
        return Reason("unseen/dropped", rule=reason)
    if not neighbours:
        return Reason("unseen/no source", host=host_of(url))
    scope = Scope()
    for entry in map(parse_line, saved_directives(connection, neighbours[0].spider)):
        if isinstance(entry, Directive):
            scope.add_directive(entry)
    if line := scope.rejects(url):
        return Reason("unseen/rejected", line=line)
    if covering := next((each for each in neighbours if scope.covers(each.url, url)), None):
        return Reason("unseen/unlinked", source=covering.url)
    return Reason("unseen/outside", source=neighbours[0].url)


def unseen_fate(connection: Connection, url: str, neighbours: list[Row[Any]], dropped: frozenset[str]) -> Answer:
    """Of an address that no crawl has met. `neighbours` are the sources on its host."""
    why = _why_unseen(connection, url, neighbours, dropped - {*DOCUMENT_SUFFIXES})  # a row may lead to a document
    if why.code == "unseen/dropped":
        return Answer("skipped", None, [Reason("why/skipped", why=Reason(why.arguments["rule"]))], ["paste"], url)
    if why.code == "unseen/rejected":
        return Answer(
            "skipped",
            None,
            [Reason("why/skipped", why=Reason("directive", line=why.arguments["line"]))],
            ["paste"],
            url,
        )
    if not neighbours:
        return Answer("no source", None, [Reason("why/no source", host=host_of(url))], ["fetch", "add source"], url)
    return Answer("not fetched", None, [Reason("why/unlisted")], ["fetch", "add source"], url)
