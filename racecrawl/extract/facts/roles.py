"""What a date is for: the nearest telling word decides."""

import re
from typing import NamedTuple

from racecrawl.extract.facts.context import Context
from racecrawl.extract.lexicon import Lexicon

ENTRY_ROLES = ("registration", "submission")
_ROLES = (*ENTRY_ROLES, "other", "event")
_ENDS_AS_LABEL = re.compile(r"(?:[:|]|时间|日期)\W*$")


class Role(NamedTuple):
    name: str = ""
    word: str = ""
    place: str = ""  # clause, sentence or heading


def names_a_role(words: str, lexicon: Lexicon) -> bool:
    return any(lexicon.words("deadline", role).search(words) for role in _ROLES)


def find_role(context: Context, looks_ahead: bool, lexicon: Lexicon) -> Role:
    """`looks_ahead` is for a date like 5月1日前, where the words that follow say what is due."""
    ahead, behind = (context.clause_after, "clause", False), (context.clause_before, "clause", True)
    label, sentence = (context.label, "clause", True), (context.before, "sentence", True)
    if looks_ahead:
        order = [ahead, behind, label, (context.after, "sentence", False), sentence]
    elif context.begins_clause:
        order = [ahead, behind, label, sentence]
    else:
        order = [behind, ahead, label, sentence]
    order += [(heading, "heading", True) for heading in context.headings]
    event = Role()
    for index, (words, place, backwards) in enumerate(order):
        name, word = _nearest(words, backwards, looks_ahead, context.is_latin and place == "clause", lexicon)
        if name and name != "event":
            return Role(name, word, place)
        if name and not event.name:
            event = Role(name, word, place)
        # In 大赛于5月1日接受投稿 the contest is only the subject, and the verb is yet to come.
        awaits_verb = index == 0 and not context.is_latin and not _ENDS_AS_LABEL.search(words)
        if event.name and not looks_ahead and not awaits_verb:
            break
    return event


def _nearest(words: str, backwards: bool, looks_ahead: bool, is_latin: bool, lexicon: Lexicon) -> tuple[str, str]:
    if len(words) < 2:
        return "", ""
    found = [(role, match) for role in _ROLES for match in lexicon.words("deadline", role).finditer(words)]
    # "Contest" is said everywhere, so it gives way to any word that says more, unless that is far behind it.
    telling = [(role, match) for role, match in found if role != "event"]
    if backwards and not looks_ahead and not words.isascii():
        last_event = max((match.start() for role, match in found if role == "event"), default=-1)
        telling = [(role, match) for role, match in telling if match.end() + 6 > last_event]
    if is_latin and len(words) < 60:  # English puts the telling word anywhere: "notification of entries"
        telling = [(role, match) for role, match in telling if role == "other"] or telling
    if not found:
        return "", ""
    role, match = (max if backwards else min)(telling or found, key=lambda each: each[1].end())
    return role, match[0]
