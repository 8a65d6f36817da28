"""A contest's clean name, and what its editions have in common."""

import re
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from racecrawl.catalog.matching.names import read_name
from racecrawl.catalog.matching.profiles import is_campus_site, speaker_of
from racecrawl.extract.lexicon import fold, load_lexicon

_LONGEST = 300
_LABEL = re.compile(
    r"^(?:\s*[【\[][^】\]]{0,10}[】\]])+\s*(?=.{4})|^(?:通知|公告|转发|转知|轉知|转载|fwd?)\s*[:|丨]\s*"
)
_LABELLED_NAME = re.compile("杯|赛[】\\]]第|\\d届")
_FORMULA = re.compile("关于|的(?:通知|通告|公告)|^(?:举办|举行|开展|组织参加|转发)")
_OPENING = re.compile(
    r"^(?:[^“\"《]{0,30}?关于)?(?:转发|印发|发布|公布|做好|举办|举行|开展|启动|取消|关于"
    r"|(?:(?:公开)?征集|申报|推荐|选拔(?!赛))(?=.*[赛奖杯])"
    r"|(?:组织|动员|邀请)?(?:我校|我院|全校)?(?:学生|师生|教师|同学|本科生|研究生)?(?:报名)?(?:参加|参与|申报)|组织)*\s*"
)
_CLOSING = re.compile(
    r"(?:\s*(?:的|有关|相关|事项|事宜|工作|(?<=赛)(?:组织|[校院]内(?=.)|校级(?=.))|组队|报名|参赛|及|暨|正式|开始|启动|开启|火热|进行中|来了|来啦|啦|!"
    r"|(?:第[一二三1-3][号轮]|预|补充|紧急)?(?:通知|通告|公告)|启事|邀请函|函|\(第[一二三1-3][号轮]\)"
    r"|\([^()]{0,8}(?:延期|延长|取消|更新)[^()]{0,16}\)))+\s*$"
)
_ENGLISH = re.compile(
    r"^(?:call for (?:entries|submissions|applications)|announcing|now open|registration (?:is )?(?:now )?open)"
    r"(?: for)?[:!]? (?:the )?|(?:[:,]| [-–—])? (?:is now open|now open|call for (?:entries|submissions)"
    r"|registration (?:is )?(?:now )?open)[.!]?$"
)
_QUOTED_WHOLE = re.compile(r'[“"《「]([^“”"《》「」]*(?:“[^“”]*”[^“”"《》「」]*)*[赛奖])[”"》」]')
_INCIDENTAL = re.compile("大学生|本科生|[与及和]")
_WHEN = re.compile(
    r"[(（]?(?:第\s*[\d一二三四五六七八九十百零]+\s*[届屆季]|首[届屆]|(?<!\d)(?:19|20)\d\d(?:[-—–~/至](?:20)?\d\d)?(?!\d)"
    r"\s*(?:学年|年|赛季|级)?度?|(?<!\d)1\d\d\s*學?年度?|\b\d+(?:st|nd|rd|th)\b)[)）]?"
)


@dataclass(frozen=True)
class Edition:
    key: str | None = None  # the same for each edition of a contest; none where the title names no contest
    number: int | None = None
    year: int | None = None


def clean_name(title: str | None) -> str | None:
    """The title without 关于举办…的通知. All its words are the title's own."""
    if not title:
        return title
    if len(title) > _LONGEST:
        return title[:_LONGEST] + "…"
    name = title.strip()
    if (label := _LABEL.match(fold(name))) and not _LABELLED_NAME.search(label[0]):
        name = name[label.end() :]
    # Outside a notice's formula, such a verb is part of the name, as in 推荐系统大赛.
    for pattern in (_OPENING, _CLOSING, _ENGLISH) if _FORMULA.search(name) else (_CLOSING, _ENGLISH):
        for found in reversed(list(pattern.finditer(fold(name)))):
            name = name[: found.start()] + name[found.end() :]
    if (quoted := _QUOTED_WHOLE.match(name)) and not name[quoted.end() :].startswith("杯"):
        if quoted[0].startswith("《") and name.endswith("》"):
            return clean_name(quoted[1])
        name = quoted[1] + name[quoted.end() :]
    elif name.startswith("《") and name.endswith("》") and name.count("《") == 1:
        return clean_name(name[1:-1])
    name = name.strip(" \u3000:：,，-—|丨")
    return name if len(name) >= 3 else title


def without_when(name: str) -> str:
    """A name for all the editions."""
    return " ".join(_WHEN.sub("", name).split()).strip(" -—:：") or name


def edition_of(title: str | None, url: str | None) -> Edition:
    """Every school has a 校园歌手大赛, so such a name is the same contest only at one school."""
    site = speaker_of(url, load_lexicon())[1] if url else "the office's own"
    return _edition_of(title, site) if title else Edition()


@lru_cache(maxsize=4096)
def _edition_of(title: str, site: str) -> Edition:
    name = read_name(title, load_lexicon())
    number, year = max(name.editions, default=None), max(name.years, default=None)
    # On its own site a university may leave its name out, but its colleges are told apart.
    school = re.sub("^.*?大学", "", name.school) if is_campus_site(site) else name.school
    owner = "" if name.is_wide else f"{site}{school}"
    if not name.full or not (owner or name.is_wide):
        return Edition(None, number, year)
    # A cup's sponsor and a year's theme change, so they count only where little else is left.
    words = _INCIDENTAL.sub("", name.core if len(name.core) > 5 else name.full)
    parts = [name.parts.get(kind) for kind in ("sex", "season")]
    return Edition(blake2b(ascii([words, owner, parts]).encode(), digest_size=16).hexdigest(), number, year)
