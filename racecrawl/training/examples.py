"""Labelled notices, from folders or from the editor's decisions. docs/extraction.md gives the format."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

from racecrawl.exchange.notice_files import read_file
from racecrawl.extract import complete
from racecrawl.extract.lexicon import Lexicon, fold
from racecrawl.items import InputError, Notice
from racecrawl.scope import text_files
from racecrawl.scope.domains import domain_of

_KINDS = ("contest", "result", "other", "list")
_MAX_BYTES = 1024**3


@dataclass
class Example:
    label: dict[str, Any]
    institution: str
    title: str | None
    body: str
    published: date | None
    # What the reading of a file showed, beside its text.
    flags: tuple[str, ...] = ()
    is_list: bool = False

    @cached_property
    def text(self) -> str:
        """The title, a line break and the body, as the reader sees them."""
        return f"{' '.join((self.title or '').split())}\n{self.body}"

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @property
    def is_vague(self) -> bool:
        """An editor says that a notice is no contest, but not what it is instead."""
        return self.label["kind"] != "contest" and "decision" in self.label

    def read(self, lexicon: Lexicon) -> Notice:
        notice = Notice(title=self.title, text=self.body, published=self.published, flags=list(self.flags))
        notice.kind = "list" if self.is_list else None
        complete(notice, lexicon)
        return notice


def digest_of(example: Example) -> str:
    """What trained weights remember of a notice that they learnt from."""
    return hashlib.sha256(example.text.encode(errors="replace")).hexdigest()[:12]


def institution_of(site: str) -> str:
    """jwc.example.edu.cn, www.example.edu and lib-example-edu are all "example"."""
    host = site.lower() if "." in site else site.lower().replace("-", ".")
    domain = domain_of(host)
    has_suffix = domain_of(f"www.{host}") == domain
    return domain.partition(".")[0] if has_suffix else host if "." in site else host.rpartition(".")[2]


def read_folder(folder: Path, lexicon: Lexicon) -> Iterator[Example | InputError]:
    """An example or an error for each line of its labels.jsonl. Doubtful labels are passed over."""
    path = folder / "labels.jsonl"
    lines = text_files.decode(text_files.read_file(path, _MAX_BYTES), str(path)).split("\n")
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and (example := example_of(json.loads(line), lexicon, folder)):
                yield example
        except (InputError, ValueError, RecursionError) as error:
            yield InputError(f"{path}, line {number}: {error}")


def read_whole(folder: Path, lexicon: Lexicon) -> list[Example]:
    """For weights and scores that are published, which a faulty label must not change in silence."""
    examples = []
    for each in read_folder(folder, lexicon):
        if isinstance(each, InputError):
            raise each
        examples.append(each)
    return examples


def example_of(label: Any, lexicon: Lexicon, folder: Path = Path()) -> Example | None:
    _check(label)
    if label.get("doubtful"):
        return None
    institution = institution_of(label["site"])
    if not label.get("file"):
        published = date.fromisoformat(label["published"][:10]) if label.get("published") else None
        return Example(label, institution, label.get("title"), label.get("text") or "", published)
    notice = read_file(folder / label["file"], label.get("url"))
    complete(notice, lexicon)
    is_list = notice.kind == "list"
    return Example(label, institution, notice.title, notice.text or "", notice.published, tuple(notice.flags), is_list)


def _check(label: Any) -> None:
    if not isinstance(label, dict) or not (label.get("site") and label.keys() & {"file", "title", "text"}):
        raise InputError('a label has "site", "kind", and "file" or "title" and "text"')
    if label.get("kind") not in _KINDS:
        raise InputError(f"kind is one of {', '.join(_KINDS)}")
    for name in ("site", "file", "url", "title", "text", "published"):
        if not isinstance(label.get(name), str | None):
            raise InputError(f"{name} must be text or null")
    for name in ("deadline", "category", "organizers"):
        answers = label.get(name) or []
        if not isinstance(answers, list) or not all(isinstance(each, str) for each in answers):
            raise InputError(f"{name} must be a list of texts, or null")
    for day in filter(None, label.get("deadline") or ()):  # "" accepts none
        date.fromisoformat(day)
