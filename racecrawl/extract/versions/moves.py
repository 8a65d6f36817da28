"""Whether an article has changed its address, or an address its article, where no redirect says so.

A page of the same source is the same notice if a later run finds it with its title and text, and its date or deadline.
With its title, its date and most of its text, it is so once the old address is dead. Until then there are two notices.
The younger then goes, and so does its contest, unless that is published and the older one's is still new.
"""

from racecrawl.extract.versions.digest import steady_text
from racecrawl.extract.versions.standins import overlap
from racecrawl.items import Notice


def is_same_article(old: Notice, new: Notice) -> bool:
    """Of two with one title. This year's notice may repeat last year's title and words, but not its dates."""
    if _rows_differ(old, new):
        return False
    is_dated_alike = old.published == new.published
    if not (old.text and new.text):  # a poster, or a row whose page could not be had
        pictures = [{each.sha256 for each in notice.images} for notice in (old, new)]
        return is_dated_alike and (pictures[0] == pictures[1] if all(pictures) else bool(old.published))
    files = [
        ([each.name for each in notice.attachments], {each.sha256 for each in notice.images}) for notice in (old, new)
    ]
    if steady_text(old.text) != steady_text(new.text) or old.deadline != new.deadline or files[0] != files[1]:
        return False
    # A new system may stamp each article with the day of the move.
    return is_dated_alike or bool(old.deadline)


def is_edited_copy(old: Notice, new: Notice) -> bool:
    """Of two with one title. It proves a move only once the old address is dead."""
    is_dated_alike = bool(old.published) and old.published == new.published
    return is_dated_alike and not _rows_differ(old, new) and overlap(old.text, new.text, 5) >= 0.6


def is_other_article(old: Notice, new: Notice) -> bool:
    """Of two at one address."""
    if not _rows_differ(old, new) or overlap(old.title, new.title, 2) >= 0.7:
        return False
    return old.published != new.published or (bool(old.text and new.text) and overlap(old.text, new.text, 5) < 0.5)


def _rows_differ(old: Notice, new: Notice) -> bool:
    """By more than a cut, or an added word such as 延期."""
    before, now = (each.page.row_title if each.page else None for each in (old, new))
    return bool(before and now) and before != now and overlap(before, now, 2) < 0.7
