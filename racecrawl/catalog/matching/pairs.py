"""Judges two notices. Each function gives the same answer whichever of them came first."""

from racecrawl.catalog.matching.names import Name, read_name
from racecrawl.catalog.matching.profiles import SEASON, SKETCH, Profile
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Notice

SAME = "same"
_NEAR = 45  # days between a notice and its repost
_LONGEST_EDITION = 450  # days from the first call to the last result


def conflict(one: Profile, other: Profile) -> bool:
    """They can never stand in one contest, whatever else joins them."""
    a, b = one.name, other.name
    if are_other_events(one, other):
        return True
    if one.is_result or other.is_result:
        result, call = (one, other) if one.is_result else (other, one)
        is_early = (
            not call.is_result and result.day and call.day and call.day != call.deadline and result.day < call.day
        )
        return bool(is_early and not share_edition(a, b)) or schools_differ(a, b)
    if schools_differ(a, b):
        return True
    if _is_one_body(one, other) or not (_is_schools_own(one) and _is_schools_own(other)):
        return False
    if one.is_campus_round and other.is_campus_round:
        return not (_has_same_text(one, other) and one.deadline == other.deadline)
    return _deadlines_differ(one, other)


def are_other_events(one: Profile, other: Profile) -> bool:
    """Other editions or parts, whoever holds them."""
    a, b = one.name, other.name
    if _disjoint(a.editions, b.editions) or _disjoint(a.years, b.years) or one.is_for_helpers != other.is_for_helpers:
        return True
    if _gap(one, other) > (_LONGEST_EDITION if share_edition(a, b) else SEASON):
        return True
    return any(b.parts.get(kind, part) != part for kind, part in a.parts.items())


def is_posted_again(one: Profile, other: Profile, *, is_first_gone: bool = False) -> bool:
    """A site's own call once more, with a later deadline. A monthly contest's next call comes after the last closed."""
    old, new = sorted((one, other), key=lambda each: each.deadline or 0)
    if not (old.host and old.host == new.host and old.name.full and old.name == new.name):
        return False
    if not (old.deadline and new.deadline and old.day and new.day) or old.deadline == new.deadline:
        return False
    if is_first_gone:
        return new.day - old.deadline <= _NEAR or new.day == new.deadline
    return old.day < new.day <= old.deadline and _has_same_text(old, new, share=0.5)


def is_next_edition(old: Notice, new: Notice, lexicon: Lexicon) -> bool:
    """Of two versions of one page. A corrected year in the title leaves the deadline where it was."""
    if old.deadline and new.deadline and abs((new.deadline - old.deadline).days) <= 2 * _NEAR:
        return False
    a, b = (read_name(each.title or "", lexicon) for each in (old, new))
    is_reposted = old.published and new.published and (new.published - old.published).days > SEASON
    return _disjoint(a.editions, b.editions) or _disjoint(a.years, b.years) or bool(is_reposted and new.deadline)


def verdict(one: Profile, other: Profile) -> str | None:
    """SAME, or the reason to suggest them, or None."""
    if one.url and one.url == other.url:
        return SAME
    if conflict(one, other):
        return None
    a, b = one.name, other.name
    if is_posted_again(one, other):
        return SAME
    has_same_text = _has_same_text(one, other)
    is_known = _is_known_by_name(a, b) or _is_one_body(one, other) or not (one.url and other.url)
    if _has_same_name(a, b) and (is_known or has_same_text):
        return _doubt(one, other, has_same_text) or SAME
    if (one.is_short or other.is_short) and set(one.series) & set(other.series) and _is_one_body(one, other):
        is_dated = share_edition(a, b) or (one.deadline and one.deadline == other.deadline)
        return "part" if a.parts != b.parts else SAME if is_dated else "name"
    if _are_pages_of_one_event(one, other):
        return SAME
    if one.link and one.deadline and (one.link, one.deadline) == (other.link, other.deadline):
        is_translation = a.full and b.full and a.full.isascii() != b.full.isascii()
        return SAME if is_translation and share_edition(a, b) and not (a.parts or b.parts) else "link"
    if a.brand and b.brand and a.brand not in b.full and b.brand not in a.full and not (a.is_wide and b.is_wide):
        return None
    if is_known and is_similar(a, b):
        return "similar"
    return "text" if has_same_text else None


