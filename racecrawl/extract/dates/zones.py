"""Time zones as notices name them. Each becomes an IANA name, or an offset such as -12:00."""

import re

# People write PST all year round, so an abbreviation stands for its place and not for its offset.
_NAMES = {
    "-12:00": "aoe|anywhere[ -]on[ -](?:the )?earth",
    "UTC": "utc|gmt|(?:coordinated universal|universal|greenwich mean) time|(?:协调世界|世界协调|世界标准)时间?"
    "|格林[尼威]治(?:标准)?时间",
    "Asia/Shanghai": "bjt|(?:beijing|china|shanghai)(?: standard)? time|(?:北京|中国|中国标准)时间|东八区(?:时间)?",
    "Asia/Taipei": "(?:taipei|taiwan)(?: standard)? time|[台臺][北湾灣]时间",
    "Asia/Hong_Kong": "hkt|hong kong time|香港时间",
    "Asia/Macau": "maca[ou] time|澳[门門]时间",
    "Asia/Singapore": "sgt|singapore(?: standard)? time|新加坡时间",
    "Asia/Tokyo": "jst|(?:japan|tokyo)(?: standard)? time|(?:日本|东京)时间",
    "Asia/Seoul": "kst|(?:korean?|seoul)(?: standard)? time|[韩韓]国时间",
    "Asia/Kolkata": "ist|indian?(?: standard)? time|印度时间",
    "Europe/London": "bst|(?:uk|london|british(?: summer)?) time|(?:英国|[伦倫]敦)时间",
    "Europe/Paris": "ces?t|(?:central european(?: summer| standard)?|paris|brussels|berlin) time|(?:中[欧歐]|巴黎)时间",
    "Europe/Athens": "ees?t|eastern european(?: summer)? time",
    "Australia/Sydney": "ae[sd]?t|(?:australian eastern(?: standard| daylight)?|sydney|melbourne) time|悉尼时间",
    "Pacific/Auckland": "nz[sd]?t|new zealand time",
    "America/New_York": "e[sd]t|et(?! al)|(?:us )?eastern(?: standard| daylight)? time|new york time"
    "|(?:美国?东部?|[纽紐]约)(?:标准)?时间",
    "America/Chicago": "c[sd]?t|(?:us )?central(?: standard| daylight)? time|美国?中部时间",
    "America/Denver": "m[sd]t|mountain(?: standard| daylight)? time",
    "America/Los_Angeles": "p[sd]?t|(?:us )?pacific(?: standard| daylight)? time"
    "|(?:美国?西部?|(?:美国)?太平洋)(?:标准)?时间",
}
# These name a zone only straight after a time of day.
_AFTER_A_TIME = {"eastern": "America/New_York", "central": "America/Chicago", "pacific": "America/Los_Angeles"}
_OFFSET = r"(?:utc|gmt) ?([+−–-]) ?(1[0-4]|0?\d)(?::?([0-5]\d))?(?!\d)"
_NAMED = rf"(?<![a-z])(?:{_OFFSET}|{'|'.join(_NAMES.values())})(?![a-z])"

_BEFORE = re.compile(rf"\(?{_NAMED}\)?[ ,:]{{0,2}}$")
_AFTER = re.compile(rf"[ ,]{{0,2}}(\( ?)?{_NAMED}(?:[ ,/]{{1,2}}\(?{_NAMED}\)?)?(?(1) ?\)?)")
_ANYWHERE = re.compile(_NAMED)
_BARE = re.compile(rf"[\dm.)] \(?({'|'.join(_AFTER_A_TIME)})\b|:\d\d(z\b|[+-](?:0\d|1[0-4]):[0-5]\d$)")
_ASIDE = re.compile(r"[^\d\n(。.;]{0,4}\([^()\n]{2,40}\)")  # 5月1日前(北京时间)
_HEAD = re.compile(r"\([^()\n]{2,30}\)[\s:|]*$")  # Deadline (AoE): 1 May
_FOR_ALL = (
    "all deadlines",
    "all the deadlines",
    "deadlines are",
    "all times",
    "all dates",
    "times are",
    "时间均",
    "时间以",
)
_IN_CHINA = re.compile(r"[一-鿿]|china|beijing|shanghai")


def with_zone(folded: str, start: int, end: int, earliest: int) -> tuple[int, int]:
    """A date's span with the zone beside it, which would otherwise part the date from the words about it."""
    if folded.endswith(("时间", "时区", "time", ")", "utc", "gmt", "aoe", "8"), 0, _skip_back(folded, start)):
        before = _BEFORE.search(folded, max(start - 32, earliest), start)
        start = before.start() + (before[0][0] == "(" and ")" not in before[0]) if before else start
    after = _AFTER.match(folded, end)
    return start, after.end() if after else end


def _skip_back(folded: str, position: int) -> int:
    return position - len(tail := folded[max(position - 2, 0) : position]) + len(tail.rstrip(" ,:"))


def zone_of(folded: str, mentions: list[tuple[tuple[int, int], str]]) -> str | None:
    """Takes the spans and labels of one moment's mentions. Failing them, one zone may be given for all dates."""
    for (start, end), label in mentions:
        if zone := _read(folded[start:end], folded):
            return zone
        if bare := _BARE.search(folded[start:end]):
            return _AFTER_A_TIME[bare[1]] if bare[1] else "UTC" if bare[2] == "z" else bare[2]
        aside, head = _ASIDE.match(folded, end), _HEAD.search(folded, max(start - 40, 0), start)
        if zone := _read(" ".join([aside[0] if aside else "", head[0] if head else "", label]), folded):
            return zone
    for words in _FOR_ALL:
        if (at := folded.find(words)) >= 0 and (zone := _read(folded[at : at + 90].partition("\n")[0], folded)):
            return zone
    return None


def _read(words: str, folded: str) -> str | None:
    if not (match := _ANYWHERE.search(words)):
        return None
    if match[1]:
        return f"{'+' if match[1] == '+' else '-'}{int(match[2]):02}:{match[3] or '00'}"
    if match[0] == "cst" and _IN_CHINA.search(folded):  # China Standard Time, as well as Central
        return "Asia/Shanghai"
    return next(zone for zone, names in _NAMES.items() if re.fullmatch(names, match[0]))
