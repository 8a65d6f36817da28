"""How well a later notice fits a call, and which of several contests it means.

Between matches, the same host wins, then a deadline that the notice quotes, the same round, and a contest still open.
"""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum

from racecrawl.catalog.matching.names import Name, pattern_of, plain
from racecrawl.catalog.matching.pairs import are_other_events, is_similar, schools_differ, share_edition
from racecrawl.catalog.matching.profiles import Profile
from racecrawl.extract.lexicon import Lexicon

_STALE = 60  # days after a call's last date, when a notice that names no edition may mean the next
_SLACK = 3  # days by which a call may be dated after its own later notice
_OWN_EVENTS = {"region", "round", "season", "number"}
_HEAD = re.compile("(?:赛|征集|征稿|评选)$")


class Fit(IntEnum):
    NONE = 0
    POSSIBLE = 1  # only an editor can tell
    LIKELY = 2
    NAMED = 3
    CITED = 4


Rank = tuple[Fit, bool, bool, int, bool]


def fit(later: Profile, call: Profile, lexicon: Lexicon) -> Fit:
    if call.is_result or are_other_events(later, call) or _is_other_school(later, call):
        return Fit.NONE
    found = _by_name(later, call, lexicon)
    is_one_site = bool(later.site) and later.site == call.site
    if call.url in later.cited and (found or not later.subject):
        return Fit.CITED
    if not is_one_site and not _is_known_anywhere(later, call, found):
        is_anyones = not (later.site and call.site) or call.name.is_wide or bool(call.name.brand)
        return Fit.POSSIBLE if found >= Fit.LIKELY and is_anyones else Fit.NONE
    is_other_office = is_one_site and later.host != call.host and not (found == Fit.NAMED and _is_marked(later, call))
    is_part = bool((later.name.parts.keys() - call.name.parts.keys()) & _OWN_EVENTS)
    is_doubtful = later.later == "ruling" or is_other_office or is_part or not _is_timely(later, call)
    return min(found, Fit.POSSIBLE) if is_doubtful else found


def rank(later: Profile, members: Sequence[Profile], lexicon: Lexicon) -> Rank | None:
    """Of a contest, from its calls. None if the notice cannot mean it."""
    fits = [(fit(later, each, lexicon), each) for each in members]
    ranks = [
        (found, later.host == call.host, call.deadline in later.days, _shared_parts(later, call), _is_open(later, call))
        for found, call in fits
        if found
    ]
    if not ranks or any(are_other_events(later, each) for each in members):
        return None
    best = max(ranks)
    is_stranger = not best[1] and any(_is_other_school(later, each) for each in members)
    return (Fit.POSSIBLE, *best[1:]) if is_stranger else best


def choose(ranks: Mapping[int, Rank]) -> int | None:
    """The one contest that fits better than every other."""
    best = max(ranks.values(), default=None)
    firsts = [key for key, each in ranks.items() if each == best]
    return firsts[0] if best and best[0] >= Fit.LIKELY and len(firsts) == 1 else None


def says_no_more(later: Profile, call_title: str | None, lexicon: Lexicon) -> bool:
    """Than the call's title and what has happened. 大赛期间暂停开放体育馆 closes a hall, and not the contest."""
    subject = pattern_of(lexicon, "notice", "campus_round").sub("", later.subject)
    return later.is_short or is_abridged(subject, plain(call_title or "", lexicon))


def _by_name(later: Profile, call: Profile, lexicon: Lexicon) -> Fit:
    a, b = later.name, call.name
    theirs = b.full or call.subject
    is_told = len(theirs) >= 4 and theirs in later.opening
    if later.is_short and set(later.series) & set(call.series):
        return Fit.NAMED
    if not later.subject:
        if is_told:
            return Fit.NAMED
        if not a.full:
            return Fit.LIKELY if b.brand and b.brand in later.opening else Fit.POSSIBLE
    if a.brand and b.brand and a.brand not in b.full and b.brand not in a.full:
        return Fit.NONE
    ours = a.full or later.subject
    found = _compare(ours, theirs, a, b, lexicon)
    if found and is_told:
        return Fit.NAMED
    if not found and set(later.series) & set(call.series):
        return Fit.NAMED if call.is_short else Fit.POSSIBLE
    return found or (Fit.POSSIBLE if is_similar(Name(ours, brand=a.brand), Name(theirs, brand=b.brand)) else Fit.NONE)


