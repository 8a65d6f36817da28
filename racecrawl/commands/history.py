import argparse
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand
from racecrawl.items import InputError, Notice, to_record

if TYPE_CHECKING:
    from racecrawl.extract.versions.diff import Diff


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Show a notice's revisions, and what each changed"

    def syntax(self) -> str:
        return "[options] <url>"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="a list of every version's record, with its changes")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.cli.terminal import printable
        from racecrawl.extract.versions.diff import diff
        from racecrawl.store.notices import load_history

        if len(args) != 1:
            raise UsageError("name one URL")
        with self.database() as database:
            versions = next(filter(None, (database.read(load_history, url) for url in _spellings(args[0]))), None)
        if not versions:
            raise InputError(
                f"No notice is stored for {printable(args[0])}. `racecrawl why URL` says what became of it."
            )
        history = list(zip(versions, [None, *(diff(old, new) for old, new in pairwise(versions))], strict=True))
        if opts.json:
            records = [{**to_record(version), "changes": to_record(changes)} for version, changes in history]
            print(json.dumps(records, ensure_ascii=False, indent=2))
        else:
            print(*map(printable, (versions[-1].title, versions[-1].url)), sep="\n")
            for version, changes in history:
                print("", *map(printable, _describe(version, changes)), sep="\n")


def _spellings(typed: str) -> list[str]:
    """As given, and as a link on a page in UTF-8 or in GBK would have made it."""
    from racecrawl.scope.urls import resolve

    url = typed.strip().strip("<>\"'")
    url = url if "://" in url.partition("?")[0] else f"http://{url.lstrip('/')}"
    return [url, *filter(None, (resolve(url, url, encoding) for encoding in ("utf-8", "gb18030")))]


def _describe(version: Notice, changes: "Diff | None") -> Iterator[str]:
    yield f"Revision {version.revision}, {version.updated_at:%Y-%m-%d %H:%M} UTC"
    if not changes:
        yield f"  first version, deadline: {_shown(version.deadline)}"
        return
    for field in changes.fields:
        yield f"  {field.name}: {_shown(field.before)} → {_shown(field.after)}"
    for passage in changes.text:
        yield f"  text, line {passage.line}:"
        yield from (f"  - {line}" for line in passage.removed)
        yield from (f"  + {line}" for line in passage.added)


def _shown(value: Any) -> str:
    if isinstance(value, list) and value:
        return ", ".join(map(_shown, value))
    if isinstance(value, dict):  # a picture or an attachment
        return " ".join(filter(None, (value.get("name"), value["url"])))
    return str(value or "none")
