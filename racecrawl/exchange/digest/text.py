"""A digest as plain text, for a terminal, an e-mail or a chat."""

import tomllib
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from datetime import date, tzinfo
from importlib.resources import files

from racecrawl.exchange.delivery.plain import plain, plain_link
from racecrawl.exchange.digest import Digest, Entry
from racecrawl.extract.dates.instants import zone_label
from racecrawl.operations.times import local_time
from racecrawl.reasons import in_words

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
# A contest stands in the first of these that has it.
_SECTIONS = ("cancelled", "new", "changed", "waiting", "later", "closing", "broken", "quiet")
_OF_SOURCES = ("broken", "quiet")
_LONGEST_NOTE = 500


class DigestText:
    def __init__(self, digest: Digest, name: str, lang: str, zone: tzinfo | None = None) -> None:
        """`zone` is that of the time in its title, if not this machine's."""
        self._words: dict[str, str] = {key: both[lang == "en"] for key, both in _WORDS.items()}
        self._language = "en" if lang == "en" else "zh"
        self._closed = digest.new_but_closed
        self._also = {key: {each.get("id") for each in getattr(digest, key)} for key in ("waiting", "closing")}
        self._sections: dict[str, list[str]] = {}
        told: set[int] = set()
        for key in _SECTIONS:
            entries = getattr(digest, key)
            if key not in _OF_SOURCES:
                entries = [each for each in entries if each.get("id") not in told]
                told |= {each["id"] for each in entries if "id" in each}
            self._sections[key] = [self._item(key, each) for each in entries]
        self.title = self._words["title"].format(name=plain(name), since=local_time(digest.since, zone))

    def body(self, max_bytes: int | None = None) -> str:
        return self.fitted(lambda body: max_bytes is None or len(body.encode()) <= max_bytes)

    def fitted(self, fits: Callable[[str], bool]) -> str:
        """Where it must be cut, every section keeps its first items."""
        turns = sorted((at, _SECTIONS.index(key)) for key, items in self._sections.items() for at in range(len(items)))

        def with_first(count: int) -> str:
            return self._body(Counter(_SECTIONS[section] for _, section in turns[:count]))

        if fits(whole := with_first(len(turns))):
            return whole
        fitting = bisect_left(range(len(turns)), True, key=lambda count: not fits(with_first(count)))
        return with_first(max(fitting - 1, 0))

    def _body(self, shown: Counter[str]) -> str:
        parts = []
        for key, items in self._sections.items():
            if items:
                rest = [self._words["more"].format(len(items) - shown[key])] if len(items) > shown[key] else []
                parts.append("\n".join([self._words[key].format(len(items)), *items[: shown[key]], *rest]))
        parts += [self._words["closed"].format(self._closed)] if self._closed else []
        return "\n\n".join(parts) or self._words["nothing"]

    def _item(self, section: str, entry: Entry) -> str:
        name, link = entry.get("title") or entry.get("name"), entry.get("link") or entry.get("source")
        notes = self._of_source(entry) if section in _OF_SOURCES else self._of_contest(section, entry)
        line = " | ".join(filter(None, [plain(name or ""), plain(" | ".join(notes), _LONGEST_NOTE)]))
        return f"- {line}" + (f"\n  {plain_link(link)}" if link else "")

    def _of_source(self, entry: Entry) -> list[str]:
        said = [entry["reason"] or entry.get("quiet")]
        said += [entry["advice"]] if entry.get("state") == "partial" or not any(said) else []
        return [in_words(each, self._language) for each in said if each]

    def _of_contest(self, section: str, entry: Entry) -> list[str]:
        """With what the later sections would have said of it."""
        said, is_closing = [], entry.get("id") in self._also["closing"] and section != "cancelled"
        if section == "changed":
            days = (entry[name] or self._words["unknown"] for name in ("old_deadline", "new_deadline"))
            said.append(self._words["moved"].format(*days) if entry["is_moved"] else self._words["revised"])
        if entry.get("deadline") and (section == "new" or is_closing):
            due = " ".join(filter(None, [entry["deadline"], entry["deadline_time"], _zone(entry)]))
            said.append(self._words["due_soon" if is_closing and section != "closing" else "due"].format(due))
        if entry.get("doubts") and entry["status"] == "new" and section in ("new", "closing"):
            said.append(self._words["doubtful"])
        if entry.get("id") in self._also["waiting"] and section != "waiting":
            said.append(self._words["waits"])
        return said


def _zone(entry: Entry) -> str | None:
    zone, day = entry.get("deadline_zone"), entry["deadline"]
    return zone_label(zone, date.fromisoformat(day), entry["deadline_time"]) if zone and day else None
