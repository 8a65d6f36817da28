"""What a contest's later notices do to it, one after another. No database or clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from racecrawl.catalog.later.rounds import is_of_campus
from racecrawl.catalog.matching.fits import Fit, fit, is_abridged, says_no_more
from racecrawl.catalog.matching.later import has, later_kind, noted_kind, opening_of, prolonged, subject_of
from racecrawl.catalog.matching.names import pattern_of, plain, read_name
from racecrawl.catalog.matching.profiles import profile_of
from racecrawl.extract.facts.roles import ENTRY_ROLES
from racecrawl.extract.lexicon import fold, load_lexicon
from racecrawl.items import Amendment, Milestone, Notice
from racecrawl.scope.urls import host_of

_LONGEST_SURE_EXTENSION = timedelta(days=120)
_SHARES = {"track", "region", "sex"}


@dataclass
class Course:
    """A level is `campus`, or the contest's own, which may be None."""

    standing: dict[str | None, Notice] = field(default_factory=dict)  # the notice whose deadline holds at each level
    givers: list[Notice] = field(default_factory=list)  # the notices that gave a deadline, unless surely extended
    former_days: set[date | None] = field(default_factory=set)  # every deadline that has been given
    rescheduled: list[tuple[Milestone, Milestone]] = field(default_factory=list)  # other dates, old and new
    void: set[int] = field(default_factory=set)  # the notices of a cancelled round, and calls that were posted again
    amendments: list[Amendment] = field(default_factory=list)
    sure: list[int] = field(default_factory=list)
    is_cancelled: bool = False


def later_among(members: Mapping[int, Notice], anchor_id: int | None) -> dict[int, Notice]:
    """Oldest first. One that an editor has made a contest stands for the call, until there is one."""
    later = {key: each for key, each in members.items() if later_kind(each, load_lexicon())}
    if anchor_id in later and all(key in later or each.kind == "result" for key, each in members.items()):
        del later[anchor_id]
    return dict(sorted(later.items(), key=lambda each: (_day(each[1]), closing_of(each[1]), each[0])))


def closing_of(notice: Notice) -> tuple[date, str]:
    return notice.deadline or date.max, notice.deadline_time or "24:00"


def follow(calls: Mapping[int, Notice], later: Mapping[int, Notice]) -> Course:
    """`later` comes from `later_among`."""
    course = Course(former_days={each.deadline for each in calls.values()})
    course.void = _posted_again(calls)
    course.givers = [each for key, each in calls.items() if key not in course.void]
    levels = _levels(calls, later)
    has_rounds = len(set(levels.values())) > 1
    cancelled: set[str | None] = set()
    for level in dict.fromkeys(levels.values()):
        own = [each for key, each in calls.items() if levels[key] == level and key not in course.void]
        if dated := [each for each in own if each.deadline]:
            course.standing[level] = _standing(dated)
        if any(_is_marked_cancelled(each) for each in own):
            cancelled.add(level)
    for key, notice in later.items():
        level = levels[key]
        own = [each for other, each in calls.items() if levels[other] == level]
        amendment = _apply(course, notice, level, own or list(calls.values()))
        amendment.level = level if has_rounds else None
        course.amendments.append(amendment)
        is_called_again = any(
            _host(each) == _host(notice) and (each.published or date.min) > _day(notice) for each in own
        )
        if amendment.kind == "cancellation" and not is_called_again:
            cancelled.add(level)
        elif amendment.new_deadline or later_kind(notice, load_lexicon()) == "reinstatement":
            cancelled.discard(level)
        if is_sure(amendment, notice, own):
            course.sure.append(key)
            if former := amendment.old_deadline:  # which no longer disagrees with the new one
                course.givers = [each for each in course.givers if each.deadline != former]
    course.is_cancelled = bool(cancelled - {"campus"} if has_rounds else cancelled)
    if has_rounds and "campus" in cancelled and not course.is_cancelled:
        if all(levels[key] == "campus" for key in calls):  # nothing but the round was ever called
            course.is_cancelled = True
        else:
            course.standing.pop("campus", None)
            course.void |= {key for key, level in levels.items() if level == "campus"}
    return course


def is_sure(amendment: Amendment, notice: Notice, calls: Sequence[Notice]) -> bool:
    """Whether it may reach the public unread. `calls` are those of the round that it concerns.

    It must name the contest and nothing else, come from a site that one of the calls came from, and be clearly read.
    """
    lexicon = load_lexicon()
    if not _is_clearly_read(notice):
        return False
    later = profile_of(notice, lexicon)
    if amendment.kind == "cancellation":
        is_read = noted_kind(notice, lexicon) == "cancellation" and bool(later.subject)
    elif amendment.kind == "extension" and amendment.old_deadline and amendment.new_deadline:
        is_read = _says_moved(notice, amendment.old_deadline)
    else:
        return False
    speakers = (each for each in calls if _host(each) == later.host and says_no_more(later, each.title, lexicon))
    return is_read and any(fit(later, profile_of(each, lexicon), lexicon) >= Fit.NAMED for each in speakers)


