"""Which answers of the second reader count, and what they change. docs/extraction.md gives the rules."""

import re
from copy import copy
from datetime import date
from itertools import islice

from racecrawl.extract.dates.grammar import find_mentions, is_struck
from racecrawl.extract.dates.resolve import Dated, resolve_dates, signature_date
from racecrawl.extract.dates.zones import zone_of
from racecrawl.extract.doubts import DOUBTS
from racecrawl.extract.lexicon import fold
from racecrawl.extract.versions.digest import steady_text, strip_patterns
from racecrawl.items import Milestone, Notice, SecondReading

LEAST_PROBABILITY = 0.1
MAX_QUOTE = 300
_MAX_DATES = 400
_SPIDERS_OWN = {"deadline", "deadline_time", "deadline_evidence", "deadline_zone", "is_sure", "doubts"}
_ABOUT_THE_CHOICE = {"no_deadline", "weak_deadline", "rival_deadline"}
_WORD = re.compile(r"[^\W\d_]{2}")


def is_unsure(notice: Notice) -> bool:
    return not notice.is_sure and (notice.kind == "contest" or (notice.contest_probability or 0) >= LEAST_PROBABILITY)


def is_spiders_word(notice: Notice) -> bool:
    return not _SPIDERS_OWN.isdisjoint(notice.given or ())


def whole_text(notice: Notice) -> str:
    return f"{' '.join((notice.title or '').split())}\n{notice.text or ''}"


def dates_of(notice: Notice) -> list[Dated]:
    """Those that could be a deadline: not struck out, not the signature, and not past when it was written."""
    folded = fold(whole_text(notice))
    mentions = list(islice(find_mentions(folded), _MAX_DATES))
    dates, written = resolve_dates(mentions, folded, folded.partition("\n")[0], notice.published)
    return [
        each
        for each in dates
        if not is_struck(folded, each.mention.end)
        and not (written and (written - each.day).days > 1)
        and not (signature_date(each.mention, folded) and (not written or each.day <= written))
    ]


def with_answer(notice: Notice, reader: str, day: date | None, quote: str | None) -> Notice:
    """A copy, with a note of the answer. Nothing else differs unless the answer counts."""
    notice = copy(notice)
    if not day or not (found := _find(notice, day, quote or "")):
        notice.second_reading = SecondReading(reader, "unfounded" if day else "none")
        return notice
    if is_spiders_word(notice):
        return notice
    dated, evidence = found
    is_agreed = day == notice.deadline
    outcome = "agreed" if is_agreed else "replaced" if notice.deadline else "found"
    notice.second_reading = SecondReading(reader, outcome, day, evidence, notice.deadline)
    doubts = set(notice.doubts) - _ABOUT_THE_CHOICE
    if is_agreed:
        notice.is_sure |= notice.kind == "contest" and bool(notice.doubts) and not doubts
    else:
        doubts |= {"second_reader", "rival_deadline"} if notice.deadline else {"second_reader"}
        doubts = doubts | {"year"} if dated.is_year_guessed else doubts - {"year"}
        time, span = dated.mention.last.time, (dated.mention.start, dated.mention.end)
        notice.deadline, notice.deadline_time, notice.deadline_evidence = day, time, evidence
        notice.deadline_zone, notice.is_sure = zone_of(fold(whole_text(notice)), [(span, "")]), False
        if "schedule" not in (notice.given or ()) and all(each.date != day for each in notice.schedule):
            milestone = Milestone("other", day, evidence, dated.start, time)
            notice.schedule = sorted([*notice.schedule, milestone], key=lambda each: each.date)
    notice.doubts = [each for each in DOUBTS if each in doubts]
    return notice


def keep_answer(old: Notice, new: Notice) -> Notice:
    """A fresh reading, under the answer that the stored one had. That is checked again."""
    if not (answer := old.second_reading):
        return new
    if answer.deadline:
        kept = with_answer(new, answer.reader, answer.deadline, answer.quote)
        return kept if kept.second_reading and kept.second_reading.deadline else new
    new = copy(new)
    new.second_reading = answer
    return new


def asks_the_same(old: Notice, new: Notice) -> bool:
    """An edit that brings or drops a date may be an extension, which an old answer must not hide."""
    strip = strip_patterns(old, new)
    if steady_text(whole_text(old), strip) == steady_text(whole_text(new), strip):
        return True
    return [each.day for each in dates_of(old)] == [each.day for each in dates_of(new)]


def _find(notice: Notice, day: date, quote: str) -> tuple[Dated, str] | None:
    """The date is read in its place, so a quote cannot cut 11月5日 down to 1月5日. Spacing and width may differ."""
    letters = "".join(fold(quote).split())
    if not letters or len(letters) > MAX_QUOTE or not any(find_mentions(fold(quote))):
        return None
    text = whole_text(notice)
    folded, dates = fold(text), [each for each in dates_of(notice) if each.day == day]
    places = [index for index, letter in enumerate(folded) if not letter.isspace()]
    for match in re.finditer(re.escape(letters), "".join(folded.split())):
        start, end = places[match.start()], places[match.end() - 1] + 1
        for each in dates:
            first, last = each.mention.start, each.mention.end
            if first < end and start < last and _WORD.search(f"{folded[start:first]} {folded[last:end]}"):
                return each, text[min(start, first) : max(end, last)].strip()
    return None
