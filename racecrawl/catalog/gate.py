"""Nothing is public that no editor saw, but for automatic publishing, a trusted source and a sure amendment."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.compose import compose
from racecrawl.catalog.publication import (
    Version,
    describe,
    differing_fields,
    is_same_text,
    relocated,
    unseen_notices,
)
from racecrawl.items import Notice
from racecrawl.store.contests import trusted_sources
from racecrawl.store.texts import Text, load_texts, text_key

# Where changes are published unread, a further notice that alters none of these is only one more link.
_NEWS = ("title", "deadline", "deadline_time", "lead_id", "is_cancelled")
_LATER_FIELDS = ("contact", "deadline_zone", "rounds")


@dataclass
class State:
    """The columns of the same names."""

    crawled: Version
    held: Version | None = None
    reviewed: Version | None = None


def version_from(members: Mapping[int, Notice], anchor_id: int | None, is_public: bool = True) -> Version:
    version = compose(members, anchor_id)
    if "lead_id" in version:
        version["text_key"] = text_key(members[version["lead_id"]])
    if is_public:
        version["notices"] = describe(members)
    return version


class Gate:
    def __init__(self, connection: Connection, *, publish: bool = False, by_editor: bool = False) -> None:
        self._connection, self._publish, self._by_editor = connection, publish, by_editor
        self.texts: dict[str, tuple[int, Notice]] = {}  # of the versions that it has made, for `save_texts`

    @cached_property
    def _trusted(self) -> set[str]:
        return trusted_sources(self._connection)

    def admit(self, row: Row[Any], crawled: Version, members: Mapping[int, Notice], *, is_heard: bool) -> State:
        """For a published contest whose notices now say `crawled`. `is_heard` reports even what need not wait."""
        seen = row.held or row.crawled
        is_new = not self.is_alike(row.crawled, crawled, members)
        public = self._allowed(row, seen, crawled, members) if is_new and not self._by_editor else seen
        has_edits = seen.get("edits", row.edits) != row.edits
        held = None
        if not self.is_alike(public, crawled, members):
            held = {name: value for name, value in relocated(public, crawled).items() if name != "edits"}
        is_news = is_heard and has_news(row.crawled, crawled)
        if is_new and held and not is_news:
            # A field that an earlier release did not read waits too, but would put every contest in the queue.
            is_news = "lead_id" not in row.crawled or not self.is_alike(
                _with_new_fields(row.crawled, crawled), crawled, members
            )
        if has_edits:
            held = (held or crawled) | {"edits": seen["edits"]}
        reviewed = row.reviewed or (seen if is_news else None)
        if reviewed and not held and not has_news(reviewed, crawled) and self.is_alike(reviewed, crawled, members):
            reviewed = None
        return State(crawled, held, reviewed)

    def _allowed(self, row: Row[Any], seen: Version, crawled: Version, members: Mapping[int, Notice]) -> Version:
        if self._publish:
            return crawled
        return self._trusting(row, seen, crawled, members) if self._trusted else seen

    def _trusting(self, row: Row[Any], seen: Version, crawled: Version, members: Mapping[int, Notice]) -> Version:
        """Made from the notices that are trusted or were seen, unless another that was seen has changed or gone."""
        unseen = unseen_notices(relocated(seen, crawled), crawled)
        waiting = {key for key in unseen if key not in members or members[key].source not in self._trusted}
        if waiting == unseen or any(str(key) in seen.get("notices", ()) for key in waiting):
            return seen
        version = version_from({key: each for key, each in members.items() if key not in waiting}, row.anchor_id)
        if "lead_id" in version:
            self.texts[version["text_key"]] = version["lead_id"], members[version["lead_id"]]
        return version

    def is_alike(self, old: Version, new: Version, members: Mapping[int, Notice]) -> bool:
        """Whether a reader could not tell them apart, but for where their links lead."""
        if differing_fields(relocated(old, new), new):
            return False
        if old.get("text_key") == new.get("text_key"):
            return True
        return is_same_text(self.text_of(old, members), old.get("url"), self.text_of(new, members), new.get("url"))

    def text_of(self, version: Version, members: Mapping[int, Notice]) -> Text:
        lead, key = members.get(version.get("lead_id", 0)), version.get("text_key")
        if lead and (not key or "notices" not in version or key == text_key(lead)):
            return Text(lead.text, lead.html)
        return load_texts(self._connection, [key]).get(key or "", Text())


def _with_new_fields(old: Version, new: Version) -> Version:
    return {name: new[name] for name in _LATER_FIELDS if name in new} | old


def has_news(old: dict[str, Any], new: dict[str, Any]) -> bool:
    revisions = new.get("revisions", {})
    is_revised = any(revisions.get(key, revision) != revision for key, revision in old.get("revisions", {}).items())
    return bool(old) and (is_revised or _news_of(old) != _news_of(new))


def _news_of(crawled: dict[str, Any]) -> list[Any]:
    """A notice's new address is none, nor is a zone that an older reading left out."""
    deadlines = [each | {"url": None, "zone": None} for each in crawled.get("deadlines", ())]
    return [*(crawled.get(name) or None for name in _NEWS), deadlines]