def sure_revision(seen: Notice, last: Notice, now: Notice) -> str | None:
    """`extension` or `cancellation`, if a call's own page has come to say so as plainly as `is_sure` asks.

    The editor has seen the first, and the crawl before read the second. A date that changes without a word is neither.
    """
    lexicon = load_lexicon()
    if later_kind(seen, lexicon) or now.revision == last.revision or not _is_clearly_read(now):
        return None
    subject = plain(subject_of(now.title or "", lexicon), lexicon)
    if not is_abridged(subject, plain(seen.title or "", lexicon)):
        return None
    if _is_marked_cancelled(now):
        return None if _is_marked_cancelled(last) else "cancellation"
    is_later = last.deadline and now.deadline and now.deadline > last.deadline and _says_moved(now, last.deadline)
    return "extension" if is_later else None


def _is_clearly_read(notice: Notice) -> bool:
    return not (notice.flags or set(notice.doubts) - {"kind", "no_deadline"})


def _says_moved(notice: Notice, former: date) -> bool:
    is_soon = closing_of(notice)[0] - former <= _LONGEST_SURE_EXTENSION
    return is_soon and has("moving", fold(notice.deadline_evidence or ""), load_lexicon())


def _apply(course: Course, notice: Notice, level: str | None, calls: list[Notice]) -> Amendment:
    kind = later_kind(notice, load_lexicon())
    amendment = Amendment("supplement" if kind == "supplement" else "change", notice.title, str(notice.url))
    amendment.published = notice.published
    if kind == "ruling" or _is_aside(notice, calls):
        return amendment
    if kind == "cancellation":
        is_whole = not _adds("pieces", notice, calls) and not has("going_on", fold(opening_of(notice)), load_lexicon())
        amendment.kind = "cancellation" if is_whole else "change"
        return amendment
    old = course.standing.get(level)
    # Not from a page that was revised, or from a copy of this notice: either may have added the days already.
    if kind == "extension" and old and (old.revision or 1) == 1 and old.title != notice.title:
        notice = prolonged(notice, old) if _host(old) == _host(notice) else notice
    moved = _moved_dates(notice, calls, old, course.rescheduled) if kind != "supplement" else []
    course.rescheduled += moved
    is_other_date = any(new.date == notice.deadline for _, new in moved)
    if not notice.deadline or is_other_date or (old and not _replaces(notice, old, kind)):
        is_of_entry = any(new.role in ENTRY_ROLES for _, new in moved) or not (moved or _is_of_event(notice))
        amendment.kind = "extension" if kind == "extension" and is_of_entry else amendment.kind
        return amendment
    course.former_days.add(notice.deadline)
    course.givers.append(notice)
    if not (old and _overtakes(old, notice)):
        course.standing[level] = notice
    if not old or old.deadline != notice.deadline:
        amendment.old_deadline, amendment.new_deadline = old.deadline if old else None, notice.deadline
    if closing_of(notice) > closing_of(old) if old else kind == "extension":
        amendment.kind = "extension" if kind != "reinstatement" else "change"
    elif kind == "extension" and not amendment.new_deadline:  # the call's page has the new date too
        amendment.kind = "extension"
    return amendment


def _levels(calls: Mapping[int, Notice], later: Mapping[int, Notice]) -> dict[int, str | None]:
    own = {key for key, each in calls.items() if is_of_campus(each.title)}
    others = [each for key, each in calls.items() if key not in own]
    wider = next((each.level for each in others if each.level not in (None, "campus")), None)
    schools, hosts = {_host(calls[key]) for key in own}, {_host(each) for each in others}
    levels = {key: "campus" if key in own else wider for key in calls}
    for key, each in later.items():
        if _host(each) in schools:  # a school that extends its round seldom says again that it is one
            is_campus = _host(each) not in hosts or is_of_campus(each.title) or is_of_campus(opening_of(each))
        elif _host(each) in hosts and later_kind(each, load_lexicon()) != "cancellation":
            is_campus = False  # the date that a school gave was its own
        else:
            is_own_contest = _host(each) in hosts and not any(_is_wide(call) for call in others)
            is_campus = is_of_campus(each.title) and not is_own_contest
        levels[key] = "campus" if is_campus else wider
    return levels


