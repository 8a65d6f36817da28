"""What a notice says, without what changes at every visit."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

from racecrawl.extract.patterns import guarded
from racecrawl.items import Notice, to_record
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES
from racecrawl.scope.urls import identity, suffix_of

# A counter or a clock stands apart from the words around it. Within a sentence, a number is part of what is said.
_OPENS = r"(?<![^\s|｜/·•(（\[【。\d)）\]】])"
_NUMBER = r"(?<!\d)\d[\d,.]{0,12} ?[万kw]?\+?"
_COUNT = rf"[(（\[【]? ?(?:{_NUMBER})? ?[)）\]】]? ?(?:人?次|人|times)?"
_READ_WORDS = "浏览|瀏覽|点击|點擊|阅读|閱讀|访问|訪問|点阅|點閱|查看|下载|下載|人气|人氣|点赞|评论"
_READ = f"(?:{_READ_WORDS})"
_NAMES = "mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_STAMP = rf"(?:[\d:：/.,年月日时分秒 +-]|星期.|周.|[上下]午|[ap]m|utc|gmt|z\b|t\d|(?:{_NAMES})[a-z]{{0,6}}\b){{4,40}}"
_SPAN = r"(?:\d{1,4} ?(?:天|小?时|分钟?|秒) ?){1,4}"
_NOW = (
    "今天是|今日是|现在是|(?:当前|现在|系统|服务器|访问|打印|(?:页面)?生成|(?:最后|最近)?更新)(?:时间|日期)是?"
    "|today is|(?:current|server|local) (?:time|date)|(?:page )?generated(?: at| on)?|last updated(?: at| on)?"
)
_NEXT_LABEL = rf"[^\W\d]{{2,9}} ?[:：]|\d{{4}}[-/.年]|分享|打印|字[体号]|收藏|views?\b|{_READ}|{_NOW}"
_CLOSES = rf"(?= ?(?:$|[|｜/·•(（)）\[【\]】。])|(?:[ ，,；;] ?| ?(?={_READ}))(?:{_NEXT_LABEL}))"
_COUNTERS = [
    rf"{_READ}(?:次数|次數|人次) ?[:：] ?{_COUNT}",
    rf"{_OPENS}(?:本文|本页|总|累计)?已?被?{_READ}(?:次数|次數|人次|人数|[数數量率])? ?[:：]? ?{_COUNT}",
    rf"{_OPENS}(?:本文|本页)?(?:已有|共有)? ?{_NUMBER} ?(?:人?次|人)?已?{_READ}过?",
    rf"您是(?:本站|本页)?的?第 ?{_NUMBER} ?[位个](?:访问者|访客|浏览者|读者)",
    rf"(?<![a-z])(?<![a-z] )(?:page |total )?(?:views?|hits|clicks|visits|reads|viewed) ?:? ?{_COUNT}",
    rf"{_OPENS}(?<![a-z] ){_NUMBER} ?(?:views?|hits|reads|comments?)",
    rf"(?:{_OPENS}|(?<=[，,；;！!]))(?:{_NOW}) ?[:：]? ?{_STAMP}",
    rf"{_OPENS}\d{{1,3}} ?(?:(?:秒|分钟|小时|天)前|(?:second|minute|hour|day)s? ago)",
    rf"{_OPENS}(?:距离?\w{{0,10}}(?:还有|还剩|仅剩)|倒计时) ?[:：]? ?{_SPAN}",
    # Alone on its line and exact to the second, as no appointment is.
    r"^(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日? ?(?:星期. )?)?\d\d?:(?![03]0:00|59:59)\d\d:\d\d$",
]
# The first test spares the inside of Latin words, where none can begin.
_VOLATILE = re.compile(rf"(?!(?<=[a-z])[ -~]){guarded('|'.join(_COUNTERS))}{_CLOSES}", re.I | re.M)
# `_VOLATILE` is slow, and is tried only on a line that holds one of these words or ends as a clock does.
_SIGNS = re.compile(
    f"{_READ_WORDS}|您是|今天是|今日是|现在|当前|系统|服务器|打印|生成|更新|秒前|分钟前|小时前|天前|还有|还剩|仅剩|倒计时"
)
_LATIN_SIGNS = "view hits clicks visits reads comment today current server local generated updated ago"
_BLANKS = re.compile(r"[^\S\n]+")
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff\xad]")
_BETWEEN_DIGITS = re.compile(r" (?<=\d )(?=\d)")  # such a space parts two numbers
_PASSING_PARAMETER = re.compile(
    r"(?:_\w{0,2}|[tvre]|ts|time(?:stamp)?|ver(?:sion)?|rnd|rand(?:om)?|(?:no)?cache\w*|cb|nonce|sig|sign(?:ature)?|sid"
    r"|\w*token|expires?|auth_?key|\w*accesskeyid|policy|key-pair-id|(?:x-amz|x-oss|x-goog|q)-[\w-]+)=|0\.\d+$|\d{10,}$",
    re.I,
)
_NAMING_PARAMETER = re.compile(r"(?:f|file_?)?(?:id|name)=|file=", re.I)
# The digest covers these in its own way, or they say where the notice was found. Older versions lack a zone.
_NOT_COMPARED_AS_GIVEN = {
    "deadline_zone",
    "url",
    "source",
    "title",
    "text",
    "html",
    "images",
    "attachments",
    "revision",
    "updated_at",
}


def steady_text(text: str | None, strip: Iterable[str] = ()) -> str:
    """Without what the `strip` patterns match, and without counters, clocks and spacing."""
    text = text or ""
    for pattern in strip:
        text = re.sub(pattern, "", text, flags=re.M)
    text = _INVISIBLE.sub("", text)
    lines, lowered = text.split("\n"), text.lower()
    signs = [sign for sign in _LATIN_SIGNS.split() if sign in lowered]
    for index, (line, small) in enumerate(zip(lines, lowered.split("\n"), strict=True)):
        if line[-3:-2] == ":" or _SIGNS.search(line) or any(map(small.__contains__, signs)):
            lines[index] = _VOLATILE.sub("", _BLANKS.sub(" ", line))
    text = " ".join(" ".join(lines).split())
    return " ".join(part.replace(" ", "") for part in _BETWEEN_DIGITS.split(text))


def steady_link(url: str) -> str:
    """A file's address without its host, session, signature or cache-buster."""
    path, _, query = identity(url).partition("/")[2].partition("?")
    parameters = [each for each in query.split("&") if not _PASSING_PARAMETER.match(each)]
    if suffix_of(url) in DEFAULT_DROPPED_SUFFIXES:  # the path names the file
        parameters = [each for each in parameters if _NAMING_PARAMETER.match(each)]
    elif "mod=attachment" in parameters:  # Discuz signs the id itself
        parameters = [each for each in parameters if not each.startswith("aid=")]
    return f"{path}?{'&'.join(filter(None, parameters))}"


def strip_patterns(*versions: Notice) -> list[str]:
    return list(dict.fromkeys(pattern for each in versions if each.page for pattern in each.page.rules.strip))


def wording(notice: Notice, strip: list[str]) -> list[Any]:
    """All that is compared, but for the pictures and the attachments' addresses."""
    names = [steady_text(each.name, strip) for each in notice.attachments]
    return [steady_text(notice.title, strip), steady_text(notice.text, strip), names, notice.deadline]


def given_fields(notice: Notice, *others: Notice) -> dict[str, Any]:
    """The notice's value of each further field that a spider set, in it or in the others."""
    names = {name for each in (notice, *others) for name in each.given or ()} - _NOT_COMPARED_AS_GIVEN
    return {name: to_record(getattr(notice, name, None)) for name in sorted(names)}


def digest(notice: Notice) -> str:
    """Versions with one digest are the same. Those with two may still be: see `is_same`."""
    content = [
        wording(notice, strip_patterns(notice)),
        [each.sha256 or steady_link(each.url) for each in notice.images],
        [steady_link(each.url) for each in notice.attachments],
        given_fields(notice),
    ]
    return hashlib.sha256(repr(content).encode()).hexdigest()[:32]
