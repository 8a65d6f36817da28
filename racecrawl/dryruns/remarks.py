"""What a preview says beside a source's state: what its crawl will take, and what is likely a mistake."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from racecrawl.discover import Survey
from racecrawl.extract.markup import parse
from racecrawl.items import Rules
from racecrawl.reasons import Reason
from racecrawl.scope.rules import earliest_day


def reach(report: Mapping[str, Any], found: Survey | None, rules: Rules, today: date) -> Iterator[Reason]:
    if found and report["rows"]:
        if not (report["next_page"] or found.has_more):
            yield Reason("reach/page")
        else:
            yield Reason("reach/counted", count=found.page_count) if found.page_count else Reason("reach/pages")
        if since := earliest_day(rules.months, today):
            yield Reason("reach/since", day=str(since))
    if rules.board_only and not (rules.follow or rules.notices) and report["rows"]:
        yield Reason("reach/no more")


def warnings(
    report: Mapping[str, Any], is_front: bool, pages: Sequence[str], rules: Rules, today: date
) -> Iterator[Reason]:
    """`pages` is the HTML of the notices that were read."""
    if is_front:
        yield Reason("preview/home page")
    elif not report["rows"] and any(each["url"] == report["url"] for each in report["notices"]):
        yield Reason("preview/article")
    if report["links"] and not (rules.follow or rules.notices):
        yield Reason("preview/wanders", count=report["links"])
    since = earliest_day(rules.months, today)
    if since and (old := sum(bool(row["date"]) and row["date"] < str(since) for row in report["rows"])):
        yield Reason("preview/old rows", count=old, rows=len(report["rows"]), day=str(since))
    trees = [parse(html) for html in pages]
    for name in ("body_css", "title_css", "date_css"):
        if (selector := getattr(rules, name)) and (missed := sum(not tree.css_first(selector) for tree in trees)):
            yield Reason("preview/selector", name=name, selector=selector, count=missed, read=len(trees))
