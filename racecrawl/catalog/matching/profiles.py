"""What is compared of a notice, and the keys under which its likes are found."""

import re
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import date
from hashlib import blake2b
from typing import Any
from zlib import crc32

from racecrawl.catalog.matching.later import cited_urls, later_kind, noted_kind, opening_of, subject_of, undated
from racecrawl.catalog.matching.names import Name, pattern_of, plain, read_name, says
from racecrawl.catalog.matching.series import Series, SeriesIndex, shipped_series
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Notice
from racecrawl.scope.urls import host_of, identity, is_http

SEASON = 270  # days: notices further apart belong to different years
SKETCH = 16
_PHRASE = re.compile(r"[一-鿿\d]{6,}|[a-z][a-z ]{20,}")
_SITE = re.compile(r"[^.]+\.(?:(?:edu|ac|gov|org|com|co|net|github)\.[a-z]{2}|[a-z]+)$")


@dataclass
class Profile:
    name: Name
    url: str
    host: str  # empty where it says nothing of who is speaking
    site: str  # the host's domain
    link: str  # where to register
    organizers: list[str]
    day: int | None  # of publication, else of the deadline
    deadline: int | None
    sketch: list[int]  # the smallest hashes of its phrases
    is_result: bool
    is_amendment: bool
    is_campus_round: bool
    is_relay: bool
    is_on_campus: bool  # a school's site has it
    heading: str  # its title, if that names no contest: "Rules"
    event: int | None
    _: KW_ONLY
    is_for_helpers: bool = False  # it calls for judges or volunteers
    subject: str = ""  # what its title is about, where it is a later notice or names no contest
    series: list[int] = field(default_factory=list)  # those that its title may name
    is_short: bool = False  # its title has only a short name of that series, such as 美赛
    later: str = ""  # the kind of a later notice, which alone has the fields below
    is_of_contest: bool = False  # and not of opening hours, say
    opening: str = ""  # of its text
    cited: list[str] = field(default_factory=list)  # the addresses that it links to
    days: list[int] = field(default_factory=list)  # those of its schedule

    def to_record(self) -> dict[str, Any]:
        return vars(self) | {"name": vars(self.name)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Profile":
        values: dict[str, Any] = {**record, "name": Name(**record["name"])}
        return cls(**values)


def profile_of(notice: Notice, lexicon: Lexicon, series: SeriesIndex | None = None) -> Profile:
    url, link = (each if each and is_http(each) else "" for each in (notice.url, notice.registration_url))
    host, site = speaker_of(url, lexicon)
    day = notice.published or notice.deadline
    later = later_kind(notice, lexicon)
    title = subject_of(notice.title or "", lexicon) if later else notice.title or ""
    name, heading = read_name(title, lexicon), ""
    named = (series or shipped_series()).candidates(title)
    is_short = bool(named) and _is_short(title, named, lexicon)
    if not (later or name.full or is_short) and len(notice.title or "") <= 12:
        name, heading = _name_in(notice.text or "", day, lexicon) or name, notice.title or ""
    phrases = _PHRASE.findall(fold((notice.text or "")[:4000]))
    events = [each.date.toordinal() for each in notice.schedule if each.role == "event"]
    profile = Profile(
        name=name,
        url=url and identity(url),
        host=host,
        site=site,
        link=link and identity(link),
        organizers=[fold(each[:60]) for each in notice.organizers[:10]],
        day=day.toordinal() if day else None,
        deadline=notice.deadline.toordinal() if notice.deadline else None,
        sketch=sorted({crc32(each.encode()) for each in phrases})[:SKETCH],
        is_result=notice.kind == "result" and not later,
        is_amendment=bool(later or noted_kind(notice, lexicon)),
        is_campus_round=says("campus_round", notice.title, lexicon),
        is_relay=says("relay", notice.title, lexicon),
        is_on_campus=is_campus_site(site),
        heading=heading,
        event=min(events, default=None),
        is_for_helpers=says("helpers", notice.title, lexicon),
        subject=plain(title, lexicon) if later or not name.full else "",
        series=[each.id for each in named],
        is_short=is_short,
    )
    return _with_text(profile, notice, later, lexicon) if later else profile


def _is_short(title: str, named: tuple[Series, ...], lexicon: Lexicon) -> bool:
    words = plain(subject_of(pattern_of(lexicon, "notice", "campus_round").sub("", fold(title)), lexicon), lexicon)
    aliases = {plain(alias, lexicon).removesuffix("赛") for each in named for alias in each.aliases}
    return words.removesuffix("赛") in aliases


def _with_text(profile: Profile, notice: Notice, kind: str, lexicon: Lexicon) -> Profile:
    """A later notice often leaves the edition, or the whole name, to its text."""
    opening, name = opening_of(notice), profile.name
    told = _name_in(undated(opening), notice.published, lexicon)
    if told and not profile.subject:
        name = replace(told, parts=told.parts | name.parts)
    elif told and name.core and name.core in told.full:
        name = replace(name, editions=name.editions or told.editions, years=name.years or told.years)
    days = [each.date.toordinal() for each in notice.schedule]
    is_of_contest = notice.kind == "contest" or bool(name.full or profile.series)
    profile = replace(profile, name=name, later=kind, is_of_contest=is_of_contest)
    return replace(profile, opening=plain(opening, lexicon), cited=cited_urls(notice), days=days)


def speaker_of(url: str | None, lexicon: Lexicon) -> tuple[str, str]:
    """Its host and that host's domain. Both are empty where they say nothing of who is speaking."""
    host = host_of(url) if url and is_http(url) else ""
    if host in lexicon.section("matching")["notice"]["shared_hosts"]:
        host = ""
    return host, found[0] if (found := _SITE.search(host)) else host


def is_campus_site(site: str) -> bool:
    return bool(re.search(r"\.(?:edu|ac)(?:\.|$)", site))


def _name_in(text: str, day: date | None, lexicon: Lexicon) -> Name | None:
    """A page of an event's own site names the event only in its text. A far year is no edition, but an age limit."""
    for line in re.split(r"[\n。.]", text[:600]):
        name = read_name(line, lexicon)
        is_current = not day or all(abs(year - day.year) <= 1 for year in name.years)
        if len(name.full) > 4 and (name.years or name.editions) and is_current:
            return replace(name, tail="", parts={kind: part for kind, part in name.parts.items() if kind != "number"})
    return None


def keys_of(profile: Profile) -> set[int]:
    """From narrow to broad: where thousands share a name, the broad keys are full and the narrow ones still work."""
    name = profile.name
    # Two days within a season of each other share one of these years.
    days = [profile.day - SEASON // 2, profile.day + SEASON // 2] if profile.day else []
    years = {date.fromordinal(min(max(day, 1), date.max.toordinal())).year for day in days} | set(name.years)
    keys: list[tuple[object, ...]] = [("url", profile.url)] if profile.url else []
    if name.full:
        keys += [(name.core,), (name.full, name.editions, name.years, name.parts, name.school, profile.site)]
        for when in (*name.editions, *years):
            keys += [(name.full, when), (name.core, when, profile.site)]
        # Names that differ in a word still begin or end alike.
        for when in name.editions[:1] + sorted(years)[-1:]:
            keys += [("start", name.full[:5], when), ("end", name.core[-5:], when)]
        keys += [("brand", name.brand)] if name.brand else []
    keys += [("series", each, when, profile.site) for each in profile.series for when in years]
    keys += [("text", each) for each in profile.sketch[:2]]
    keys += [("dates", profile.host, profile.deadline, profile.event)] if profile.deadline and profile.event else []
    keys += [("link", profile.link, profile.deadline)] if profile.link and profile.deadline else []
    return set(map(hashed, keys))


def hashed(key: tuple[object, ...]) -> int:
    return int.from_bytes(blake2b(ascii(key).encode(), digest_size=8).digest(), signed=True)
