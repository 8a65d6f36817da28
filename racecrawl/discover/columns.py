"""The links of a page that may lead to a board, and how likely each is to lead to contests."""

import re
from typing import NamedTuple

from racecrawl.discover.anchors import Anchor, find_anchors
from racecrawl.discover.labels import is_pager_label
from racecrawl.discover.survey import Survey
from racecrawl.extract.markup import base_url, parse, text_of, weight
from racecrawl.scope.filters import is_login
from racecrawl.scope.urls import is_http, resolve, split, suffix_of

# What a column is worth, by the words of its name and by those of its address, which are often pinyin initials.
_WORTH = (
    (6, "[竞競比大]赛|[競比大]賽|赛事|contest|competition", "xkjs|jsxx|jstz|jingsai|contests?|competitions?"),
    (5, "通知|公告|通告|notice|announce", "tzgg|tz|gg|tongzhi|gonggao|notices?|announcements?"),
    (4.5, "创新|創新|创业|創業|双创|科创|第二课堂|征集|征文", "cxcy|kjcx|chuangxin"),
    (4.5, "教务|教務|本科生院|团委|共青团|学工|学生处|学生工作[部处]|學務", "jwc|jwb|jw|tw|tuanwei|youth|xgb|xgc|xsc"),
    (3, "实践|活动|活動|团学|公示|消息|events?|activit", "sjjx|events?"),
    (2.5, "机构设置|职能部门|管理部门|管理机构|党政|部门导航|机关部|departments|offices", "jgsz|znbm"),
    (2, "学生|學生|教学|教學|本科|研究生|培养|学院|student", "xsgz|students?"),
    (1, "新闻|新聞|动态|動態|资讯|要闻|信息|news", "news|xwzx|list"),
)
_PATTERNS = [
    (worth, re.compile(name, re.I), re.compile(rf"(?<![a-z])(?:{address})(?![a-z])", re.I))
    for worth, name, address in _WORTH
]
_DULL = re.compile(
    "简介|簡介|概况|介绍|领导|师资|导师|教师名|联系|聯絡|下载|登录|邮箱|信箱|地图|沿革|章程|制度|招标|采购|招聘|人才引进|党建|工会"
    "|校友|图书馆|english|about|contact|log ?in|privacy|download",
    re.I,
)
_MORE = re.compile(
    r"\W*(?:(?:查看|了解|点击|显示)?(?:更多|全部)\w{0,2}|(?:read |view |see )?(?:more|all))\W*|[+>»…]+", re.I
)
_ARTICLE = re.compile(r"/info/\d+/\d+\.|/c\d+a\d+/|/t20\d{6}_|/art/20|/20\d\d[-/]?\d\d[-/]?\d\d/|wbnewsid=")
_PAGES = ("", ".htm", ".html", ".shtml", ".jhtml", ".php", ".asp", ".aspx", ".jsp", ".jspx", ".psp", ".do", ".action")
_TITLE_PARTS = re.compile(r"\s*(?:[_|｜—–]+|-+)\s*")
_INSTITUTION = re.compile("大学|大學|学院$|学校$|[处部会网厅局]$|中心$|团委$|university|college|school", re.I)
_NAME_WEIGHT = 48  # a headline is longer


class Column(NamedTuple):
    url: str
    name: str
    is_more: bool  # a 更多 link, beside the first rows of its board


class Outline(NamedTuple):
    title: str
    columns: list[Column]

    @property
    def heading(self) -> str:
        """The part of its title that names the column, which may stand before the site's name or after it."""
        parts = _TITLE_PARTS.split(self.title)
        return next((part for part in parts if part and not _INSTITUTION.search(part)), parts[0])


def worth_of(name: str, url: str = "") -> float:
    _, host, _, path, _ = split(url)
    address = path if path.strip("/") else host.partition(".")[0]
    by_name = max((worth for worth, words, _ in _PATTERNS if words.search(name)), default=0)
    by_address = max((worth - 1 for worth, _, words in _PATTERNS if words.search(address)), default=0)
    return max(by_name, by_address) - 4 * bool(_DULL.search(name)) - 4 * bool(_ARTICLE.search(url))


def read_outline(html: str, url: str, encoding: str, found: Survey) -> Outline:
    tree = parse(html)
    title = text_of(node) if (node := tree.css_first("title")) else ""
    base = base_url(tree, url)
    tree.strip_tags(["script", "style", "template"])
    taken = {*found.next_pages, *(row.url for row in found.rows if row.date)}
    columns = []
    for anchor in find_anchors(tree, base, encoding):
        if not anchor.url or anchor.url in taken or not _may_be_page(anchor.url):
            continue
        name = _name_of(anchor)
        if _MORE.fullmatch(name) or (not name and "more" in (anchor.node.html or "").lower()):
            columns.append(Column(anchor.url, _heading_beside(anchor), True))
        elif weight(name) <= _NAME_WEIGHT and not (name and is_pager_label(name)):
            columns.append(Column(anchor.url, name, False))
    for option in tree.css("option[value^=http]"):  # departments are often listed in a drop-down
        if (target := resolve(base, option.attributes["value"] or "")) and _may_be_page(target):
            columns.append(Column(target, text_of(option)[:_NAME_WEIGHT], False))
    return Outline(" ".join(title.split())[:100], columns)


def _may_be_page(url: str) -> bool:
    return is_http(url) and suffix_of(url) in _PAGES and not is_login(url)


def _name_of(anchor: Anchor) -> str:
    picture = anchor.node.css_first("img[alt]")
    name = anchor.text or anchor.title or (picture and picture.attributes["alt"]) or ""
    name = re.sub(r"(?<![ -~]) (?![ -~])", "", " ".join(name.split()))
    return name.strip(" >»·|") or name


def _heading_beside(anchor: Anchor) -> str:
    node = anchor.node
    for _ in range(3):
        if not node.parent:
            break
        node = node.parent
        lines = (each.strip() for each in node.text(separator="\n").split("\n"))
        if first := next((each for each in lines if each and not _MORE.fullmatch(each)), None):
            return first if weight(first) <= _NAME_WEIGHT else ""
    return ""
