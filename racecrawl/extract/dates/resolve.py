"""Gives each date the year and month that it leaves out. There is no clock: only the notice itself can tell."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from racecrawl.extract.dates.grammar import Mention, Point

# A notice mostly speaks of what is ahead, but may be posted late or look back a little.
_LOOK_BACK = timedelta(days=100)
_YEAR = re.compile(r"(?<![\d$£€¥/.])(20[0-3]\d)(?!\d| ?[元字人名份]| words)|(?<!\d)(1[01]\d) ?学?年")
_LEADING_NUMBER = re.compile(r"(?:.* on )?(?:[a-z]+day,? )?(\d\d?)(?!\d)")
_NO_SIGNATURE = re.compile(r"(?:[:|至于到止][^\n]*|(?:时间|日期|期间|截止)[^\n]{0,3}\s*)\Z")
# A limit of age, or a body's history, says nothing of the year that the notice is about.
_LIMIT_BEFORE = re.compile(
    r"(?:出生|生于|成立|创办|创立|始于|建于|born|founded|established|incorporated|since|©|copyright)[^,。;.\n\d]{0,16}$"
)
_LIMIT_AFTER = re.compile(
    r"[^,。;.\n]{0,14}?(?:出生|成立|创办|创立|入学|毕业|以来|周岁|[之以]?后[^,。;.\n]{0,4}注册)|[^,。;.\n]{0,6}[之以]后"
)


@dataclass(slots=True)
class Dated:
    mention: Mention
    day: date
    start: date | None
    is_year_guessed: bool = field(default=False, kw_only=True)  # no year is stated, and no day of writing is known


def resolve_dates(
    mentions: list[Mention], folded: str, title: str, published: date | None
) -> tuple[list[Dated], date | None]:
    """The dates that can be placed, and the day the notice was written, if that is known."""
    written = _day_written(mentions, folded, published if published and 1900 < published.year < 2200 else None)
    anchors = (each for each in mentions if written or not _is_limit(folded, each.start, each.end))
    stated = [day for each in anchors for point in (each.first, each.last) if point and (day := point.complete())]
    title_year = _year_in(title, is_title=True) or (None if stated or written else _year_in(folded[:2000]))
    nearby = next((day for day in stated if not title_year or abs(day.year - title_year) <= 1), None)
    day_first = _is_day_first(mentions, folded)
    found: list[Dated] = []
    for mention in mentions:
        previous = found[-1].day if found and mention.start - found[-1].mention.end < 60 else None
        first, last = (_in_order(point, day_first) for point in (mention.first, mention.last))
        if last is None:
            continue
        if first and last.year and not first.year and first.month:  # March 3 - April 7, 2025
            first = replace(first, year=last.year - (first.month > (last.month or 12)))
        start = _place(first or last, written, nearby, title_year, previous)
        day = _end_of_range(start, last, written) if first and start else start
        if day and start and mention.is_correction and last.month and not last.year:  # it may be brought forward
            day = _nearest(last, start)
        if day:
            has_year = bool((first or last).year or last.year)
            is_guessed = not (has_year or written or last.weekday == day.weekday())
            opening = start if first and not mention.is_correction else None
            found.append(Dated(mention, day, opening, is_year_guessed=is_guessed))
            is_anchor = (first or last).year and abs(day.year - (title_year or day.year)) <= 1
            if is_anchor and (written or not _is_limit(folded, mention.start, mention.end)):
                nearby = day
    return found, written


def _year_in(text: str, is_title: bool = False) -> int | None:
    """The latest, since a notice looks back on its history more than it looks years ahead."""
    years = (each for each in _YEAR.finditer(text) if is_title or not _is_limit(text, *each.span()))
    return max((int(each[1] or 0) or int(each[2]) + 1911 for each in years), default=None)


def _is_limit(folded: str, start: int, end: int) -> bool:
    return bool(_LIMIT_AFTER.match(folded, end) or _LIMIT_BEFORE.search(folded, max(start - 28, 0), start))


def signature_date(mention: Mention, folded: str) -> date | None:
    """A Chinese notice is signed with a full date that ends one of its last lines."""
    is_signature = (
        len(folded) - mention.end < 200
        and not mention.first
        and "年" in folded[mention.start : mention.end]
        and not folded[mention.end : mention.end + 3].partition("\n")[0].strip()
        and not _NO_SIGNATURE.search(folded, max(mention.start - 30, 0), mention.start)
    )
    return mention.last.complete() if is_signature and not mention.last.time else None


def _day_written(mentions: list[Mention], folded: str, published: date | None) -> date | None:
    """The signature beats the date of a late repost. Last year's number may be a slip, though."""
    for mention in reversed(mentions[-3:]):
        signed = signature_date(mention, folded)
        if signed and (not published or (signed < published - _LOOK_BACK and signed.year + 1 != published.year)):
            return signed
    return published


