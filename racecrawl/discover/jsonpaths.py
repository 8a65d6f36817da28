"""Where JSON keeps a thing: by a dotted path, or by the keys that services usually choose."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

Item = dict[str, Any]

_STEP = re.compile(r"[^.\[\]]+")
_OF = (
    "(?:contest|competition|comp|match|race|game|event|activity|project|news|article|art|notice|info|doc|post|content"
    "|item|message|msg|main|full|bulletin|announcement|c|s|n|f|比赛|竞赛|赛事|大赛|活动|项目|文章|新闻|通知|公告|信息)"
)
_WHEN = "(?:date|time|datetime|at|on|day|timestamp)(?:str|string|text|format)?"
# Keys in lower case and without separators, likeliest first. A bare "end" may be the event's, so it is no deadline.
_USUAL_KEYS = {
    "url": (
        "url link href htmlurl detailurl linkurl pageurl permalink docpuburl 链接",
        f"(?:{_OF}|full|pub|publish|static|detail|view|web|website|pc|official|target)(?:url|link|href|链接|网址|官网)",
        "urls|uri|website|homepage|网址|官网|原文链接|详情链接|lj|wzlj",
        "(?:out|outer|external|jump|redirect|share|h5|source)(?:url|link)|报名链接",
    ),
    "title": (
        "title name doctitle subject headline 标题 名称",
        f"{_OF}(?:title|name|标题|名称)|(?:title|name)(?:cn|zh)|topic|caption|bt|wzbt|xxbt|题目",
    ),
    "published": (
        "published publishedat publishdate publishtime pubdate pubtime datepublished releasetime docreltime "
        "date createdat createtime 发布时间 发布日期",
        f"(?:{_OF}|pub|publish|published|release|issue|send|display|show|docpub){_WHEN}|fbsj|fbrq|日期",
        f"(?:create|created|creat|add|input|cr){_WHEN}|created|gmtcreate|dateline|cjsj|创建时间",
    ),
    "deadline": (
        "deadline signupdeadline registrationdeadline signupendtime signendtime registerendtime 截止时间 截止日期",
        f"(?:sign(?:up)?|reg(?:ist(?:er|ration)?)?|enroll?(?:ment)?|apply|entry|bm)(?:end|deadline|close)(?:{_WHEN})?",
        f"报名(?:截止|结束)(?:时间|日期)?|deadline{_WHEN}|bmjzsj|bmjssj",
    ),
    "summary": (
        "content contenttext contenthtml text description summary intro brief",
        f"{_OF}(?:content|desc|description|abs|intro|简介|内容|详情)|introduction|synopsis|abstract|excerpt|desc"
        "|(?:short|simple)(?:content|description|desc)|简介|摘要|内容|正文",
    ),
    "organizer": ("", f"(?:organi[sz]ers?|sponsors?)(?:name)?|zbdw|{_OF}?主办(?:方|单位)?"),
    "level": ("", f"{_OF}?(?:level(?:name)?|级别)"),
}
_PATTERNS = {
    name: [re.compile(each) for each in (*words.split(), *patterns)] for name, (words, *patterns) in _USUAL_KEYS.items()
}
_BELONGINGS = re.compile(r"attach|file|annex|^fj|tag|label|image|img|pic|sponsor|organi[sz]er|author|附件", re.I)
# What search engines, GraphQL and JSON:API put around an item's fields.
_WRAPPERS = ("_source", "node", "attributes", "fields", "data")


def unpacked(value: Any) -> Any:
    """Some services, as ASP.NET's, give JSON as a string within JSON."""
    if isinstance(value, str) and value.startswith(("[{", '{"')):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def values_at(value: Any, path: str) -> list[Any]:
    """A number is an index. Any other step goes into each member of a list, and `*` into each of an object too."""
    if isinstance(value, dict) and path in value:  # a key may hold a dot
        return [value[path]]
    found = [value]
    for step in _STEP.findall(path.removeprefix("$")):
        found = [inner for each in found for inner in _step(unpacked(each), step) if inner is not None]
    return found


def _step(value: Any, step: str) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values()) if step == "*" else [value.get(step)]
    if not isinstance(value, list):
        return []
    if step.isdecimal():
        return value[int(step) :][:1]
    return value if step == "*" else [each.get(step) for each in value if isinstance(each, dict)]


def objects_at(value: Any, path: str) -> list[Item]:
    found: list[Any] = []
    for each in map(unpacked, values_at(value, path)):
        if isinstance(each, list):
            found += each
        elif isinstance(each, dict):
            found += each.values() if _is_keyed(each) or not path.endswith("*") else [each]
    return [each for each in found if isinstance(each, dict)]


def _is_keyed(value: Item) -> bool:
    """Whether it is a list written as an object, as PHP writes one with gaps."""
    return bool(value) and all(isinstance(each, dict) for each in value.values())


def lists_in(value: Any, depth: int = 0) -> Iterator[tuple[list[Item], int]]:
    """Every list of objects, and in how many lists it lies. Those under one key of a list's members are one."""
    value = unpacked(value)
    if isinstance(value, dict):
        if _is_keyed(value):
            yield list(value.values()), depth
        for each in value.values():
            yield from lists_in(each, depth)
    elif isinstance(value, list):
        flat = (inner for each in value for inner in (each if isinstance(each, list) else [each]))
        yield (items := [each for each in flat if isinstance(each, dict)]), depth
        nested: dict[str, list[Any]] = {}
        for item in items:
            for key, each in item.items():
                if isinstance(each, list) and not _BELONGINGS.search(key):
                    nested.setdefault(key, []).extend(each)
        for each in nested.values():
            yield from lists_in(each, depth + 1)


def unwrapped(item: Item) -> Item:
    inner = next((item[key] for key in _WRAPPERS if isinstance(item.get(key), dict)), None)
    return inner | item if inner else item


def plain_key(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "").replace(" ", "")


def usual_keys(item: Item, name: str) -> tuple[str, ...]:
    """Those of its keys that may hold that field, likeliest first."""
    return _ranked(tuple(item), name)


@lru_cache(maxsize=256)
def _ranked(keys: tuple[str, ...], name: str) -> tuple[str, ...]:
    plain = {key: plain_key(key) for key in keys}
    return tuple(key for pattern in _PATTERNS.get(name, ()) for key in keys if pattern.fullmatch(plain[key]))
