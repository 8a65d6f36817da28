"""How a published contest differs from what its notices and its edits now say."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import texts_of, to_contest
from racecrawl.catalog.editing.merging import by_field
from racecrawl.catalog.publishing.versions import Version, differing_fields, new_targets, relocated
from racecrawl.extract.versions.diff import FieldChange, Passage, diff
from racecrawl.items import Contest, Link, Notice, from_record, to_record
from racecrawl.store.contests import contest_rows, load_notices
from racecrawl.store.revisions import load_revisions
from racecrawl.store.texts import Text

_LINKS = ("links", "results")
_LOGGED = 300  # characters of a text's changed lines


@dataclass
class Changes:
    fields: list[FieldChange]  # as crawled: an edit may lie over any of them
    passages: list[Passage]
    new_links: list[Link]
    _: KW_ONLY
    gone_links: list[Link] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)  # where the text's new links lead
    edits: list[FieldChange] = field(default_factory=list)  # those that a merge brings or a split takes away
    is_waiting: bool = False  # otherwise the site shows them already
    unread: "Changes | None" = None  # beside those that wait, those that the site shows already

    @property
    def is_empty(self) -> bool:
        return not any((self.fields, self.passages, self.new_links, self.gone_links, self.targets, self.edits))


def changes_of(connection: Connection, race_id: int) -> Changes | None:
    """Also those that an editor has declined, since the site still differs by them."""
    row = contest_rows(connection, [race_id]).get(race_id)
    if not row or not (row.is_changed or row.held):
        return None
    if not row.held:
        return _between(connection, row.reviewed, row.crawled)
    changes = _between(connection, row.held, row.crawled)
    changes.is_waiting = True
    if "edits" in row.held:
        values = edited_values(to_contest(row), to_contest(row, row.crawled), row.held["edits"], row.edits)
        changes.edits = [FieldChange(name, *pair) for name, pair in values.items() if name != "text"]
        if "text" in values:
            texts = texts_of(connection, {0: row.held, 1: row.crawled})
            old, new = (each.get("text", texts[key].text) for key, each in enumerate((row.held["edits"], row.edits)))
            changes.passages = _passages(old, new)
    if row.reviewed and not (unread := _between(connection, row.reviewed, row.held)).is_empty:
        changes.unread = unread
    return changes


def _between(connection: Connection, before: Version, after: Version) -> Changes:
    before = relocated(before, after)
    # The note that a call's own page was extended or cancelled is no notice, so none has gone.
    notes = {each["url"] for each in after.get("links", ())} - {each["url"] for each in after.get("amendments", ())}
    before = before | {"amendments": [each for each in before.get("amendments", ()) if each["url"] not in notes]}
    old, new = from_record(Contest, before), from_record(Contest, after)
    changes = Changes(_fields(before, after, diff(old, new).fields), [], _added(old, new), gone_links=_added(new, old))
    is_kept = "notices" in before  # an earlier release kept no text but the notices' own
    if is_kept:
        then, now = texts_of(connection, {0: before, 1: after}).values()
        changes.passages = _passages(then.text, now.text)
        changes.targets = new_targets(then, old.url, now, new.url)
    seen, revisions = before.get("revisions", {}), after.get("revisions", {})
    revised = [int(key) for key, revision in seen.items() if revisions.get(key, revision) != revision]
    for key, notice in load_notices(connection, revised).items() if revised else ():
        if not (is_kept and key == old.lead_id):
            earlier = load_revisions(connection, key, (notice.revision or 1) - seen[str(key)])
            changes.passages += diff(earlier[0], notice).text if earlier else []
    return changes


def _fields(old: Version, new: Version, known: list[FieldChange]) -> list[FieldChange]:
    """Whatever a reader could tell apart. The deadline's sentence goes without saying where the deadline moved."""
    told = {each.name for each in known}
    told |= {*_LINKS, *(["deadline_evidence"] if "deadline" in told else [])}
    rest = [name for name in differing_fields(old, new) if name not in told]
    return known + [FieldChange(name, old.get(name), new.get(name)) for name in rest]


def _added(old: Contest, new: Contest) -> list[Link]:
    """A notice that has only another title counts too, unless that is the contest's own title."""
    known = [(each.url, each.title) for each in (*old.links, *old.results)]
    links = [each for each in (*new.links, *new.results) if (each.url, each.title) not in known]
    return [each for each in links if not each.url == old.url == new.url]


def _passages(old: str | None, new: str | None) -> list[Passage]:
    return diff(Notice(text=old), Notice(text=new)).text


def edited_values(old: Contest, new: Contest, old_edits: Version, new_edits: Version) -> dict[str, list[Any]]:
    """The two values of each field whose edit differs, as records hold them."""
    then, now = by_field(old_edits), by_field(new_edits)
    parts = [then.get(name, {}) | now.get(name, {}) for name in then | now if then.get(name) != now.get(name)]
    names = [name for part in parts for name in part if name != "html" and hasattr(new, name)]
    values = {name: [to_record(getattr(each, name)) for each in (old, new)] for name in names}
    if "series_id" in values:  # a contest has that of its public version
        values["series_id"] = [old.series_id, new_edits.get("series_id", new.series_id)]
    return {name: pair for name, pair in values.items() if pair[0] != pair[1]}


def logged_values(connection: Connection, old: Row[Any], new: Row[Any], *, is_accepted: bool) -> dict[str, list[Any]]:
    """For Activity: the old and new values of a step. Of a text, only the start of the lines that changed."""
    versions = [old.held if is_accepted else old.crawled, new.crawled]
    edits = [versions[0].get("edits", old.edits), new.edits]
    contests = [to_contest(old, versions[0]), to_contest(new, versions[1])]
    values = edited_values(contests[0], contests[1], edits[0], edits[1])
    if is_accepted:
        values |= {each.name: [each.before, each.after] for each in diff(*contests).fields}
    if values.pop("text", None) or is_accepted:
        texts: dict[int, Text] = texts_of(connection, dict(enumerate(versions)))
        if passages := _passages(*(each.get("text", texts[key].text) for key, each in enumerate(edits))):
            sides = zip(*((each.removed, each.added) for each in passages), strict=True)
            values["text"] = [" ".join(line for lines in side for line in lines)[:_LOGGED] for side in sides]
    return values
