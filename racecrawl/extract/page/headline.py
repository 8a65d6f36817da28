"""The page's own headline, without the site's or the section's name."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from racecrawl.extract.dates import find_full_date
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.markup import weight
from racecrawl.extract.page.body import Body
from racecrawl.extract.page.metadata import Metadata
from racecrawl.extract.page.outline import Line, Outline

_MAX_WEIGHT = 330
_ENOUGH = 2
_ABOVE_DATE, _NAMED, _STATED = 2.5, 1.5, 4.5
_HEADING = {"h1": 3.0, "h2": 2.2, "h3": 1.6, "h4": 1.0, "h5": 0.5}
_TITLE_NAME = re.compile(r"tit|headline|subject|biaoti|(?<![a-z])bt|heading")
_CLASSES = re.compile(r"class=.([^>]*)")
_SITE_NAME = re.compile(r"logo|brand|site-?(?:title|name)|masthead")
_PERMALINK = re.compile(r"(?:post|entry|article)[-_]title")
_HOME_LINK = re.compile(r'href="(?:https?://[^/"]+/?|[./]*(?:index\.\w+)?)"')
_BIG_TYPE = re.compile(r"font-size: ?(?:1[89]|[2-4]\d)|<(?:b|strong)[ >]|size=\"[4-7]")
_SEPARATOR = re.compile(r"\s+[-–—|·»:]+\s+|\s*[|_｜]\s*|-{1,2}(?=[^\x00-\x7f]{2,20}(?:$|-))")
_INSTITUTION = re.compile(
    r"(?:大学|学院|学校|中学|[网处部局厅馆]|中心|政府"
    r"|官网|网站|门户|委员会|[协学]会|团委|研究生?院|办公室|欢迎您!?)$"
)
_NOT_LETTERS = re.compile(r"[\W_]+")
_STAMP = re.compile(r"\W*(?:时间|日期|date)?\W*\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d| ?[-~至—–]|(?: [a-z]+){3})")
_DAY = r"(?:19|20)\d\d(?:[-/.]\d\d?[-/.]\d\d?|年\d\d?月\d\d?日)(?: \d\d?:\d\d(?::\d\d)?)?"
_ISO_DAY = r"(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?(?: \d\d?:\d\d(?::\d\d)?)?"
_STAMP_BEFORE = re.compile(rf"(?:[\[【(]{_DAY}[\]】)]|{_ISO_DAY}(?![\d ]*[-~至]\s*\d))[ |·:-]*")
_STAMP_AFTER = re.compile(
    rf"[ |·]*(?:(?:发布|发表|更新)(?:时间|日期|于) ?:? ?{_DAY}.*| (?:时间|日期|来源|作者):.*{_DAY}.*"
    r"|posted on .*\d{4}.*"
    rf"|\[{_DAY}\]|(?<![\d:~至止到(-])(?<![:~至-] )(?<!截止 )(?<![a-z] ){_ISO_DAY})$"
)
_CRUMB = re.compile(r"\s*[|｜>»]\s*|\s+[-–—·]\s+|(?<=[^\x00-\x7f])[-_]+(?=[^\x00-\x7f]{2,20}(?:$|[-_]))")
_COPYRIGHT = re.compile("©|版权所有|版權所有|[Cc]opyright")
_YEAR = re.compile(r"\d{3}|年")
_ELLIPSIS = ("...", "…")


@dataclass
class Headline:
    text: str
    line: int | None


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", fold(text))


def is_byline(line: Line, lexicon: Lexicon) -> bool:
    return is_labelled_byline(line, lexicon) or (line.weight < 70 and bool(_STAMP.match(fold(line.text))))


def is_labelled_byline(line: Line, lexicon: Lexicon) -> bool:
    return line.weight <= 240 and "。" not in line.text and _has_byline_label(line.text, lexicon)


@lru_cache(maxsize=1024)  # a line is asked about several times
def _has_byline_label(text: str, lexicon: Lexicon) -> bool:
    return bool(lexicon.words("page", "byline").search(fold(text)))


class HeadlineFinder:
    def __init__(self, outline: Outline, metadata: Metadata, row_title: str | None, lexicon: Lexicon) -> None:
        self._outline, self._metadata, self._row_title, self._lexicon = outline, metadata, row_title, lexicon
        self._stated = [key for title in (*metadata.titles, row_title or "") if (key := _key(title))]
        self._site = _key(metadata.site_name)
        self._window = _key(metadata.window_title)
        self._parts = [_key(part) for part in _SEPARATOR.split(metadata.window_title)]
        self._is_dateline: dict[int, bool] = {}
        self.sure_line = self._find_sure_line()

    def _find_sure_line(self) -> int | None:
        """A heading that the page's title or its row repeats. It is known before the body is."""
        lines = enumerate(self._outline.lines)
        sized = [(index, line) for index, line in lines if 18 <= line.weight <= _MAX_WEIGHT]
        headings = (each for each in sized if each[1].block.tag in ("h1", "h2", "h3"))
        named = (each for each in sized if each[1].weight >= 36 and _TITLE_NAME.search(each[1].block.names))
        for index, line in chain(headings, named):
            is_h1 = line.block.tag == "h1"
            leads_away = line.is_link and not _PERMALINK.search(line.block.names)
            if leads_away or _INSTITUTION.search(line.text) or _SITE_NAME.search(line.block.names):
                continue
            if (is_h1 or line.weight >= 24) and self._agreement(line.text) >= (2.2 if is_h1 else 3):
                return index
        return None

    def find(self, body: Body) -> Headline | None:
        lines = self._outline.lines
        prose = next((n for n in range(body.first, body.stop) if _is_prose(lines[n])), body.first)
        start = body.first if body.is_known else min(prose, body.first + 60)
        near = range(max(start - 60, 0), min(start + 6, len(lines)))
        candidates = [(index, start) for index in near if 4 <= lines[index].weight <= _MAX_WEIGHT]
        if self.sure_line is not None and self.sure_line < start and not body.is_known:
            candidates.append((self.sure_line, self.sure_line + 1))
        best: tuple[float, int] = (0, 0)
        candidates.sort(key=lambda each: (each[0] == self.sure_line, lines[each[0]].block.tag in _HEADING))
        for index, prose in reversed(candidates):  # the likeliest first, so that most others are soon given up
            best = max(best, (self._score(index, prose, body, to_reach=max(best[0], _ENOUGH)), -index))
        score, index = best
        found = Headline(self._whole(-index), -index) if score >= _ENOUGH else self._from_metadata()
        return found and Headline(self._bare(found.text), found.line)

    def _bare(self, title: str) -> str:
        """Without the date, the section's name or the site's that shares its line."""
        folded = fold(title)
        after, before = _STAMP_AFTER.search(folded) if "20" in folded else None, _STAMP_BEFORE.match(folded)
        text = title[before.end() if before else 0 : after.start() if after else None]
        while (crumb := _CRUMB.search(text)) and self._is_place(text[: crumb.start()]):
            text = text[crumb.end() :]
        while (crumbs := list(_CRUMB.finditer(text))) and self._is_place(text[crumbs[-1].end() :]):
            text = text[: crumbs[-1].start()]
        return text.strip() if weight(text) >= 12 else title

    def _is_place(self, name: str) -> bool:
        """Whether it names the site or one of its sections."""
        key = _key(name)
        is_site = key == self._site or (len(self._parts) > 1 and key == self._parts[-1] and _INSTITUTION.search(name))
        return bool(key and (is_site or self._lexicon.words("page", "sections").fullmatch(fold(name))))

    @cached_property
    def _owner(self) -> str:
        """The copyright line, which names the site."""
        return "".join(_key(line.text) for line in self._outline.lines[-8:] if _COPYRIGHT.search(line.text))

    def _whole(self, index: int) -> str:
        """A headline may be broken over lines, or cut short where the row has all of it."""
        lines, block = self._outline.lines, self._outline.lines[index].block
        text = lines[index].text
        if block.tag in _HEADING and block.stop - block.first in (2, 3):
            parts = [line.text for line in lines[block.first : block.stop] if not is_byline(line, self._lexicon)]
            joined = (" " if text.isascii() else "").join(parts)
            text = text if self._agreement(text) > max(self._agreement(joined), 3) else joined or text
        elif index and lines[index - 1].block.tag == block.tag in _HEADING:
            whole = _key(lines[index - 1].text + text)
            text = next((part for part in _SEPARATOR.split(self._metadata.window_title) if _key(part) == whole), text)
        if text.endswith(_ELLIPSIS) and self._row_title and self._row_title.startswith(text.rstrip(".…")):
            return self._row_title
        return re.sub(r"~~.*?~~ ?", "", text) or text

    def _agreement(self, text: str) -> float:
        key = _key(text)
        if len(key) < 2 or key == self._site or (len(key) < 17 and key == self._window and _INSTITUTION.search(key)):
            return 0
        row = self._stated[-1] if self._row_title and self._stated else ""
        if key in self._stated or (len(row) > 8 and key.startswith(row)):
            return _STATED
        if len(self._parts) > 1 and key in self._parts and key in self._owner:
            return 0
        if key in self._parts[:1] and len(self._parts) > 1:
            return 4
        if key in self._window:
            return 1 + 2.5 * min(weight(key) / 36, 1) * (1 if len(key) * 3 > len(self._window) else 0.5)
        first = self._parts[0]  # a window's title is often the headline cut down
        if len(first) > 10 and first in key and not _INSTITUTION.search(first):
            return 3 if len(key) < 2 * len(first) and not key.isascii() else 2.5 * key.startswith(first)
        return 0

    def _score(self, index: int, start: int, body: Body, to_reach: float) -> float:
        """0 for a line that cannot score `to_reach`."""
        lines = self._outline.lines
        line = lines[index]
        block, parent = line.block, line.block.parent or line.block
        if line.is_link and block.tag == "li" and line.weight < 24:  # a menu's item
            return 0
        heading, size = max(_HEADING.get(block.tag, 0), _HEADING.get(parent.tag, 0)), min(line.weight, 45) / 45
        standing, distance = 2.5 * line.is_noise + 1.0 * line.is_link, min(0.08 * max(start - index - 4, 0), 3)
        lacking = to_reach + standing + distance - size - _ABOVE_DATE - 0.01  # the margin is for rounding
        if heading + _NAMED + _STATED < lacking or heading + _NAMED + (agrees := self._agreement(line.text)) < lacking:
            return 0
        markup = self._outline.html[line.start : min(line.end, line.start + 600)]
        classes = " ".join(_CLASSES.findall(markup)).lower()
        names = f"{block.names} {parent.names if parent.stop - parent.first <= 4 else ''} {classes}"
        looks = heading + _NAMED * bool(_TITLE_NAME.search(names))
        looks = looks or 0.8 * bool(_BIG_TYPE.search(block.attributes + markup))
        if (line.is_link and not looks) or looks + agrees < lacking:
            return 0
        score = looks + agrees + size
        folded = fold(line.text)
        if not is_byline(line, self._lexicon):
            below = range(index + 1, min(index + 4, len(lines)))
            score += next((_ABOVE_DATE - 0.7 * n for n, each in enumerate(below) if self._dates_it(each)), 0)
        else:
            score -= 3
        score -= 5 * bool(self._lexicon.words("page", "sections").fullmatch(folded))
        score -= 3 * bool(_SITE_NAME.search(names)) + 3 * bool(_INSTITUTION.search(folded) and line.weight < 50)
        score -= standing + 3 * folded.endswith(("。", ":", ";"))
        score -= 3 * bool(line.is_link and _HOME_LINK.search(markup))
        score -= 3 * (line.weight > 70 and folded.endswith("."))
        score -= 3 * bool(re.match(r"\(?[一二三四五六七八九\d][、)]", folded))
        score -= 1.5 * (body.is_known and index >= start) + 0.5 * max(index - start, 0)
        return score - distance

    def _dates_it(self, index: int) -> bool:
        if index not in self._is_dateline:
            line = self._outline.lines[index]
            may_be_date = line.weight < 45 and not line.is_link and _YEAR.search(line.text)
            self._is_dateline[index] = is_byline(line, self._lexicon) or bool(may_be_date and find_full_date(line.text))
        return self._is_dateline[index]

    def _from_metadata(self) -> Headline | None:
        if self._row_title and not self._row_title.endswith(_ELLIPSIS):
            return Headline(self._row_title, None)
        for title in (*self._metadata.titles, self._metadata.window_title):
            parts = [part.strip() for part in _SEPARATOR.split(title)]
            parts = [part for part in parts if part not in ("", self._metadata.site_name)]
            parts = [part for part in parts if not _INSTITUTION.search(part)]
            parts = [part for part in parts if _key(part) not in self._owner] or parts
            if parts := [part for part in parts if not self._lexicon.words("page", "sections").fullmatch(fold(part))]:
                return Headline(parts[0] if parts[0].isascii() else max(parts, key=len), None)
        return Headline(self._row_title, None) if self._row_title else None


def _is_prose(line: Line) -> bool:
    is_long = line.weight - line.linked > 110 and not line.is_noise and line.block.tag not in _HEADING
    return is_long and ("，" in line.text or "。" in line.text or ". " in line.text or line.text.endswith((".", "!")))
