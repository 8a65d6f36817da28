"""What else changes when the editor has set a field. No database or clock.

Each closing moment is kept once, in its round; a contest without rounds counts as one. `deadline`, `deadlines` and the
schedule's closing rows are derived from the rounds, so they cannot disagree.

The edits `rounds` and `schedule` hold, by key, only what the editor set. All else goes on following the source.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from racecrawl.catalog.later.rounds import closing, is_of_campus
from racecrawl.catalog.publishing.certainty import beside_the_deadline
from racecrawl.extract.facts.roles import ENTRY_ROLES
from racecrawl.items import MOMENT, Contest, LevelDeadline, Milestone, Round, from_record, to_record

# Beside an edit of the contest's own deadline: the `round` that it was made on, and what still `follows` the source.
BASIS = "deadline_basis"
TIMING = (*MOMENT, BASIS, "rounds", "schedule")
_SHARED = ("registration_url", "contact")  # a contest has these from one of its rounds
_OF_NO_CALL = {"results", "notices"}  # all that is crawled of a contest without one

Record = Mapping[str, Any]
Patches = dict[str, dict[str, Any]]


@dataclass
class Timing:
    rounds: dict[str, Round]  # at least one, the earliest first
    schedule: dict[str, Milestone]
    closes: dict[str, str]  # for each row that is a deadline, its round

    @property
    def first(self) -> str:
        return next(iter(self.rounds))


def follow_edits(contest: Contest, crawled: dict[str, Any], edits: dict[str, Any]) -> None:
    """`contest` already has the edits' values in place of the crawled ones."""
    contest.edited = sorted(edits.keys() - {BASIS})
    contest.name = edits.get("name", contest.name)
    if "text" in edits:
        contest.html = edits.get("html")
    is_retimed = any(name in edits for name in TIMING)
    if crawled.keys() <= _OF_NO_CALL and edits.keys().isdisjoint((BASIS, "rounds", "schedule", "deadlines")):
        return  # typed in or imported, with one deadline: there is nothing to derive
    if not (is_retimed or contest.rounds or contest.deadlines):
        return
    timing = timing_of(crawled, edits)
    contest.rounds = list(timing.rounds.values()) if len(timing.rounds) > 1 else []
    if is_retimed:
        _follow_rounds(contest, crawled, edits, timing)


def _follow_rounds(contest: Contest, crawled: Record, edits: Record, timing: Timing) -> None:
    source, patches = source_rounds(crawled), round_patches(crawled, edits)
    dated = {key: each for key, each in timing.rounds.items() if each.deadline}
    first = next(iter(dated), timing.first)
    for name in MOMENT:
        setattr(contest, name, getattr(timing.rounds[first], name))
    contest.edited = sorted({*contest.edited, *(["deadline"] if "deadline" in patches.get(first, ()) else [])})
    if "deadline" in contest.edited or to_record(contest.deadline) != crawled.get("deadline"):
        contest.deadline_evidence = None  # these explain the crawled deadline, which no longer holds
        contest.is_sure, contest.doubts = False, beside_the_deadline(contest.doubts)
    urls = {each.get("level"): each.get("url") for each in crawled.get("deadlines", ())}
    contest.deadlines = [
        LevelDeadline(each.level, day, each.deadline_time, urls.get(each.level, each.url), zone=each.deadline_zone)
        for each in dated.values()
        if (day := each.deadline) and len({one.deadline for one in dated.values()}) > 1
    ]
    contest.schedule = list(timing.schedule.values())
    for name in _SHARED:
        givers = [key for key, each in source.items() if getattr(each, name) == crawled.get(name)]
        if givers and name not in edits:
            stages = [timing.rounds[key] for key in (*givers, *timing.rounds) if key in timing.rounds]
            setattr(contest, name, next(filter(None, (getattr(each, name) for each in stages)), None))
    files = {each.url: each for stage in timing.rounds.values() for each in stage.attachments}
    dropped = {each.url for stage in source.values() for each in stage.attachments} - files.keys()
    contest.attachments = list(
        ({each.url: each for each in contest.attachments if each.url not in dropped} | files).values()
    )