def _is_day_first(mentions: list[Mention], folded: str) -> bool | None:
    """How to read 03/04/2025: as the notice's other dates are written, if they agree."""
    orders = set()
    for mention in mentions:
        point, text = mention.first or mention.last, folded[mention.start : mention.end]
        is_sure = not mention.is_doubtful or point.year
        if is_sure and point.month and point.day and point.day != point.month and not point.may_be_day_first:
            lead = _LEADING_NUMBER.match(text)
            orders.add(bool(lead and int(lead[1]) == point.day))
    return orders.pop() if len(orders) == 1 else None


def _in_order(point: Point | None, day_first: bool | None) -> Point | None:
    if point is None or not point.may_be_day_first:
        return point
    if day_first is None and point.year:
        return None
    month, day = (point.day, point.month) if day_first else (point.month, point.day)
    return replace(point, month=month, day=day, may_be_day_first=False)


def _place(
    point: Point, written: date | None, nearby: date | None, title_year: int | None, previous: date | None
) -> date | None:
    if point.year:
        return point.in_year(point.year)
    if point.day is None:
        return written and written + timedelta(days=_days_ahead(point, written))
    if point.month is None:
        anchor = previous or written
        return anchor and _next_with_day(anchor, point)
    if point.years_ahead is not None and (anchor := written or nearby):
        return point.in_year(anchor.year + point.years_ahead)
    if written:
        options = _around(point, written.year)
        usual = next((day for day in options if day >= written - _LOOK_BACK), None)
        # Far ahead is less likely than a late post, unless the notice's other dates or its title are there too.
        hinted_year = nearby.year if nearby else title_year or written.year
        if usual and usual.year > written.year >= hinted_year and (usual - written).days > 210:
            usual = point.in_year(written.year)
    elif nearby:
        options = _around(point, nearby.year)
        usual = _nearest(point, nearby)
    elif title_year:
        options, usual = _around(point, title_year), point.in_year(title_year)
    else:
        return None
    if usual and point.weekday not in (None, usual.weekday()) and not written:
        return next((day for day in options if day.weekday() == point.weekday), usual)
    return usual


def _days_ahead(point: Point, written: date) -> int:
    if point.days_ahead is not None:
        return point.days_ahead
    within_week = (point.weekday or 0) - written.weekday()
    return within_week % 7 if point.weeks_ahead is None else within_week + 7 * point.weeks_ahead


def _around(point: Point, year: int) -> list[date]:
    return [day for each in (year - 1, year, year + 1) if (day := point.in_year(each))]


def _nearest(point: Point, anchor: date) -> date | None:
    return min(_around(point, anchor.year), key=lambda day: abs(day - anchor), default=None)


def _next_with_day(anchor: date, point: Point) -> date | None:
    ahead = point.months_ahead or int(0 < (point.day or 0) < anchor.day)
    year, month = divmod(anchor.year * 12 + anchor.month - 1 + ahead, 12)
    return replace(point, month=month + 1).in_year(year)


def _end_of_range(start: date, last: Point, written: date | None) -> date | None:
    if last.month is None:
        return _place(replace(last, year=None), written, None, None, start)
    if last.year:
        return last.in_year(last.year)
    return next((day for day in _around(last, start.year) if day >= start), None)
