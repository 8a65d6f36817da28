"""Why a person must read a notice that we could not."""

import re

from racecrawl.extract.facts.kind import looks_like_contest
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.markup import weight
from racecrawl.extract.page import Article
from racecrawl.items import Notice, Page, Picture
from racecrawl.scope.filters import is_wechat

EXPLANATIONS = {
    "poster": "The notice is a picture. Read the deadline from it.",
    "scan": "The file holds pictures of pages, and no text.",
    "old_doc": "The file is in an old Word or WPS format, which is not read.",
    "login": "The page asks for a login, or opens only on campus.",
    "wechat": "The notice is on WeChat, and could not be fetched.",
    "unreadable": "The file is too large, broken, encrypted or missing, or the page is an error message.",
    "failed": "The page could not be fetched. The next run tries again.",
    "list_only": "Only its entry in the list could be read. Look for the deadline on its page.",
}
WALLS = ("login", "wechat")

# In `weight`: a line of introduction, and a refusal with its advice.
_THIN, _REFUSAL = 180, 450
_PASSWORD = re.compile(r"""type=["']?password""", re.I)


def is_thin(text: str | None) -> bool:
    return weight((text or "")[:_THIN]) < _THIN


def wall_of(page: Page, article: Article, lexicon: Lexicon) -> str | None:
    """The flag of a page that stands in the article's place."""
    size = weight(article.text[:_REFUSAL])
    if size >= _REFUSAL or article.attachments:
        return None
    if not _is_borrowed(page) and looks_like_contest(article.title or "", lexicon):
        return None
    refuses = lexicon.words("page", "login_wall").search(fold(f"{article.title} {article.text}"))
    if is_wechat(page.url):
        return "wechat" if "js_content" not in page.html and (refuses or size < _THIN) else None
    if not _is_borrowed(page):
        return "login" if refuses and (not page.row_title or size < _THIN) else None
    return "login" if refuses or (not article.pictures and _PASSWORD.search(page.html)) else None


def _is_borrowed(page: Page) -> bool:
    """Whether only the row knows the title."""
    return bool(page.row_title) and str(page.row_title)[:8] not in page.html


def flags_of(notice: Notice, page: Page, article: Article | None, lexicon: Lexicon) -> list[str]:
    """For a notice whose other fields are filled."""
    if notice.deadline:
        return []
    flags = [each.flag for each in page.documents if each.flag]
    if notice.kind == "contest" and not (page.html or page.obstacle or page.documents):
        flags.append("list_only")
    if article and is_thin(notice.text):
        if any(is_wechat(url) for _, url in article.links):
            flags.append("wechat")
        if notice.images:
            flags.append("poster")
        elif not notice.attachments and lexicon.words("page", "login_wall").search(fold(notice.text or "")):
            flags.append("login")
    return [flag for flag in EXPLANATIONS if flag in flags]


def set_pictures(notice: Notice, pictures: list[Picture]) -> None:
    """What looked like a poster may have proved to be an icon."""
    if notice.images and not pictures:
        notice.flags = [flag for flag in notice.flags if flag != "poster"]
    notice.images = pictures