def without_source(crawled: Record, edits: Record) -> dict[str, Any]:
    """The edits that give the same rounds and schedule once the contest has no notice left."""
    timing = timing_of(crawled, edits)
    rows = {
        due_key(timing.closes[key]) if key in timing.closes else f"added-{number}": row
        for number, (key, row) in enumerate(timing.schedule.items(), 1)
    }
    own: dict[str, Any] = {"schedule": to_record(rows)}
    if len(timing.rounds) > 1:
        own["rounds"] = {"wider": {"removed": True}} | to_record(timing.rounds)
    else:
        own |= {name: to_record(getattr(timing.rounds[timing.first], name)) for name in MOMENT}
        own["schedule"] = to_record(list(rows.values()))
    return {name: each for name, each in edits.items() if name not in TIMING} | {
        name: each for name, each in own.items() if each
    }


def key_of_level(level: str | None) -> str:
    return "campus" if level == "campus" else "wider"


def source_rounds(crawled: Record) -> dict[str, Round]:
    """By keys that outlast a change of date. A record from before there were rounds has only their deadlines."""
    rounds = [from_record(Round, each) for each in crawled.get("rounds", ())] or [
        Round(due.level, due.date, due.time, due.zone, url=due.url)
        for due in (from_record(LevelDeadline, each) for each in crawled.get("deadlines", ()))
    ]
    if rounds:
        keys = [key_of_level(each.level) for each in rounds]
        return {f"{key}{at}" if key in keys[:at] else key: rounds[at] for at, key in enumerate(keys)}
    only = from_record(Round, crawled)
    only.level = "campus" if is_of_campus(crawled.get("title")) else only.level
    return {key_of_level(only.level): only}


def round_patches(crawled: Record, edits: Record) -> Patches:
    """What the editor set on each round, whether there or as the contest's own deadline."""
    patches = _patches(edits.get("rounds"))
    if not (own := {name: edits[name] for name in MOMENT if name in edits}):
        return patches
    source, basis = source_rounds(crawled), edits.get(BASIS, {})
    if "deadline" in own:  # the crawled time and zone belong to the crawled date
        own = {name: None for name in MOMENT if name not in basis.get("follows", ())} | own
    dates = {key: str(each.deadline) for key, each in source.items() if each.deadline}
    key = basis["round"] if basis.get("round") in source else next(iter(dates or source))
    if basis.get("round") not in source and "deadline" in own:
        # It names no round, so it is the contest's first deadline, and none may come before it.
        passed = [each for each, day in dates.items() if not own["deadline"] or day <= own["deadline"]]
        key = passed[-1] if passed else key
        for each in passed[:-1]:
            patches[each] = dict.fromkeys(MOMENT) | patches.get(each, {})
    patches[key] = own | patches.get(key, {})
    return patches


def row_patches(crawled: Record, edits: Record) -> Patches:
    if not isinstance(whole := edits.get("schedule"), list):
        return _patches(whole)
    replaced: Patches = {key: {"removed": True} for key in source_rows(crawled)}  # a list stands for the whole schedule
    return replaced | {f"added-{number}": dict(row) for number, row in enumerate(whole, 1)}


def _patches(edit: object) -> Patches:
    return {key: dict(patch) for key, patch in edit.items()} if isinstance(edit, dict) else {}


