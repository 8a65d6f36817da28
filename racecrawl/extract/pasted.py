"""A text that an editor pastes, as it comes from a group chat: under its sender's name, and often with no title."""

import re
from dataclasses import dataclass
from datetime import date

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.files import notice_from_text
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import Notice
from racecrawl.scope.seeds import seed_url

_SENT = re.compile(r"(?P<who>[^\n]{1,40}?)[:：]?\s+(?P<day>(?:\d{4}[-/年])?\d\d?[-/月]\d\d?日?)? ?\d\d?:\d\d(?::\d\d)?")
_TELLS_A_TIME = re.compile(r"截|止|时间|日期|报名|提交|赛|至|deadline|due|date|time|close", re.I)
# WeChat ends a mention with a narrow space.
_MENTION = re.compile(r"@(?:所有人|全体成员|all\b)[\u2005 ]*|^(?:@[^\s@]{1,20}\u2005)+|^#?群公告[:：]?", re.I | re.M)
_PLACEHOLDER = re.compile(r"\[(?:图片|表情|动画表情|文件|链接|视频|语音)\]")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\u200b\u2060\ufeff\ufffc\ud800-\udfff]")
_ORNAMENT = r"(?:[\s*#★☆●◆■▶‼\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff]|\[[一-鿿]{1,3}\])"
_ORNAMENTS = re.compile(rf"^{_ORNAMENT}+|(?:{_ORNAMENT}|[!！~～])+$")
_LINK = re.compile(r"(?i:https?://|www\.)[^\s<>\"“”，。；！、（）【】]+")
_LONGEST_CAPTION = 80
_LONGEST_GREETING = 12
_LONGEST_TITLE = 150
_OPENING = 600
_CLAUSE = re.compile(r"[^\n，。；：！？,;:!?【】]{4,}")
_BEFORE_NAME = re.compile(r"^.*(?:关于|[举主承]办的?|举行|开展|组织|参加|参与|启动|转发|欢迎|邀请|迎接|根据|按照)")
_NAME = re.compile(r".{3,80}?(?:[大竞比]赛|(?:挑战|邀请|选拔|锦标|辩论|[联球])赛|征集|征文)")
_EDITION = re.compile(r"第.{1,5}届|首届|20\d\d")
_QUOTED = re.compile("“[^“”]*”|「[^「」]*」|《[^《》]*》")
_NO_HEADING = re.compile(r"[，。]|^各位|^(?:dear|hi|hello)\b", re.I)
_NEWS = re.compile("延[期长后]|推迟|顺延|取消|停办")
_QUOTES = "“”《》「」"


@dataclass
class Message:
    text: str
    url: str | None = None  # which stands alone on its first line
    sent: date | None = None


def link_in(pasted: str) -> str | None:
    """The address, where that is all it says. A shared link comes with its title, which gives no date."""
    text = _cleaned(pasted).text
    links = _LINK.findall(text) or re.findall(r"^[\w.-]+\.[a-z]{2,}(?::\d+)?/\S*$", text)
    caption = _LINK.sub("", text) if links != [text] else ""
    if len(links) != 1 or len(caption) > _LONGEST_CAPTION or re.search(r"\d ?[月/.-] ?\d|截止|(?i:deadline)", caption):
        return None
    return seed_url(links[0].rstrip(".,;!"))


def read_message(pasted: str) -> Message:
    message = _cleaned(pasted)
    first, _, rest = message.text.partition("\n")
    if rest and _LINK.fullmatch(first):
        message.url, message.text = seed_url(first), rest.strip()
    return message


def _cleaned(pasted: str) -> Message:
    text = "\n".join(filter(None, map(str.strip, _INVISIBLE.sub("", pasted).splitlines())))
    sent = None
    if (head := _SENT.match(text)) and text[head.end() :][:1] == "\n" and not _TELLS_A_TIME.search(head["who"]):
        again = rf"^{re.escape(head['who'])}[:：]?\s+[\d/年月日 -]*\d:\d\d(?::\d\d)?$"
        text, sent = re.sub(again, "", text, flags=re.M), find_full_date(head["day"] or "")
    lines = _PLACEHOLDER.sub("", _MENTION.sub("", text)).splitlines()
    return Message("\n".join(filter(None, map(str.strip, lines))), sent=sent)


def has_heading(notice: Notice, text: str) -> bool:
    """For what `notice_from_message` made of the text."""
    return notice.text != text or notice.title in text.splitlines()


def notice_from_message(text: str, url: str | None, lexicon: Lexicon) -> Notice:
    """The first line is the title unless it is a sentence, a greeting or a sender's name."""
    notice = notice_from_text(text, url)
    title = _ORNAMENTS.sub("", notice.title or "")
    is_heading = len(title) > _LONGEST_GREETING or looks_like_contest(title, lexicon)
    if is_heading and not _NO_HEADING.search(_QUOTED.sub("", title)):
        return Notice(url, title=title, text=notice.text)
    if found := _title_within(text, lexicon):
        return Notice(url, title=found, text=text)
    return Notice(url, title=title or None, text=notice.text if title else text)


def _title_within(text: str, lexicon: Lexicon) -> str | None:
    """A heading further down, the first name of a contest in a sentence, or else a clause with a short name in it."""
    ends = lexicon.words("files", "headline_ends", "{}$")
    clauses = [_ORNAMENTS.sub("", each[:_LONGEST_TITLE]) for each in _CLAUSE.findall(_LINK.sub("\n", text[:_OPENING]))]
    names: list[str] = []
    for clause in clauses:
        if "关于" in clause and ends.search(fold(clause)) and looks_like_contest(clause, lexicon):
            return clause[clause.index("关于") :]
        if found := _NAME.search(clause):
            if not names and _NEWS.search(clause):  # the title of a later notice says what has happened
                return clause
            names += _NAME.findall(_BEFORE_NAME.sub("", found[0]))
    if names:  # one with its edition is likelier to be this contest than one that the text only mentions
        return _unquoted(max(names, key=lambda name: bool(_EDITION.search(name))).strip())
    return next((each for each in clauses[:2] if re.search("杯|(?<!参)赛", each)), None)


def _unquoted(name: str) -> str:
    """Without the mark that opened a quotation of the whole name."""
    for opening, closing in zip(_QUOTES[::2], _QUOTES[1::2], strict=True):
        if name.count(opening) > name.count(closing):
            name = name.replace(opening, "", 1)
    return name.strip()
