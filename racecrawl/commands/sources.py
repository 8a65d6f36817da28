import argparse
import io
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import UsageError
from scrapy.spiderloader import get_spider_loader

from racecrawl.cli import PlainCommand, complain
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.scope.seeds import Seed
    from racecrawl.spiders.base import NoticeSpider

_HELP = """\
  add URL...          save sources, or + and - lines; --preview saves nothing
  list                show them with their rules
  edit SOURCE         change its name, address or rules; '' clears a value
  pause SOURCE...     leave it out of a crawl of all sources
  resume SOURCE...
  remove SOURCE...    forget it; its notices stay
  import FILE...      from seed files, CSV or XLSX
  export [FILE]       as a seed file or CSV

A SOURCE is its number, URL or name."""
_PATTERNS = {
    "follow": "fetch the links that match, as lists",
    "notices": "read the links that match as notices",
    "strip": "text whose change is no change of a notice",
}
_VALUES = {
    "name": ("TEXT", "what to call the source"),
    "rows_css": ("CSS", "the part of a list page that holds its rows"),
    "body_css": ("CSS", "a notice's text"),
    "title_css": ("CSS", "a notice's title"),
    "date_css": ("CSS", "a notice's date"),
    "delay": ("SECONDS", "between two requests"),
    "json_fields": ("FIELDS", "for a JSON list, such as items=data.list,url=/contest/{id},title=name"),
}
_SWITCHES = {"render": "load its pages in a browser", "insecure": "do not verify its TLS certificate"}
_DETAILS = (*_PATTERNS, *_VALUES, *_SWITCHES)
# The least and most arguments of each action, and the options that it takes besides --spider.
_ACTIONS: dict[str, tuple[int, float, tuple[str, ...]]] = {
    "add": (1, float("inf"), (*_DETAILS, "preview", "json")),
    "list": (0, 0, ("json",)),
    "edit": (1, 1, (*_DETAILS, "url", "preview", "json")),
    **dict.fromkeys(["pause", "resume", "remove", "import"], (1, float("inf"), ())),
    "export": (0, 1, ("format",)),
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Add, change, import and export the sources to crawl"

    def long_desc(self) -> str:
        return ""

    def syntax(self) -> str:
        return f"ACTION [options]\n\n{_HELP}"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--spider", help="whose sources (default: race)")
        parser.add_argument("--preview", action="store_true", default=None, help="show what it yields; save nothing")
        parser.add_argument("--json", action="store_true", default=None, help="print JSON")
        parser.add_argument("--format", type=str.lower, choices=["seeds", "csv"], help="default: by the file's name")
        parser.add_argument("--url", help="the source's new address")
        for name, (metavar, meaning) in _VALUES.items():
            parser.add_argument(_flag(name), metavar=metavar, help=meaning)
        for name, meaning in _PATTERNS.items():
            parser.add_argument(_flag(name), action="append", metavar="REGEX", help=f"{meaning} (may be repeated)")
        for name, meaning in _SWITCHES.items():
            parser.add_argument(_flag(name), action=argparse.BooleanOptionalAction, help=meaning)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.sources import DEFAULT_SPIDER

        action, *args = [each for each in args if each != "--"] or [""]
        if action not in _ACTIONS:
            raise UsageError(f"name an action: {', '.join(_ACTIONS)}")
        least, most, options = _ACTIONS[action]
        given = [name for name in (*_DETAILS, "preview", "json", "format", "url") if getattr(opts, name) is not None]
        unknown = [each for each in args if each.startswith("--")] + [_flag(x) for x in given if x not in options]
        if unknown:
            raise UsageError(f"sources {action} takes no {unknown[0].partition('=')[0]}", print_help=False)
        if not least <= len(args) <= (1 if opts.preview else most):
            raise UsageError(f"too {'few' if len(args) < least else 'many'} arguments for sources {action}")
        self.opts, self.spider = opts, opts.spider or DEFAULT_SPIDER
        getattr(self, f"_{action}")(*args)

    def _spider_class(self, name: str) -> type["NoticeSpider"]:
        from racecrawl.spiders.base import NoticeSpider

        loader = get_spider_loader(self.settings)
        classes = {each: loader.load(each) for each in sorted(loader.list())}
        able = {
            each: kind
            for each, kind in classes.items()
            if issubclass(kind, NoticeSpider) and not getattr(kind, "start_urls", None)
        }
        if name not in able:
            raise InputError(f"No spider named {name!r} crawls saved sources. These do: {', '.join(able)}")
        return able[name]

    def _described(self, url: str) -> "Seed":
        from racecrawl.scope.seeds import described

        values = {name: getattr(self.opts, name) for name in _DETAILS}
        return described(url, values | {name: "\n".join(values[name]) for name in _PATTERNS if values[name]})

    def _each(self, texts: tuple[str, ...], work: Any) -> None:
        """One mistake does not stop the rest."""
        from racecrawl.cli.terminal import printable

        with self.database() as database:
            for text in texts:
                try:
                    print(printable(database.write(work, text)))
                except InputError as error:
                    complain(error)
                    self.exitcode = 1

    def _add(self, *texts: str) -> None:
        from racecrawl.operations.sources import add_source, read_entry, read_url, source_record
        from racecrawl.scope.prefixes import Directive
        from racecrawl.store.sources import remember_directives

        self._spider_class(self.spider)
        details = self._described("")
        if self.opts.preview:
            self._preview(replace(details, url=read_url(texts[0])), self.spider)
            return

        def add(connection: Any, text: str) -> str:
            if isinstance(entry := read_entry(text), Directive):
                remember_directives(connection, [(self.spider, entry.text)])
                return json.dumps({"directive": entry.text}) if self.opts.json else f"Added {entry.text}"
            row, outcome = add_source(connection, replace(details, url=entry.url), self.spider)
            if self.opts.json:
                return json.dumps(source_record(row), ensure_ascii=False)
            verb = {"added": "Added", "changed": "Changed", "unchanged": "Already saved as"}[outcome]
            return f"{verb} source {row.id}: {row.url}"

        self._each(texts, add)

    def _edit(self, text: str) -> None:
        from racecrawl.operations.sources import edit_source, find_source, read_url, source_record
        from racecrawl.scope.rules import merge_rules
        from racecrawl.scope.seeds import Seed

        changes = self._described("" if self.opts.url is None else read_url(self.opts.url))
        if changes == Seed("") and not self.opts.preview:
            raise UsageError("say what to change, such as --name or --delay", print_help=False)
        with self.database() as database:
            if not self.opts.preview:
                self._show([source_record(database.write(edit_source, text, changes, self.opts.spider))], is_one=True)
                return
            row = database.read(find_source, text, self.opts.spider)
        self._preview(Seed(changes.url or row.url, rules=merge_rules(row.rules, changes.rules)), row.spider)

    def _preview(self, seed: "Seed", spider: str) -> None:
        from racecrawl.cli.terminal import printable
        from racecrawl.dryruns.preview import preview, print_preview
        from racecrawl.store.sources import saved_directives

        with self.database() as database:
            lines = database.read(saved_directives, spider)
        report = preview(self.settings, self._spider_class(spider), seed, lines)
        if self.opts.json:
            print(json.dumps(report, ensure_ascii=False, indent=2))
        else:
            print_preview(report)
        if report["reason"]:
            complain(printable(f"{seed.url}: {report['reason']}"))
        if report["notices"]:
            print("Nothing was saved. To save it, leave out --preview.", file=sys.stderr)
        else:
            self.exitcode = 1

    def _list(self) -> None:
        from racecrawl.cli.terminal import printable
        from racecrawl.operations.sources import source_records
        from racecrawl.store.sources import saved_directives

        with self.database() as database:
            self._show(database.read(source_records, self.opts.spider))
            if not self.opts.json and (lines := database.read(saved_directives, self.spider)):
                print(printable("\n".join(["Scope:", *lines])))

    def _show(self, records: list[dict[str, Any]], *, is_one: bool = False) -> None:
        from racecrawl.cli.terminal import print_table
        from racecrawl.scope.rules import rule_text

        def describe(rules: dict[str, Any]) -> str:
            return "\n".join(f"{name}: {line}" for name in rules for line in rule_text(rules[name]).split("\n"))

        if self.opts.json:
            print(json.dumps(records[0] if is_one else records, ensure_ascii=False, indent=2))
        elif records:
            rows = (
                [
                    each["id"],
                    each["spider"],
                    each["source"],
                    each["name"],
                    rule_text(each["paused"]),
                    describe(each["rules"]),
                ]
                for each in records
            )
            print_table(["No.", "Spider", "Source", "Name", "Paused", "Rules"], rows)
        else:
            complain("There are no sources yet. Add one: racecrawl sources add URL")

    def _pause(self, *texts: str) -> None:
        from racecrawl.operations.sources import set_paused

        self._each(texts, lambda connection, text: f"Paused {set_paused(connection, text, True, self.opts.spider).url}")

    def _resume(self, *texts: str) -> None:
        from racecrawl.operations.sources import set_paused

        self._each(
            texts, lambda connection, text: f"Resumed {set_paused(connection, text, False, self.opts.spider).url}"
        )

    def _remove(self, *texts: str) -> None:
        from racecrawl.operations.sources import remove_source

        self._each(texts, lambda connection, text: f"Removed {remove_source(connection, text, self.opts.spider)}")

    def _import(self, *names: str) -> None:
        from racecrawl.exchange.source_files import import_sources
        from racecrawl.scope.seeds import read_seed_file

        self._spider_class(self.spider)
        # All are read first, so that a file that cannot be read leaves the database as it was.
        entries = [entry for name in names for entry in read_seed_file(Path(name).expanduser(), complain)]
        with self.database() as database:
            counts, bad = import_sources(database, entries, self.spider)
        for line in bad:
            complain(line)
            self.exitcode = 1
        summary = f"Sources: {counts['added']} added, {counts['changed']} changed, {counts['unchanged']} already saved."
        extras = {"Lines with + or -": counts["directives"], "Rows left out": len(bad)}
        print(summary, *(f"{label}: {count}." for label, count in extras.items() if count))

    def _export(self, name: str = "-") -> None:
        from racecrawl.exchange.source_files import export_csv, export_seed_file

        suffix = Path(name).suffix.lower()
        if suffix in (".xlsx", ".xls", ".tsv"):
            raise InputError(f"Sources are not exported as {suffix}. Name a .csv file, which Excel opens.")
        is_csv = self.opts.format == "csv" if self.opts.format else suffix == ".csv"
        text = io.StringIO(newline="")
        with self.database() as database:
            database.read(export_csv if is_csv else export_seed_file, text, self.spider)
        (sys.stdout.buffer.write if name == "-" else Path(name).expanduser().write_bytes)(text.getvalue().encode())