def timing_of(crawled: Record, edits: Record) -> Timing:
    source, patches = source_rounds(crawled), round_patches(crawled, edits)
    rounds = {}
    for key in source | patches:
        record = to_record(source[key]) if key in source else {"level": "campus" if key == "campus" else None}
        for name in (*_SHARED, "level", "url") if key in source else ():
            is_its_own = len(source) == 1 or (name in _SHARED and record[name] and record[name] == crawled.get(name))
            if name in edits and is_its_own and not (name == "level" and is_of_campus(crawled.get("title"))):
                record[name] = edits[name]
        if not patches.get(key, {}).get("removed"):
            rounds[key] = from_record(Round, record | patches.get(key, {}))
    ordered = sorted(
        (rounds or source).items(), key=lambda each: (closing(each[1]), each[1].level != "campus", each[0])
    )
    timing = Timing(dict(ordered), {}, {})
    _fill_schedule(timing, source, source_rows(crawled), row_patches(crawled, edits), is_edited=bool(patches))
    return timing


def due_key(round_key: str) -> str:
    return f"due-{round_key}"


def source_rows(crawled: Record) -> dict[str, Milestone]:
    """The row that gives a round's deadline is keyed by the round, and any other by its role and date."""
    rows, keyed = [from_record(Milestone, each) for each in crawled.get("schedule", ())], {}
    evidence = crawled.get("deadline_evidence")
    for key, stage in source_rounds(crawled).items():
        same_day = [each for each in rows if each.date == stage.deadline]
        telling = [each for each in same_day if evidence and each.evidence == evidence and each.role != "opening"]
        entering = [each for each in [*telling, *same_day] if each.role in ENTRY_ROLES]
        if row := next(iter(entering or telling), None):
            keyed[due_key(key)] = rows.pop(rows.index(row))
    for row in rows:
        key = f"{row.role}-{row.date}"
        keyed[f"{key}-{len(keyed)}" if key in keyed else key] = row
    return keyed


def _fill_schedule(
    timing: Timing, source: dict[str, Round], given: dict[str, Milestone], patches: Patches, *, is_edited: bool
) -> None:
    rows = {
        key: from_record(Milestone, record)
        for key in given | patches
        if "date" in (record := (to_record(given.get(key)) or {}) | patches.get(key, {})) and not record.get("removed")
    }
    for key in source.keys() - timing.rounds.keys():
        rows.pop(due_key(key), None)
    for key, stage in timing.rounds.items():
        own, was = due_key(key), source.get(key, Round())
        if not stage.deadline:
            rows.pop(own, None)
            continue
        free = [name for name, row in rows.items() if row.role in ENTRY_ROLES and not name.startswith("due-")]
        chosen = next((name for name in free if rows[name].date == stage.deadline and name not in timing.closes), None)
        if own in rows and (stage.deadline == rows[own].date or patches.get(own, {}).get("moves")):
            chosen = None
        if chosen:  # the editor chose another of the notice's dates, so the first remains true, unless of the same kind
            if own in rows and rows[own].role == rows[chosen].role:
                del rows[own]
        elif own in rows:
            for name in free:  # said again, as when registration and submission close together
                is_alike = rows[name].date == was.deadline and rows[name].time in (None, was.deadline_time)
                if is_alike and name not in patches and name not in timing.closes and stage != was:
                    rows[name] = _closing_with(rows[name], stage)
        elif is_edited and rows and all(rows[name].date != stage.deadline for name in timing.closes):
            blank = {"role": "registration", "evidence": ""}
            rows[own] = from_record(Milestone, blank | patches.get(own, {}) | {"date": stage.deadline})
        else:
            continue
        timing.closes[chosen or own] = key
        rows[chosen or own] = _closing_with(rows[chosen or own], stage)
    timing.schedule = dict(sorted(rows.items(), key=lambda each: (each[1].date, each[1].time or "24:00")))


def _closing_with(row: Milestone, stage: Round) -> Milestone:
    """Its sentence goes once it would contradict the row."""
    assert stage.deadline
    is_true = row.date == stage.deadline and row.time in (None, stage.deadline_time)
    start = row.start if row.start and row.start <= stage.deadline else None
    evidence = row.evidence if is_true else ""
    return replace(row, date=stage.deadline, time=stage.deadline_time, start=start, evidence=evidence)
