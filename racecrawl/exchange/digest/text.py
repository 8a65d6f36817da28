"""A digest as plain text, for a terminal, an e-mail or a chat."""

import re
import tomllib
from bisect import bisect_right
from collections import Counter
from datetime import date
from importlib.resources import files
from urllib.parse import quote

from racecrawl.exchange.digest import Digest, Entry
from racecrawl.extract.dates.instants import zone_label
from racecrawl.operations.times import local_time
from racecrawl.reasons import in_words

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
_SECTIONS = ("new", "changed", "closing", "broken", "quiet")
_LONGEST, _LONGEST_NOTE = 120, 500
# Chat services read @all and <at ...> even in plain text, and some show [words](url) as a link.
_INERT = str.maketrans("@<>[]", "＠＜＞［］")
_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


class DigestText:
    def __init__(self, digest: Digest, name: str, lang: str) -> None:
        self._words: dict[str, str] = {key: both[lang == "en"] for key, both in _WORDS.items()}
        self._language = "en" if lang == "en" else "zh"
        self._closed = digest.new_but_closed
        self._sections = {key: [self._item(key, each) for each in getattr(digest, key)] for key in _SECTIONS}
        self.title = self._words["title"].format(name=_plain(name), since=local_time(digest.since))

    def body(self, max_bytes: int | None = None) -> str:
        """Where it must be cut, every section keeps its first items."""
        turns = sorted((at, _SECTIONS.index(key)) for key, items in self._sections.items() for at in range(len(items)))

        def with_first(count: int) -> str:
            return self._body(Counter(_SECTIONS[section] for _, section in turns[:count]))

        whole = with_first(len(turns))
        if max_bytes is None or len(whole.encode()) <= max_bytes:
            return whole
        fitting = bisect_right(range(len(turns)), max_bytes, key=lambda count: len(with_first(count).encode()))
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
        parts = [_plain(name or ""), _plain(self._note(section, entry) or "", _LONGEST_NOTE)]
        line = " | ".join(filter(None, parts))
        return f"- {line}" + (f"\n  {quote(link, safe='%/:?=&#+,;~!$')}" if link else "")

    def _note(self, section: str, entry: Entry) -> str | None:
        if section in ("broken", "quiet"):
            said = [entry["reason"] or entry.get("quiet") or entry["state"]]
            said += [entry["advice"]] if entry.get("state") == "partial" else []
            return " | ".join(in_words(each, self._language) for each in said)
        if section == "changed":
            days = (entry[name] or self._words["unknown"] for name in ("old_deadline", "new_deadline"))
            return self._words["moved"].format(*days) if entry["is_moved"] else self._words["revised"]
        due = " ".join(filter(None, [entry["deadline"], entry["deadline_time"], _zone(entry)]))
        is_unchecked = entry.get("doubts") and entry["status"] == "new"
        said = [self._words["due"].format(due)] if entry["deadline"] else []
        return " | ".join(said + [self._words["doubtful"]] * bool(is_unchecked)) or None


def _plain(text: str, longest: int = _LONGEST) -> str:
    text = _UNSEEN.sub(" ", text).strip().translate(_INERT)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _zone(entry: Entry) -> str | None:
    zone, day = entry.get("deadline_zone"), entry["deadline"]
    return zone_label(zone, date.fromisoformat(day), entry["deadline_time"]) if zone and day else None
