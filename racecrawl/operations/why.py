"""What happened to a URL, and which rule decided."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection

from racecrawl.scope.filters import drop_reason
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
    lines = []
    visits = visits_of_url(connection, url)
    skip = find_skip(connection, url)
    # One source may pass over a link that another follows.
    if skip and not any(each.state == "done" and each.round_id >= skip.round_id for each in visits.values()):
        lines.append(("skipped", f"by the rule “{skip.reason}” in run {skip.run_id}: {skip.detail}"))
        lines += [("linked from", skip.via)] if skip.via and not visits else []
    for spider, visit in visits.items():
        lines += _visit_lines(spider, visit)
    for row in find_notices(connection, [notice_key(url)]).values():
        notice = load_history(connection, url)[-1]
        lines.append(("notice", f"{notice.title or notice.url} (revision {notice.revision})"))
        lines.append(("kind", f"{notice.kind}: {notice.kind_reason or 'its spider said so'}"))
        lines += [("deadline", f"{notice.deadline}: {notice.deadline_evidence or 'as given'}")] * bool(notice.deadline)
        if answer := notice.second_reading:
            lines.append(("second reader", f"{answer.reader}: {answer.outcome} {answer.deadline or ''}".strip()))
        lines += [("flags", ", ".join(notice.flags))] * bool(notice.flags)
        lines += [("contest", str(row.race_id))] * bool(row.race_id)
    if picture := find_urls(connection, [url])[0]:
        lines.append(("picture", f"stored as {picture.sha256}" if picture.sha256 else "dropped: it is a small icon"))
    return lines or [("never seen", _why_unseen(connection, url, dropped_suffixes))]


def _visit_lines(spider: str, visit: Visit) -> Iterator[Line]:
    when = _when(visit.visited_at)
    yield {
        "pending": ("waiting", f"the spider {spider} has queued it"),
        "old": ("left", "its row is dated before `since`; `-a revisit=all` fetches it"),
        "skipped": ("not fetched", f"{when}: {visit.reason}"),
        "done": ("fetched", f"{when} by the spider {spider}: HTTP {visit.status}, read as a {visit.found}"),
    }.get(visit.state, ("failed", f"{when}: {visit.reason}"))
    if visit.source:
        yield "source", "it is a seed" if visit.is_seed and visit.source == visit.url else visit.source
    if visit.via:
        yield "linked from", visit.via
    if visit.state not in ("pending", "old"):
        yield "next visit", _next_visit(visit)


def _next_visit(visit: Visit) -> str:
    if visit.is_seed:
        return "every run, as a seed"
    if visit.due_at and visit.state == "done":
        return f"from {_when(visit.due_at)}, since it has not changed since {_when(visit.changed_at)}"
    if visit.due_at:
        return f"from {_when(visit.due_at)}, after {visit.failures} failed tries in a row"
    if visit.state != "done":
        return "the next run"
    if visit.found == "list":
        return "every run, as the first page of a list"
    return f"every run until {visit.open_until}, as an open contest"


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "never"


def _why_unseen(connection: Connection, url: str, dropped_suffixes: frozenset[str]) -> str:
    if reason := drop_reason(url, dropped_suffixes):
        return f"no crawl has met it, and the rule “{reason}” would drop it"
    neighbours = [each for each in iter_sources(connection) if host_of(each.url) == host_of(url)]
    if not neighbours:
        return f"no source lies on {host_of(url)}, and no crawled page links to it"
    scope = Scope()
    for entry in map(parse_line, saved_directives(connection, neighbours[0].spider)):
        if isinstance(entry, Directive):
            scope.add_directive(entry)
    if line := scope.rejects(url):
        return f"no crawl has met it, and the seed line {line} would reject it"
    if covering := next((each for each in neighbours if scope.covers(each.url, url)), None):
        return f"it lies in the scope of {covering.url}, but no crawled page links to it"
    return f"it lies outside the folder of {neighbours[0].url}, and no crawled list has a row for it"
