"""Finds dates in folded text, without knowing what they mean.

    mention = point [connector (point | bare day)]
    point   = [time] [weekday] form [weekday] [time]

To teach it a new spelling, add one pattern to `_FORMS`, with groups named y, m and d. `_START` must match
where it begins.
"""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from racecrawl.extract.dates.clock import TIME, read_time
from racecrawl.extract.dates.numerals import ZH_NUMBER, read_number
from racecrawl.extract.dates.zones import with_zone

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = {name: day for names in ("一二三四五六日", "一二三四五六天") for day, name in enumerate(names)}
_WEEKDAYS |= {name: day for day, name in enumerate(("mon", "tue", "wed", "thu", "fri", "sat", "sun"))}
_DAYS_AHEAD = {"今": 0, "明": 1, "后": 2}
_YEAR_OFFSETS = {"今": 0, "本": 0, "明": 1, "次": 1, "翌": 1, "去": -1}
_REPUBLIC_OF_CHINA = 1911

# Text pasted from Word has spaces anywhere, even within a number.
_YEAR = r"(?:2 ?0|1 ?9) ?\d ?\d"
_ZH_YEAR = (
    rf"(?:(?:[今本明去] ?\( ?)?(?P<y>{_YEAR}|1 ?[01] ?\d|[12]\d|[89]\d"
    r"|[二一][〇○o0零九][〇○o0零一二三四五六七八九]{2}|一[〇○o0零一][〇○o0零一二三四五六七八九]|一百[零一]?十?[一二三四五六七八九]?"
    r"|[今本明次翌去]) ?\)? ?年度?[ ,]{0,2})?"
)
_ZH_MONTH = r"(?:[本今下] ?\()?(?P<m>1 ?[0-2]|0? ?[1-9]|十[一二]?|[一二三四五六七八九元])\)? {0,2}月份? {0,2}"
_ZH_DAY = rf"(?P<d>[0-3] ?\d|[1-9]|{ZH_NUMBER})"
_ZH_WEEKDAY = r"(?:(?P<week>[本这下])个?)?(?:周|星期|礼拜)(?P<w>[一二三四五六日天])"
_EN_WEEKDAY = r"(?P<w>mon|tue|wed|thu|fri|sat|sun)(?:s|rs?|(?:s|nes|rs|ur)?day)?\b\.?"
_EN_MONTH = (
    r"(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?"
    r"|may(?! (?:be|not|also|only|have|enter|apply|submit|join|take|compete|participate|register|form|win)\b)"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_EN_DAY = r"(?P<d>[0-3]?\d)(?: ?(?:st|nd|rd|th)(?![a-z]))?"
_EN_YEAR = r"(?:(?: ?, ?| )(?P<y>(?:19|20)\d\d)(?!\d))?"
_STRUCK = r"(?:~~[^~]{1,8}~~ ?)?"

# (pattern, whether it could as well be something else, such as a score or a section number)
_FORMS = [
    (rf"{_ZH_YEAR}{_ZH_MONTH}{_ZH_DAY}(?: {{0,2}}[日号]|(?![\d个周名人项所天次级届、]))", False),
    (rf"{_ZH_YEAR}{_ZH_MONTH}(?P<d>[底末])", False),
    (rf"(?P<y>{_YEAR}|1[01]\d) ?(?P<s>[-/.]) ?(?P<m>[01]?\d) ?(?P=s) ?(?P<d>[0-3]?\d)(?!\d(?!\d:))日?", False),
    (rf"(?P<y>{_YEAR}) ?年 ?(?P<m>[01]?\d)[./](?P<d>[0-3]?\d)(?!\d)日?", False),
    (r"(?P<m>[0-3]?\d)(?P<s>[-/.])(?P<d>[0-3]?\d)(?P=s)(?P<y>(?:19|20)\d\d)(?!\d)", False),
    (r"(?<![^\s(])(?P<m>[0-3]?\d)(?P<s>/|\.(?=\d\d))(?P<d>[0-3]?\d)(?P=s)(?P<y>[1-3]\d)(?![./]?\d)", True),
    (
        rf"{_EN_DAY}(?: ?(?:-|–|to|and|&) ?(?P<to>[0-3]?\d)(?:st|nd|rd|th)?)?(?: of | |-)?"
        rf"{_EN_MONTH}(?! \d\d?(?![\d:.]|\s?[ap]m)){_EN_YEAR}",
        False,
    ),
    (rf"{_EN_MONTH}(?:,(?= \d\d?[snrt]))? ?(?:the )?{_STRUCK}{_EN_DAY}(?!:?\d){_EN_YEAR}", False),
    (rf"(?P<d>end) of {_EN_MONTH}(?! \d\d?\b){_EN_YEAR}", False),
    (rf"{_ZH_WEEKDAY} ?\( ?(?P<m>1[0-2]|0?[1-9])[./月](?P<d>[0-3]?\d)[日号]? ?\)", False),
    (rf"(?=[本这下]|.{{2,3}}[上中下午晚\d:点半 ]{{0,9}}(?:[之以]?前|截止)){_ZH_WEEKDAY}", False),
    (r"(?P<days>[明后](?=[天日晚])|今(?=晚))[天日]?(?![ (,]{0,2}\d+ ?[月日/.)])", True),
    (r"(?P<month>本|这个|下个?)?月(?P<d>[底末])", True),
    (rf"(?P<month>本|这个|下个?)月 ?{_ZH_DAY} ?[日号]", False),
    (
        r"(?P<m>1[0-2]|0?[1-9]|[1-3]\d(?=/))(?P<s>[/.])(?P<d>[0-3]?\d)"
        r"(?![\d%]|[/.]\d| ?[万亿元分倍米公个人名]"
        r"|[ -]?(?:[ap]\.?m|k?[mg]b?|k|mi|miles?|kilomet\w+|met(?:er|re)s?|hours?|hrs|inch(?:es)?|million|on)\b)日?",
        True,
    ),
    (r"(?<![前后第每满])(?P<d>[0-3]?\d) ?[日号](?![楼馆门线内])", True),
]
_COMPILED = [(re.compile(pattern), is_doubtful) for pattern, is_doubtful in _FORMS]
_IN_WORDS = [each for each in _COMPILED if _EN_MONTH in each[0].pattern]  # the only ones that begin with a letter
# Where a form may begin. Trying every form at every character would cost ten times as much.
# The first line names every first character, which the engine scans for quickly; the rest is tried only there.
_START = re.compile(
    r"[\d今本明次翌去这下后周星一二三四五六七八九十元月jfmasonde](?<![a-z]{2})(?<=(?="
    r"(?<![\d.])(?<![a-z\d]/)(?<![a-z_=])\d(?=[\d ]{0,6}[年月日号/.)-]|\d?(?:st|nd|rd|th| ?[–&]| ?[a-z]{2}))"
    r"|(?<=\d\.)(?<![\d.]\d\.)\d(?=[\d ]{0,6}[年月])|(?<=[a-z]\.)\d"
    r"|[今本明次翌去这下后][ (年月周星礼个天日晚]|(?<![每至到~(-])(?:周|星期)[一二三四五六日天]"
    r"|[二一][〇○o0零九一百]|[一二三四五六七八九十元][一二]? ?月|月[底末]"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|end of"
    r").)"
)
_WEEKDAY = re.compile(
    r" {0,2}(?:\( ?(?:本|下)?(?:周|星期|礼拜)? ?([一二三四五六日天]|mon|tue|wed|thu|fri|sat|sun)"
    r"[a-z.]{0,6} ?(?:\)|(?=,))"
    r"|,? ?(?:周|星期|礼拜)([一二三四五六日天])|\((?:第?[^()]{1,6}周[^()]{0,7}|含[^()]{0,3})\))"
)
_TIME_AFTER = re.compile(rf"(?:[ ,t(@]|at |by |\bbefore |北京时间){{0,4}}{TIME}")
_TIME_BEFORE = re.compile(rf"(?<![\d:.]){TIME},? (?:on )?(?:the )?$")
_WEEKDAY_BEFORE = re.compile(rf"\b{_EN_WEEKDAY},? (?:the )?$")
# A ~~ straight after a date belongs to a deletion, and joins no range.
_CONNECTOR = re.compile(
    r"(?! {0,2}~~) {0,2}(?:起|开始)?[ ,]{0,2}(?:[-–—―─~]{1,3}|至|到|、(?=\d\d?[日号])"
    r"|(?P<and>and)\b|(?:to|until|till|through|thru)\b) {0,2}"
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
)
# The time may lead the end of a range too: to 5pm on 4 April.
_LEADING_TIME = re.compile(rf"{TIME},? (?:on )?(?:{_EN_WEEKDAY},? )?")
_MOVED_FROM = re.compile(r"(?:extended|postponed|moved|changed|forward|back) from $")
_REPLACEMENT = re.compile(r" ?~~[ (→]{0,3}(?:~~)?")
_BARE_DAY = re.compile(
    rf"{_ZH_DAY}(?: ?[日号]|(?:st|nd|rd|th)?(?! ?[\d点时月年/]| ?[:.] ?\d|\s?[ap]m\b|[a-z])){_EN_YEAR}"
)


@dataclass(slots=True)
class Point:
    """A date as written. What it leaves out is None."""

    year: int | None = None
    month: int | None = None
    day: int | None = None  # 0 for the month's last
    years_ahead: int | None = None
    months_ahead: int = 0
    weeks_ahead: int | None = None
    days_ahead: int | None = None
    weekday: int | None = None
    time: str | None = None
    may_be_day_first: bool = False  # as 03/04/2025 may

    def in_year(self, year: int) -> date | None:
        try:
            return date(year, self.month or 0, self.day or calendar.monthrange(year, self.month or 0)[1])
        except ValueError:
            return None

    def complete(self) -> date | None:
        return self.in_year(self.year) if self.year and not self.may_be_day_first else None


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    last: Point
    first: Point | None = None  # set for a range
    is_doubtful: bool = False
    is_correction: bool = False  # `first` is struck out or moved, and `last` replaces it


def find_mentions(folded: str) -> Iterator[Mention]:
    position = previous_end = 0
    while start := _START.search(folded, position):
        mention = _point_at(folded, start.start())
        if mention is None:
            position = start.start() + 1
            continue
        _read_head(mention, folded, previous_end)
        connector = None if mention.first else _CONNECTOR.match(folded, mention.end)
        if connector and (not connector["and"] or folded.endswith("between ", 0, mention.start)):
            is_moved = _MOVED_FROM.search(folded, max(mention.start - 24, 0), mention.start)
            _extend(mention, folded, connector.end(), is_correction=bool(is_moved))
        while (gap := _REPLACEMENT.match(folded, mention.end)) and is_struck(folded, mention.end):
            if not _extend(mention, folded, gap.end(), is_correction=True):
                break
        mention.start, mention.end = with_zone(folded, mention.start, mention.end, previous_end)
        position = previous_end = mention.end
        yield mention


def is_struck(folded: str, position: int) -> bool:
    """Whether the position lies between ~~ and ~~, which is how a page's struck-out text is kept."""
    line = folded[max(position - 400, 0) : position].rpartition("\n")[2]
    return line.count("~~") % 2 == 1 and "~~" in folded[position : position + 200]


def _point_at(folded: str, start: int) -> Mention | None:
    for form, is_doubtful in _IN_WORDS if "a" <= folded[start : start + 1] <= "z" else _COMPILED:
        if (match := form.match(folded, start)) and (point := _read_point(match.groupdict())):
            mention = Mention(start, _read_tail(point, folded, match.end()), point, is_doubtful=is_doubtful)
            if last_day := match.groupdict().get("to"):
                mention.first = Point(point.year, point.month, point.day)
                point.day = int(last_day)
            return mention
    return None


def _extend(mention: Mention, folded: str, position: int, is_correction: bool) -> bool:
    """Takes in the date at `position`, if there is one."""
    first = mention.last
    time = _LEADING_TIME.match(folded, position)
    if other := _point_at(folded, time.end() if time else position):
        mention.last, mention.end = other.last, other.end
        other.last.time = read_time(time) if time else other.last.time
        mention.is_doubtful &= other.is_doubtful
    elif (bare := _BARE_DAY.match(folded, position)) and 1 <= (day := read_number(bare["d"])) <= 31:
        mention.last = Point(int(bare["y"]) if bare["y"] else None, day=day)
        mention.end = _read_tail(mention.last, folded, bare.end())
    else:
        return False
    mention.first, mention.is_correction = first, is_correction
    return True


def _read_point(groups: dict[str, str | None]) -> Point | None:
    if days := groups.get("days"):
        return Point(days_ahead=_DAYS_AHEAD[days])
    if "d" not in groups:
        weeks_ahead = {"本": 0, "这": 0, "下": 1}.get(groups["week"] or "")
        return Point(weeks_ahead=weeks_ahead, weekday=_WEEKDAYS[str(groups["w"])])
    point = Point(months_ahead=int((groups.get("month") or "").startswith("下")))
    year, month, day = groups.get("y"), groups.get("m"), str(groups["d"])
    if year in _YEAR_OFFSETS:
        point.years_ahead = _YEAR_OFFSETS[str(year)]
    elif year:
        number = read_number(year)
        point.year = number + (0 if number > 1900 else _REPUBLIC_OF_CHINA if number >= 80 else 2000)
    if month:
        point.month = _MONTHS.index(month[:3]) + 1 if month[:3] in _MONTHS else read_number(month)
    is_month_end = day in ("底", "末", "end")
    point.day = 0 if is_month_end else read_number(day)
    separator = groups.get("s")
    if point.month and separator and next(iter(groups)) == "m" and (year or separator == "/"):  # either order is in use
        if point.month > 12 or (separator == "." and point.day <= 12 and len(year or "") == 4):
            point.month, point.day = point.day, point.month
        else:
            point.may_be_day_first = point.day <= 12 and point.day != point.month
    is_valid = (point.month is None or 1 <= point.month <= 12) and (1 <= point.day <= 31 or is_month_end)
    return point if is_valid else None


def _read_head(mention: Mention, folded: str, earliest: int) -> None:
    """English may lead with the time and the weekday: 5pm on Friday, 30 May."""
    if mention.start < 2 or folded[mention.start - 1] != " " or not folded[mention.start - 2].isascii():
        return
    point = mention.first or mention.last
    if weekday := _WEEKDAY_BEFORE.search(folded, max(mention.start - 16, earliest), mention.start):
        point.weekday, mention.start = _WEEKDAYS[weekday["w"]], weekday.start()
    if not point.time and (time := _TIME_BEFORE.search(folded, max(mention.start - 44, earliest), mention.start)):
        point.time, mention.start = read_time(time), time.start() + time[0].startswith(" ")


def _read_tail(point: Point, folded: str, end: int) -> int:
    for _ in range(2):  # the weekday stands before or after the time
        if weekday := _WEEKDAY.match(folded, end):
            point.weekday, end = _WEEKDAYS.get(weekday[1] or weekday[2], point.weekday), weekday.end()
        if not point.time and (time := _TIME_AFTER.match(folded, end)) and (clock := read_time(time)):
            point.time, end = clock, time.end()
            if (connector := _CONNECTOR.match(folded, end)) and (hours := _TIME_AFTER.match(folded, connector.end())):
                until = read_time(hours) or clock  # 9:00-17:00 on one day
                point.time, end = until if until > clock else read_time(hours, is_evening=True) or until, hours.end()
    return end
