"""A contest's rounds, each from the notices that concern it. No database or clock."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from racecrawl.catalog.matching.later import later_kind
from racecrawl.catalog.matching.names import says
from racecrawl.extract.facts.entering import read_how_to_enter
from racecrawl.extract.lexicon import load_lexicon
from racecrawl.items import Attachment, LevelDeadline, Notice, Round
from racecrawl.scope.urls import host_of


def rounds_and_files(notices: Sequence[Notice], dates: Mapping[str, Any]) -> dict[str, Any]:
    """`notices` are a contest's calls, the lead first. `dates` has its fields for the deadlines that stand."""
    return {"rounds": _rounds(notices, dates), "attachments": _files(notices)}


def is_of_campus(title: str | None) -> bool:
    return _says("campus_round", title) or _says("relay", title)


def closing(stage: Round) -> tuple[bool, date, str]:
    """The order of rounds. A campus round that gives no date still comes before the contest itself."""
    if not stage.deadline:
        return stage.level != "campus", date.min, ""
    return False, stage.deadline, stage.deadline_time or "24:00"


def _says(kind: str, title: str | None) -> bool:
    return says(kind, title, load_lexicon())


def _rounds(notices: Sequence[Notice], dates: Mapping[str, Any]) -> list[Round]:
    """A school that only passes a call on, with no date of its own, holds no round."""
    deadlines: list[LevelDeadline] = dates.get("deadlines", [])
    if not deadlines and not any(_says("campus_round", each.title) for each in notices):
        return []
    own = [each for each in notices if is_of_campus(each.title)]
    others = [each for each in notices if each not in own and not later_kind(each, load_lexicon())]
    hosts = {host_of(str(each.url)) for each in own} - {host_of(str(each.url)) for each in others}
    given = {each.url: each.level == "campus" for each in deadlines}
    campus = [each for each in notices if given.get(each.url, each in own or host_of(str(each.url)) in hosts)]
    wider = [each for each in notices if each not in campus]
    if not (campus and wider and (deadlines or others)):
        return []
    level = next((each.level for each in others if each.level not in (None, "campus")), None)
    standing = {each.level == "campus": each for each in deadlines}
    rounds = [
        _round(name, group, standing.get(name == "campus") or _shared_deadline(name, group, dates.get("deadline")))
        for name, group in (("campus", campus), (level, wider))
    ]
    return sorted(rounds, key=closing)


def _shared_deadline(level: str | None, notices: list[Notice], day: date | None) -> LevelDeadline | None:
    """Where the contest has one closing day, it is that of each round whose notices give it."""
    givers = [each for each in notices if each.deadline == day]
    if not (day and givers):
        return None
    giver = min(givers, key=lambda each: each.deadline_time or "24:00")
    return LevelDeadline(level, day, giver.deadline_time, zone=giver.deadline_zone)


def _round(level: str | None, notices: list[Notice], due: LevelDeadline | None) -> Round:
    def first(values: Iterable[Any]) -> Any:
        return next(filter(None, values), None)

    return Round(
        level=due.level if due else level,
        deadline=due.date if due else None,
        deadline_time=due.time if due else None,
        deadline_zone=due.zone if due else None,
        registration_url=first(each.registration_url for each in notices),
        how_to_enter=first(read_how_to_enter(each.text or "", load_lexicon()) for each in notices),
        contact=first(each.contact for each in notices),
        attachments=_files(notices),
        url=notices[0].url,
    )


def _files(notices: Sequence[Notice]) -> list[Attachment]:
    """A repost on another site attaches the same files again, under their names."""
    files: dict[str, Attachment] = {}
    sites: dict[tuple[str, bool], str] = {}
    for notice in notices:
        site, is_own = host_of(str(notice.url)), is_of_campus(notice.title)
        for each in notice.attachments:
            if sites.setdefault((each.name, is_own), site) == site:
                files.setdefault(each.url, each)
    return list(files.values())