def _doubt(one: Profile, other: Profile, has_same_text: bool) -> str | None:
    """Why two notices of one name may still be two contests."""
    a, b = one.name, other.name
    is_sequel = any(each.is_result or each.is_amendment for each in (one, other))
    has_round = one.is_campus_round != other.is_campus_round
    parts = (a.parts.keys() ^ b.parts.keys()) - ({"stage", "number"} if is_sequel else set())
    if parts or (a.tail != b.tail and not is_sequel and not (has_same_text and not (a.tail and b.tail))):
        return "part"
    is_dated, is_wide = share_edition(a, b), a.is_wide and b.is_wide
    has_same_deadline = bool(one.deadline) and one.deadline == other.deadline
    has_same_edition = bool(a.editions and b.editions)
    if _is_one_body(one, other):
        is_unique = (is_dated and is_wide) or (has_same_edition and bool(a.brand or a.school))
    else:  # each school may have set a deadline of its own
        is_unique = is_dated and is_wide and not (one.is_on_campus and other.is_on_campus)
    if _deadlines_differ(one, other) and not (is_sequel or has_round or is_unique):
        return "deadline"
    if not (is_wide or (a.school and b.school)):
        if one.organizers and other.organizers and not _share_organizer(one, other):
            return "name"
        is_one_speaker = bool(one.host) and one.host == other.host
        is_branded = bool(a.brand or b.brand) and (is_dated or _is_one_body(one, other))
        is_copy = has_same_text or (has_same_deadline and _is_one_body(one, other))
        if not (is_one_speaker or is_branded or is_copy or (is_dated and _share_organizer(one, other))):
            return "name"
    if not (is_sequel or is_wide or has_same_edition) and _gap(one, other) > 2 * _NEAR:
        return "name"  # held each term
    is_near = bool(one.day and other.day) and _gap(one, other) <= (SEASON if is_sequel or is_wide else _NEAR)
    return None if is_dated or is_near or has_same_deadline or has_same_text else "name"


def _is_schools_own(profile: Profile) -> bool:
    return profile.is_campus_round or profile.is_relay or (profile.is_amendment and profile.is_on_campus)


def _are_pages_of_one_event(one: Profile, other: Profile) -> bool:
    """Such as "Rules" and "How to enter". A school's site is about many events."""
    if one.heading == other.heading or (one.name.full and other.name.full) or one.is_on_campus:
        return False
    dates = (one.host, one.deadline, one.event)
    is_named = all(each.heading or each.name.full for each in (one, other))
    return is_named and all(dates) and dates == (other.host, other.deadline, other.event)


def _has_same_name(a: Name, b: Name) -> bool:
    """A sponsor's name is often left out of a well-known contest's."""
    is_unsponsored = a.core == b.core and a.is_wide and not (a.brand and b.brand) and share_edition(a, b)
    return bool(a.full) and (a.full == b.full or is_unsponsored)


def _is_known_by_name(a: Name, b: Name) -> bool:
    has_brand = (a.brand and a.brand in b.full) or (b.brand and b.brand in a.full)
    is_long = a.full.isascii() and min(len(a.full), len(b.full)) > 20
    return bool((a.is_wide and b.is_wide) or (a.school and b.school) or has_brand or is_long)


def is_similar(a: Name, b: Name) -> bool:
    short, long = sorted((a.full, b.full), key=len)
    if len(short) < 3:
        return False
    if short in long or (len(a.brand) > 2 and a.brand == b.brand):
        return True
    one, other = ({name[at : at + 2] for at in range(len(name) - 1)} for name in (short, long))
    return 2 * len(one & other) >= 0.65 * (len(one) + len(other))


def _is_one_body(one: Profile, other: Profile) -> bool:
    is_one_school = bool(one.name.school) and one.name.school == other.name.school
    return (
        is_one_school
        or (bool(one.site) and one.site == other.site)
        or (not one.name.is_wide and _share_organizer(one, other))
    )


def _share_organizer(one: Profile, other: Profile) -> bool:
    """On different sites, a bare "Youth League Committee" is two bodies."""
    shortest = 2 if one.site and one.site == other.site else 7
    return any((a in b or b in a) and min(len(a), len(b)) >= shortest for a in one.organizers for b in other.organizers)


def _has_same_text(one: Profile, other: Profile, share: float = 0.7) -> bool:
    if len(set(one.sketch).intersection(other.sketch)) < share * len(one.sketch):  # most pairs end here
        return False
    smallest = sorted({*one.sketch, *other.sketch})[:SKETCH]
    return len(smallest) >= 4 and len(set(smallest).intersection(one.sketch, other.sketch)) >= share * len(smallest)


def schools_differ(a: Name, b: Name) -> bool:
    return a.school not in b.school and b.school not in a.school


def _deadlines_differ(one: Profile, other: Profile) -> bool:
    return bool(one.deadline and other.deadline) and one.deadline != other.deadline


def share_edition(a: Name, b: Name) -> bool:
    return bool(set(a.editions) & set(b.editions) or set(a.years) & set(b.years))


def _disjoint(one: list[int], other: list[int]) -> bool:
    return one != other and bool(one and other) and set(one).isdisjoint(other)


def _gap(one: Profile, other: Profile) -> int:
    if one.deadline and one.deadline == other.deadline and one.deadline in (one.day, other.day):
        return 0  # an undated notice has its deadline for a day
    return abs(one.day - other.day) if one.day and other.day else 0
