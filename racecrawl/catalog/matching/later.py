"""Tells a later notice, such as an extension or a cancellation, from a call, and reads what it is about."""

import re
from dataclasses import replace
from datetime import timedelta
from html import unescape

from racecrawl.catalog.matching.names import pattern_of, says
from racecrawl.extract.dates.numerals import read_number
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Milestone, Notice
from racecrawl.scope.urls import identity, is_http

KINDS = ("ruling", "reinstatement", "cancellation", "extension", "change", "supplement")
_LONGEST_TITLE = 200
_SHORT_TEXT = 400
_MAX_CITED = 10
_BRAND = re.compile(r'[“「『"](?![^”」』"]*(?:通知|公告))[^”」』"]{1,20}[”」』"]')
_NOTE = re.compile(r"[【\[(][^】\])]{0,30}[】\])]")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"[至到]?(?:\d{4} ?年 ?)?\d{1,2} ?月 ?(?:\d{1,2} ?[日号]?|底)(?: ?\d{1,2}[:时点]\d{0,2})?"
    r"|\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
    rf"|\b(?:\d{{1,2}}(?:st|nd|rd|th)? {_MONTH}|{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?\b)(?:,? \d{{4}})?"
)
_PROLONGED = re.compile(
    r"(?:报名|截止|截稿|投稿|提交)[^,;。]{0,24}(?:顺延|延长|延期|延后|推迟) ?"
    r"(\d{1,2}|两|[二三]?十[一二三四五六七八九]?|[一二三四五六七八九]) ?个?(周|星期|天|日)"
)
_URL = re.compile(r"https?://[!#-&(-;=?-~]{4,500}")


def later_kind(notice: Notice, lexicon: Lexicon) -> str | None:
    """One of KINDS, or None for a call, a result or any other notice."""
    title = _unbranded(notice.title)
    if notice.kind == "list" or (notice.kind == "result" and has("results", title, lexicon)):
        return None
    is_in_full = notice.kind == "contest" and bool(notice.eligibility or notice.prize)
    is_announcing = is_in_full or has("announcing", title, lexicon)
    if kind := _kind_in(_NOTE.sub(" ", title) if is_announcing else title, lexicon):
        return kind
    # A notice that tells how to enter is a call, whatever else it says.
    if not is_announcing and len(notice.text or "") <= _SHORT_TEXT and not notice.registration_url:
        text = fold(notice.text or "")
        if has("cancelling_text", text, lexicon):
            return "cancellation"
        if has("extending_text", text, lexicon):
            return "extension"
    return None


def noted_kind(notice: Notice, lexicon: Lexicon) -> str | None:
    """What its title says, even in a note beside a call's own, such as (已取消)."""
    return _kind_in(_unbranded(notice.title), lexicon)


def has(words: str, folded: str, lexicon: Lexicon) -> bool:
    """`words` is a list of the table `later`."""
    return bool(pattern_of(lexicon, "later", words).search(folded))


def subject_of(title: str, lexicon: Lexicon) -> str:
    """The title without the words that say what has happened."""
    folded = fold(title[:_LONGEST_TITLE])
    for words in (*KINDS, "fillers"):
        folded = undated(folded) if words == "fillers" else folded  # not sooner: 至 may end a word, or begin a date
        searched = _BRAND.sub(lambda each: "_" * len(each[0]), folded)
        for found in reversed(list(pattern_of(lexicon, "later", words).finditer(searched))):
            folded = folded[: found.start()] + ("" if words != "ruling" else found[0]) + folded[found.end() :]
    return folded


def undated(text: str) -> str:
    """Folded. The year of a date is not the contest's."""
    return _DATE.sub("", fold(text))


def opening_of(notice: Notice) -> str:
    return (notice.text or "").removeprefix(notice.title or "")[:_SHORT_TEXT]


def prolonged(notice: Notice, old: Notice) -> Notice:
    """With the deadline that 顺延一周 comes to, where it names no new day itself."""
    if not old.deadline or notice.deadline not in (None, old.deadline):
        return notice
    for sentence in (*re.split(r"(?<=[。！\n])", opening_of(notice)), notice.title or ""):
        if found := _PROLONGED.search(fold(sentence)):
            count = 2 if found[1] == "两" else read_number(found[1])
            day = old.deadline + timedelta(days=count * (1 if found[2] in "天日" else 7))
            role = next((each.role for each in old.schedule if each.date == old.deadline), "registration")
            step = Milestone(role, day, sentence.strip(), time=old.deadline_time)
            notice = replace(notice, deadline=day, deadline_time=step.time, deadline_zone=old.deadline_zone)
            return replace(notice, deadline_evidence=step.evidence, schedule=[step])
    return notice


def cited_urls(notice: Notice) -> list[str]:
    found = _URL.findall(unescape(f"{notice.html or ''} {notice.text or ''}"[:50_000]))
    return list(dict.fromkeys(identity(each) for each in found if is_http(each) and each != notice.url))[:_MAX_CITED]


def _unbranded(title: str | None) -> str:
    return _BRAND.sub("_", fold((title or "")[:_LONGEST_TITLE]))


def _kind_in(title: str, lexicon: Lexicon) -> str | None:
    found = [kind for kind in KINDS if has(kind, title, lexicon)]
    if found[:1] == ["cancellation"] and {"extension", "change"} & set(found):
        return "change"  # one thing is dropped, and another is put in its place
    return found[0] if found else "change" if says("amendment", title, lexicon) else None
