"""Contests into the database from a sheet. An import only adds: what is there already is never changed."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.archive.files import Damaged, is_inside, read_file
from racecrawl.archive.texts import NOWHERE, md5_of
from racecrawl.catalog.editing.bulk import add_rows
from racecrawl.catalog.suggestions import suggest_for
from racecrawl.exchange.columns import record_key, title_key
from racecrawl.exchange.contest_rows import ContestRow
from racecrawl.extract import complete
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.pictures import read_image
from racecrawl.items import Image, Notice, Picture
from racecrawl.reasons import Reason
from racecrawl.scope.urls import identity, is_http, resolve
from racecrawl.store.aliases import find_notices
from racecrawl.store.contests import imported_contests
from racecrawl.store.database import Database
from racecrawl.store.exchange import contest_identities
from racecrawl.store.images import save_images
from racecrawl.store.notices import notice_key
from racecrawl.store.sql import batches

# A crawl or the desk waits for one batch at most.
_BATCH = 500
_SQLITE_RETRY_SECONDS = 0.1
_MAX_PICTURES = 50


@dataclass
class SheetImport:
    database: Database
    folder: Path | None  # the sheet's, where its pictures lie. An upload has none
    lexicon: Lexicon
    status: str
    warn: Callable[[str], None]
    _: KW_ONLY
    user: str = "import"
    # By each row's place: added, known, repeated or deleted, with its contest.
    outcomes: dict[str, tuple[str, int | None]] = field(default_factory=dict)

    def run(self, rows: list[ContestRow]) -> Counter[str]:
        """Counts the rows `added` and `known`, and the `pictures` stored."""
        counts: Counter[str] = Counter()
        fresh = list(self._unknown(rows))
        for number, part in enumerate(batches(fresh, _BATCH)):
            time.sleep(_SQLITE_RETRY_SECONDS if number else 0)  # its waiting writers poll, and are not queued
            batch = self.database.read(self._without_crawled, part)
            values = {row.key: (self._completed(row), row.status) for row in batch}
            added = self.database.write(self._add, values)
            counts["added"] += len(added)
            self.outcomes |= {
                row.place: ("added" if row.key in added else "known", added.get(row.key)) for row in batch
            }
            counts["pictures"] += sum(bool(each.sha256) for fields, _ in values.values() for each in fields["images"])
        counts["known"] = len(rows) - counts["added"]
        return counts

    def _unknown(self, rows: list[ContestRow]) -> Iterator[ContestRow]:
        stored = self.database.read(contest_identities)
        keys, imported = {row.key for row in rows}, {each.import_key: each.id for each in stored.values()}
        seen = set()
        by_title = defaultdict(list)
        for each in stored.values():
            if each.import_key not in keys:  # which is another row of this sheet
                by_title[title_key(each.title)].append(each)
        for row in rows:
            if row.key in seen or row.status == "deleted":
                self.outcomes[row.place] = "repeated" if row.key in seen else "deleted", None
                continue
            seen.add(row.key)
            if race_id := imported.get(row.key) or _exported_from(row, stored):
                self.outcomes[row.place] = "known", race_id
            elif twin := next((each for each in by_title[title_key(row.values["title"])] if _is_same(row, each)), None):
                self.outcomes[row.place] = "known", twin.id
                if (deadline := row.values.get("deadline")) and deadline != twin.deadline:
                    self.warn(Reason("sheet/other deadline", place=row.place, number=twin.id, day=deadline))
            else:
                yield row

    def _without_crawled(self, connection: Connection, rows: list[ContestRow]) -> list[ContestRow]:
        """Those whose link is no notice of a contest."""
        keys = {row.place: notice_key(row.values["url"]) for row in rows if row.link}
        found = find_notices(connection, list(keys.values()))
        homes = {place: found[key].race_id for place, key in keys.items() if key in found and found[key].race_id}
        self.outcomes |= {place: ("known", race_id) for place, race_id in homes.items()}
        return [row for row in rows if row.place not in homes]

    def _completed(self, row: ContestRow) -> dict[str, Any]:
        values: dict[str, Any] = row.values | {
            "images": [*filter(None, (self._picture(row, at) for at in row.pictures[:_MAX_PICTURES]))]
        }
        if not row.record_key and values["text"] and not (row.has_deadline_column and values.get("category")):
            notice = Notice(kind="contest", title=values["title"], text=values["text"])
            notice.published = values.get("published")
            complete(notice, self.lexicon)
            read = ["deadline", "deadline_time", "deadline_zone", "organizers"]
            names = ["category", *([] if row.has_deadline_column else read)]
            values |= {name: getattr(notice, name) for name in names if not values.get(name)}
        return values

    def _add(self, connection: Connection, batch: dict[str, tuple[dict[str, Any], str | None]]) -> dict[str, int]:
        rows = {key: (values, own if own == "rejected" else self.status) for key, (values, own) in batch.items()}
        added = {each.id: each for each in add_rows(connection, self.user, rows)}
        suggest_for(connection, list(added.values()))
        return {key: row.id for key, row in imported_contests(connection, rows).items() if row.id in added}

    @cached_property
    def _files_by_stem(self) -> dict[str, Path]:
        files = (self.folder / "image").glob("*") if self.folder else ()
        return {path.name.partition(".")[0].lower(): path for path in files}

    def _picture(self, row: ContestRow, reference: str) -> Picture | None:
        if is_http(reference):
            url = resolve(reference, reference)
            paths = [self._files_by_stem.get(md5_of(each)) for each in (reference, url or "")]
        else:
            url, name = None, reference.replace("\\", "/").replace("\0", "")
            stem = name.rpartition("/")[2].partition(".")[0].lower()
            by_md5 = self._files_by_stem.get(stem) if re.fullmatch("[0-9a-f]{32}", stem) else None
            paths = [self.folder / name, self.folder / "image" / name, by_md5] if self.folder else []
        if image := next(filter(None, map(self._read_image, filter(None, paths))), None):
            url = url or f"{NOWHERE}/image/{image.sha256[:32]}"
            self.database.write(save_images, [(url, image)])
            return Picture(url, image.sha256)
        if not url:
            self.warn(Reason("sheet/no picture", place=row.place, name=repr(reference[:100])))
        return Picture(url) if url else None

    def _read_image(self, path: Path) -> Image | None:
        try:
            is_there = self.folder and is_inside(path, self.folder) and path.is_file()
            return read_image(read_file(path)) if is_there else None
        except (OSError, Damaged):
            return None


def _exported_from(row: ContestRow, stored: dict[int, Row[Any]]) -> int | None:
    named = re.match(r"r(\d{1,18})-", row.record_key)
    contest = stored.get(int(named[1])) if named else None
    fits = contest and row.record_key == record_key(contest.id, contest.created_at, row.values["title"])
    return int(contest.id) if contest and fits else None


def _is_same(row: ContestRow, namesake: Row[Any]) -> bool:
    """A yearly contest may keep both its name and its link."""
    deadline = row.values.get("deadline")
    if row.link and namesake.url and is_http(namesake.url):
        is_other_year = deadline and namesake.deadline and deadline.year != namesake.deadline.year
        return row.link == identity(namesake.url) and not is_other_year
    return bool(deadline) and deadline == namesake.deadline
