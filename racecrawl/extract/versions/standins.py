"""Pages that a server sends with status 200 in the place of an article."""

from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.extract.markup import weight
from racecrawl.extract.versions.digest import steady_text
from racecrawl.items import Notice

_SHORT = 600  # in `weight`: an apology with its advice
_SAMPLE = 5000  # characters that tell whether two texts are related


def is_stand_in(notice: Notice, lexicon: Lexicon) -> bool:
    """An empty page, a wall, a file that could not be read, or an error page."""
    if _states_deadline(notice):
        return False
    if notice.text or notice.images:
        return is_error_page(notice, lexicon)
    return not notice.attachments or "unreadable" in notice.flags


def is_error_page(notice: Notice, lexicon: Lexicon) -> bool:
    if not _has_html(notice) or _states_deadline(notice) or notice.attachments or not is_short(notice):
        return False
    if lexicon.words("changes", "called_off").search(fold(notice.text or "")):
        return False
    # A contest may be about captchas, or about mending faults.
    said = [notice.text, notice.title if notice.kind != "contest" else None]
    lists = [lexicon.words("changes", "error_page")]
    if not notice.images:  # a poster's caption may tell entrants to log in
        lists.append(lexicon.words("page", "login_wall"))
    return any(words.search(fold(each)) for each in said if each for words in lists)


def has_borrowed_title(notice: Notice) -> bool:
    """Whether only the page's row gives its title."""
    page, title = notice.page, notice.title
    return bool(page and page.html and title and title == page.row_title and title[:8] not in page.html)


def is_related(old: Notice, new: Notice) -> bool:
    """Whether the two can be versions of one article."""
    if not has_borrowed_title(new) and overlap(old.title, new.title, 2) >= 0.7:
        return True
    pictures = {each.sha256 for each in old.images} & {each.sha256 for each in new.images}
    return overlap(old.text, new.text, 5) >= 0.5 or (not old.text and any(pictures))


def is_light_edit(old: Notice, new: Notice) -> bool:
    """Whether most of the text still stands under its own headline, so that words of failure in it are the author's."""
    is_whole = len(new.text or "") >= 0.8 * len(old.text or "")
    return old.title == new.title and not has_borrowed_title(new) and is_whole and overlap(old.text, new.text, 5) >= 0.6


def is_moved_copy(old: Notice, new: Notice) -> bool:
    """Stricter than `is_related`: last year's address may lead to this year's notice, which reads much the same."""
    before, now = steady_text(old.title), steady_text(new.title)
    is_titled_alike = bool(before and now) and (before in now or now in before)
    if is_titled_alike or (old.text and steady_text(old.text) == steady_text(new.text)):
        return is_related(old, new) or not old.text
    return bool(old.published) and old.published == new.published and overlap(old.text, new.text, 5) >= 0.8


def displaces(old: Notice, new: Notice) -> bool:
    """Whether `new` is some other page of the site, whatever its words: it shares nothing, and announces nothing."""
    if not _has_html(new) or _states_deadline(new) or new.attachments or is_related(old, new):
        return False
    if has_borrowed_title(new):
        return is_short(new) or bool(old.deadline)
    return new.kind == "other" and (is_short(new) or old.kind != "other")


def is_row_only(notice: Notice) -> bool:
    """Whether its page could not be had, so that it says only what its list did."""
    page = notice.page
    return bool(page and not page.documents and (page.obstacle or (page.is_partial and not page.html)))


def _has_html(notice: Notice) -> bool:
    return bool(notice.page and notice.page.html)


def _states_deadline(notice: Notice) -> bool:
    return bool(notice.deadline) and "deadline" not in (notice.given or ())


def is_short(notice: Notice) -> bool:
    return weight((notice.text or "")[:_SHORT]) < _SHORT


def overlap(one: str | None, other: str | None, length: int) -> float:
    """How many of the shorter text's runs of `length` characters stand in the longer, from 0 to 1."""
    texts = ["".join((each or "")[:_SAMPLE].split()) for each in (one, other)]
    fewer, more = sorted(({text[n : n + length] for n in range(len(text) - length + 1)} for text in texts), key=len)
    return len(fewer & more) / len(fewer) if fewer else 0