def _posted_again(calls: Mapping[int, Notice]) -> set[int]:
    """Those that their site has since posted under the same title with a later deadline."""
    latest: dict[tuple[str, str | None], Notice] = {}
    dated = {key: each for key, each in calls.items() if each.deadline}
    for each in sorted(dated.values(), key=closing_of):
        latest[_host(each), each.title] = each
    return {
        key
        for key, each in dated.items()
        if (new := latest[_host(each), each.title]).deadline != each.deadline
        and (new.published or date.max) >= (each.published or date.min)
    }


def _standing(calls: list[Notice]) -> Notice:
    """The call whose deadline holds: a page that was revised, or else the earliest date."""
    revised = [each for each in calls if (each.revision or 1) > 1 or noted_kind(each, load_lexicon())]
    return max(revised, key=closing_of) if revised else min(calls, key=closing_of)


def _overtakes(old: Notice, notice: Notice) -> bool:
    """A page that was revised after the later notice was read, to a later date still."""
    is_since = (old.revision or 1) > 1 and old.updated_at and notice.updated_at and old.updated_at > notice.updated_at
    return bool(is_since) and closing_of(old) > closing_of(notice)


def _replaces(notice: Notice, old: Notice, kind: str | None) -> bool:
    """Whether its date is a new deadline. A supplement's may be for something else."""
    if _role(notice) == "event" != _role(old):
        return False
    is_moving = has("moving", fold(notice.deadline_evidence or ""), load_lexicon())
    return kind != "supplement" or is_moving or _role(notice) == _role(old) == "registration"


def _moved_dates(
    notice: Notice, calls: list[Notice], standing: Notice | None, earlier: list[tuple[Milestone, Milestone]]
) -> list[tuple[Milestone, Milestone]]:
    """The day of the event, or the day for handing in where that is not the deadline."""
    moved = []
    gone = {(old.role, old.date) for old, _ in earlier}
    known = [*(each for call in calls for each in call.schedule), *(new for _, new in earlier)]
    due = {each.deadline for each in (*calls, standing) if each}
    for role in {"event", *ENTRY_ROLES} - {_role(standing) if standing else None}:
        old = {each.date: each for each in known if each.role == role and (role, each.date) not in gone}
        told = {each.date: each for each in notice.schedule if each.role == role}
        old = {day: each for day, each in old.items() if day not in due}
        former, new = [each for day, each in old.items() if day in told] or [*old.values()], told.keys() - old.keys()
        if len(former) == 1 and new:
            moved.append((former[0], told[max(new)]))
    return sorted(moved, key=lambda each: each[1].date)


def _is_aside(notice: Notice, calls: list[Notice]) -> bool:
    """It is about a fee, a briefing or one track of several."""
    parts = [read_name(each.title or "", load_lexicon()).parts.keys() for each in (notice, *calls)]
    return bool(_SHARES.intersection(parts[0]).difference(*parts[1:])) or _adds("sidelines", notice, calls)


def _adds(words: str, notice: Notice, calls: list[Notice]) -> bool:
    """Whether its title has such a word that is no part of the contest's own name."""
    titles = fold(" ".join(each.title or "" for each in calls))
    title = pattern_of(load_lexicon(), "notice", "campus_round").sub("", fold(notice.title or ""))
    return any(each[0] not in titles for each in pattern_of(load_lexicon(), "later", words).finditer(title))


def _is_marked_cancelled(call: Notice) -> bool:
    """Its own page says so. An editor who makes a contest of a later notice has read it otherwise."""
    if has("cancelled_note", fold(opening_of(call)).strip(), load_lexicon()) and (call.revision or 1) > 1:
        return True
    if noted_kind(call, load_lexicon()) != "cancellation" or _adds("sidelines", call, []):
        return False
    return not later_kind(call, load_lexicon()) or (call.revision or 1) > 1


def _is_of_event(notice: Notice) -> bool:
    roles = {each.role for each in notice.schedule}
    return ("event" in roles and roles.isdisjoint(ENTRY_ROLES)) or has(
        "postponing", fold(notice.title or ""), load_lexicon()
    )


def _is_wide(notice: Notice) -> bool:
    return read_name(notice.title or "", load_lexicon()).is_wide


def _role(notice: Notice) -> str | None:
    roles = [each.role for each in notice.schedule if each.date == notice.deadline]
    return min(roles, key=lambda each: each not in ENTRY_ROLES, default=None)


def _day(notice: Notice) -> date:
    """An undated notice counts from when it was read."""
    return notice.published or (notice.updated_at.date() if notice.updated_at else date.min)


def _host(notice: Notice) -> str:
    return host_of(str(notice.url))