def _compare(ours: str, theirs: str, a: Name, b: Name, lexicon: Lexicon) -> Fit:
    """A short name keeps the cup or the end of the long one: 数学竞赛 is not short for 数学建模竞赛."""
    optional = pattern_of(lexicon, "later", "optional")
    ours, theirs = (re.sub("校赛$", "赛", each) for each in (ours, theirs))
    short, long = (_HEAD.sub("", optional.sub("", each)) for each in (ours, theirs))
    if len(short) < 2:
        return Fit.POSSIBLE if a.full else Fit.NONE
    if a.is_wide and not b.is_wide:
        return Fit.POSSIBLE if long and long in short else Fit.NONE
    if ours == theirs or short == long:
        return Fit.NAMED
    cup = next((each for each in (b.brand, a.brand) if len(each) > 1 and each in ours and each in theirs), "")
    if not cup and (named := re.match(".{2,6}杯", short)) and named[0] in long:
        cup = named[0]
    if cup:
        rest = short.replace(cup, "").removeprefix("杯")
        return Fit.NAMED if is_abridged(rest, long.replace(cup, "")) else Fit.POSSIBLE
    if long.endswith(short) or (not b.full and len(short) >= 4 and short in long):
        return Fit.LIKELY
    if short.isascii() and is_abridged(short, long):
        return Fit.POSSIBLE
    return Fit.POSSIBLE if short in long or (long and long in short) else Fit.NONE


def is_abridged(short: str, long: str) -> bool:
    letters = iter(long)
    return all(each in letters for each in short)


def _is_other_school(later: Profile, call: Profile) -> bool:
    if schools_differ(later.name, call.name):
        return True
    if later.site == call.site or not (later.site and call.site):
        return False
    return (call.is_campus_round or call.is_relay) and (later.is_on_campus or later.is_campus_round)


def _is_known_anywhere(later: Profile, call: Profile, found: Fit) -> bool:
    a, b = later.name, call.name
    if found < Fit.NAMED:
        return False
    if a.school and b.school:
        return True
    is_own = later.is_on_campus and call.is_on_campus
    is_named_in_full = a.full == b.full and (b.is_wide or (b.full.isascii() and len(b.full) > 20))
    return is_named_in_full or (share_edition(a, b) and (b.is_wide or bool(b.brand)) and not is_own)


def _is_marked(later: Profile, call: Profile) -> bool:
    """Two departments of one university may each hold a singing contest."""
    return bool(call.name.is_wide or call.name.brand or set(later.name.editions) & set(call.name.editions))


def _is_timely(later: Profile, call: Profile) -> bool:
    if share_edition(later.name, call.name) or not (later.day and call.day):
        return True
    if call.day != call.deadline and later.day < call.day - _SLACK:
        return False
    last = max(call.deadline or call.day + _STALE, call.event or 0)
    return later.day <= last + _STALE


def _is_open(later: Profile, call: Profile) -> bool:
    """Or only just closed. A call without dates may be."""
    last = max(call.deadline or 0, call.event or 0)
    return not (later.day and last) or later.day <= last + _STALE // 4


def _shared_parts(later: Profile, call: Profile) -> int:
    """Only what the later notice says counts: one that names no track may mean any."""
    is_campus = later.is_campus_round and (call.is_campus_round or call.is_relay)
    return len(later.name.parts.keys() & call.name.parts.keys()) + is_campus + share_edition(later.name, call.name)
