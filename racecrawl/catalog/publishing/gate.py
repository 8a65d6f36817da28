"""Nothing is public that no editor saw, but for automatic publishing, a trusted source and a sure amendment."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.compose import compose
from racecrawl.catalog.later.amendments import sure_revision
from racecrawl.catalog.publishing.versions import (
    Version,
    amended,
    describe,
    differing_fields,
    is_same_text,
    relocated,
    unseen_notices,
)
from racecrawl.items import MOMENT, Amendment, Notice, to_record
from racecrawl.store.contests import load_notices, trusted_sources
from racecrawl.store.revisions import load_revisions
from racecrawl.store.texts import Text, load_texts, text_key

# Where changes are published unread, a further notice that alters none of these is only one more link.
_NEWS = ("title", "deadline", "deadline_time", "lead_id", "is_cancelled")
_DATES = {*MOMENT, "rounds"}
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
        if not row.crawled:
            return self._first(row, crawled, members)
        seen = row.held or row.crawled
        is_new = not self.is_alike(row.crawled, crawled, members)
        public = self._allowed(row, seen, crawled, members) if is_new and not self._by_editor else seen
        has_edits = seen.get("edits", row.edits) != row.edits
        held = None
        if not self.is_alike(public, crawled, members):
            held = {name: value for name, value in relocated(public, crawled).items() if name != "edits"}
        is_news = is_heard and has_news(row.crawled, crawled)
        if is_new and held and not is_news and not _is_only_read_anew(row.crawled, crawled):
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

    def _first(self, row: Row[Any], crawled: Version, members: Mapping[int, Notice]) -> State:
        """A contest that a trusted source has just begun may have been joined by the notices of others."""
        if self._publish or self._by_editor or not members:
            return State(crawled)
        trusted = {key: each for key, each in members.items() if each.source in self._trusted}
        if len(trusted) in (0, len(members)):
            return State(crawled)
        public = self._kept(trusted, row.anchor_id)
        return State(crawled, public, public)

    def _allowed(self, row: Row[Any], seen: Version, crawled: Version, members: Mapping[int, Notice]) -> Version:
        if self._publish:
            return crawled
        public = relocated(seen, crawled)
        unseen = unseen_notices(public, crawled) & members.keys()
        if trusted := {key: members[key] for key in unseen if members[key].source in self._trusted}:
            public = self._trusting(row, public, trusted, members)
        arrived = unseen & unseen_notices(row.crawled, crawled) & unseen_notices(public, crawled)
        for key in sorted(arrived):
            is_known = str(key) in public.get("notices", ()) and str(key) in row.crawled.get("notices", ())
            if is_known and (version := self._revising(row, public, key, members)):
                public = version
            elif crawled.get("amendments"):
                public = self._amending(row, public, key, members)
        return public

    def _trusting(
        self, row: Row[Any], public: Version, trusted: dict[int, Notice], members: Mapping[int, Notice]
    ) -> Version:
        """Made from the trusted notices, and from the others as they were seen. It waits if that is not known."""
        seen = self._as_seen(public, members)
        others = {key: each for key, each in seen.items() if key not in trusted}
        if {int(key) for key in public.get("notices", ())} - seen.keys() - trusted.keys():
            return public
        if any(public["notices"][key][1] != mark for key, (_, mark) in describe(others).items()):
            rebuilt = version_from(seen, row.anchor_id)
            if not self.is_alike(_with_new_fields(public, rebuilt), rebuilt, seen):
                return public
        return self._kept(dict(sorted((others | trusted).items())), row.anchor_id)

    def _amending(self, row: Row[Any], public: Version, key: int, members: Mapping[int, Notice]) -> Version:
        """It must be sure beside the notices as they were seen, so that no change that waits has a say."""
        seen = self._as_seen(public, members)
        after = version_from(dict(sorted((seen | {key: members[key]}).items())), row.anchor_id)
        if key not in after.get("sure_amendments", ()):
            return public
        if not (version := amended(public, version_from(seen, row.anchor_id), after)):
            return public
        if _is_overruled(row, version):
            return public
        # Without a fingerprint, since the rest of it is still unseen.
        marks = {"notices": [members[key].url, None], "revisions": members[key].revision}
        return version | {name: public.get(name, {}) | {str(key): mark} for name, mark in marks.items()}

    def _revising(self, row: Row[Any], public: Version, key: int, members: Mapping[int, Notice]) -> Version | None:
        """A call whose own page now says that it is extended or cancelled. The page's new words wait."""
        seen, last = self._as_seen(public, members), self._as_seen(row.crawled, members)[key]
        if not (kind := sure_revision(seen[key], last, members[key])):
            return None
        before, after = (version_from(seen | {key: each}, row.anchor_id) for each in (last, members[key]))
        note = Amendment(kind, seen[key].title, str(seen[key].url))
        if kind == "extension":
            note.old_deadline, note.new_deadline = last.deadline, members[key].deadline
        else:
            after = before | {"is_cancelled": after.get("is_cancelled")}
        after |= {"links": before.get("links", []), "amendments": [*before.get("amendments", ()), to_record(note)]}
        if not (version := amended(public, before, after)) or _is_overruled(row, version):
            return None
        return version | {"notices": public["notices"] | {str(key): [members[key].url, None]}}

    def _as_seen(self, public: Version, members: Mapping[int, Notice]) -> dict[int, Notice]:
        """The notices that it was made from, at their revisions of that time, and wherever they now belong."""
        ids = sorted(map(int, public.get("notices", ())))
        gone = [key for key in ids if key not in members]
        present, seen = {**members, **(load_notices(self._connection, gone) if gone else {})}, {}
        for key in filter(present.__contains__, ids):
            revision = present[key].revision or 1
            since = revision - public.get("revisions", {}).get(str(key), revision)
            earlier = load_revisions(self._connection, key, since) if since > 0 else []
            seen[key] = replace(earlier[0], url=present[key].url) if earlier else present[key]
        return seen

    def _kept(self, members: Mapping[int, Notice], anchor_id: int | None) -> Version:
        version = version_from(members, anchor_id)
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
        if key in self.texts:
            return Text(self.texts[key][1].text, self.texts[key][1].html)
        return load_texts(self._connection, [key]).get(key or "", Text())


def _is_overruled(row: Row[Any], version: Version) -> bool:
    """The page would tell of an extension, and show the editor's date."""
    return not (version.get("is_cancelled") or _DATES.isdisjoint(version.get("edits", row.edits)))


def _is_only_read_anew(old: Version, new: Version) -> bool:
    """An earlier release read the same pages, and found the same title and deadline. Most contests are so, once."""
    is_upgrade = old.get("contest_probability") is None and new.get("contest_probability") is not None
    is_same = all(old.get(name) == new.get(name) for name in ("revisions", "results"))
    return is_upgrade and is_same and not has_news(old, new)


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
