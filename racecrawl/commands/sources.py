import argparse
import io
import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import UsageError
from scrapy.spiderloader import get_spider_loader

from racecrawl.cli import NO_SOURCES, PlainCommand, choice, complain, option, switch
from racecrawl.cli.terminal import print_json, print_table, printable
from racecrawl.items import InputError
from racecrawl.reasons import pack
from racecrawl.scope.rules import merge_rules, rule_text, with_board_defaults
from racecrawl.scope.seeds import Seed, described, read_seed_file

if TYPE_CHECKING:
    from racecrawl.spiders.base import NoticeSpider

_HELP = """\
  add URL...          save sources, or + and - lines; --preview saves nothing
  find URL            list a site's boards, from its home page; saves nothing
  ready [KEY...]      list the ready-made sources, or add those with these keys
  list                show them with their rules
  edit SOURCE         change its name, address or rules; '' clears a value
  pause SOURCE...     leave it out of a crawl of all sources
  resume SOURCE...
  trust SOURCE...     publish its new contests and its changes unread
  distrust SOURCE...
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
    "post": ("BODY", "ask for the list by POST, with this form or JSON"),
    "months": ("NUMBER", "leave rows that are older; 0 for no limit"),
}
_SWITCHES = {
    "render": "load its pages in a browser",
    "insecure": "do not verify its TLS certificate",
    "board_only": "follow its rows and next pages, and no other link",
    "contest_pictures": "fetch pictures for contests only",
}
_DETAILS = (*_PATTERNS, *_VALUES, *_SWITCHES)
_STEERING = ("pause", "resume", "trust", "distrust", "remove")
# The least and most arguments of each action, and the options that it takes besides --spider.
_ACTIONS: dict[str, tuple[int, float, tuple[str, ...]]] = {
    "add": (1, float("inf"), (*_DETAILS, "board", "preview", "json")),
    "find": (1, 1, ("delay", "render", "insecure", "json", "report")),
    "ready": (0, float("inf"), ("json",)),
    "list": (0, 0, ("json",)),
    "edit": (1, 1, (*_DETAILS, "url", "forget", "preview", "json")),
    **dict.fromkeys([*_STEERING, "import"], (1, float("inf"), ())),
    "export": (0, 1, ("format",)),
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class Command(PlainCommand):
    summary = "Add, change, import and export the sources to crawl"
    usage = f"ACTION [options]\n\n{_HELP}"
    options = (
        option("--spider", help="whose sources (default: race)"),
        switch("--preview", default=None, help="show what it yields; save nothing"),
        switch("--board", default=None, help="start from --board-only --months 18 --contest-pictures"),
        switch("--report", default=None, help=argparse.SUPPRESS),  # all that the desk shows of a search
        switch("--json", default=None, help="print JSON"),
        choice("--format", choices=["seeds", "csv"], help="default: by the file's name"),
        switch("--forget", default=None, help="clear what crawls have learnt of it"),
        option("--url", help="the source's new address"),
        *(option(_flag(name), metavar=metavar, help=meaning) for name, (metavar, meaning) in _VALUES.items()),
        *(
            option(_flag(name), action="append", metavar="REGEX", help=f"{meaning} (may be repeated)")
            for name, meaning in _PATTERNS.items()
        ),
        *(option(_flag(name), action=argparse.BooleanOptionalAction, help=text) for name, text in _SWITCHES.items()),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.sources import DEFAULT_SPIDER

        action, *args = [each for each in args if each != "--"] or [""]
        if action not in _ACTIONS:
            raise UsageError(f"name an action: {', '.join(_ACTIONS)}")
        least, most, options = _ACTIONS[action]
        given = [
            name
            for name in (*_DETAILS, "board", "preview", "json", "report", "format", "forget", "url")
            if getattr(opts, name) is not None
        ]
        unknown = [each for each in args if each.startswith("--")] + [_flag(x) for x in given if x not in options]
        if unknown:
            raise UsageError(f"sources {action} takes no {unknown[0].partition('=')[0]}", print_help=False)
        if not least <= len(args) <= (1 if opts.preview else most):
            raise UsageError(f"too {'few' if len(args) < least else 'many'} arguments for sources {action}")
        self.opts, self.spider = opts, opts.spider or DEFAULT_SPIDER
        if action in _STEERING:
            self._steer(action, args)
        else:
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

    def _described(self, url: str) -> Seed:
        values = {name: getattr(self.opts, name) for name in _DETAILS}
        return described(url, values | {name: "\n".join(values[name]) for name in _PATTERNS if values[name]})

    def _add(self, *texts: str) -> None:
        from racecrawl.operations.sources import add_entry, read_url

        self._spider_class(self.spider)
        details = self._described("")
        if self.opts.board:
            details = replace(details, rules=with_board_defaults(details.rules))
        if self.opts.preview:
            self._preview(replace(details, url=read_url(texts[0])), self.spider)
            return
        write = self.store.write  # a database that cannot be opened is reported once
        for text in texts:
            with self.reporting():
                record, line = write(add_entry, text, details, self.spider)
                print(printable(json.dumps(record, ensure_ascii=False) if self.opts.json else line))

    def _find(self, text: str) -> None:
        from racecrawl.dryruns.finder import find_boards
        from racecrawl.operations.sources import board_name, read_url
        from racecrawl.store.sources import saved_directives

        seed = self._described(read_url(text))
        found = find_boards(self.settings, seed, self.store.read(saved_directives, self.spider))
        if self.opts.report or self.opts.json:
            print_json(pack(found._asdict()) if self.opts.report else found.boards)
        elif found.boards:
            rows = ([each[name] for name in ("contests", "rows", "latest", "name", "url")] for each in found.boards)
            print_table(["Contests", "Rows", "Latest", "Name", "URL"], rows)
        if found.problem:
            self.fail(f"{seed.url}: {found.problem}")
            return
        unread = ", and left links unread" if found.is_cut_short else ""
        command = shlex.join([found.boards[0]["url"], "--board", f"--name={board_name(found.boards[0])}"])
        print(f"It made {found.requests} requests{unread}. Nothing was saved. To add a board:", file=sys.stderr)
        print(printable(f"  racecrawl sources add {command}"), file=sys.stderr)

    def _edit(self, text: str) -> None:
        from racecrawl.operations.sources import edit_source, find_source, forget_learnt, read_url, source_record

        changes = self._described("" if self.opts.url is None else read_url(self.opts.url))
        if self.opts.preview:
            row = self.store.read(find_source, text, self.opts.spider)
            self._preview(Seed(changes.url or row.url, rules=merge_rules(row.rules, changes.rules)), row.spider)
        elif changes == Seed("") and not self.opts.forget:
            raise UsageError("say what to change, such as --name or --delay", print_help=False)
        else:
            if self.opts.forget:
                self.store.write(forget_learnt, text, self.opts.spider)
            record = source_record(self.store.write(edit_source, text, changes, self.opts.spider))
            (print_json if self.opts.json else _print_sources)(record)

    def _preview(self, seed: Seed, spider: str) -> None:
        from racecrawl.dryruns.preview import preview, print_preview
        from racecrawl.store.sources import saved_directives

        report = preview(self.settings, self._spider_class(spider), seed, self.store.read(saved_directives, spider))
        (print_json if self.opts.json else print_preview)(report)
        if report["reason"]:
            complain(f"{seed.url}: {report['reason']}")
        if report["notices"]:
            print("Nothing was saved. To save it, leave out --preview.", file=sys.stderr)
        else:
            self.exitcode = 1

    def _ready(self, *keys: str) -> None:
        from racecrawl.operations.ready_made import add_ready_made, ready_made_records

        self._spider_class(self.spider)
        if keys:
            records = self.store.write(add_ready_made, keys, self.spider)
        else:
            records = self.store.read(ready_made_records, self.spider)
        if self.opts.json:
            print_json(records)
        elif keys:
            for each in records:
                print(f"{'Added' if each['added'] else 'Already saved as'} source {each['id']}: {each['url']}")
        else:
            rows = ([each["key"], each["group"], each["id"], each["name"], _remarks(each)] for each in records)
            print_table(["Key", "Group", "No.", "Name", "Note"], rows)
            print("To add some, name their keys or a group: racecrawl sources ready tianchi official", file=sys.stderr)

    def _list(self) -> None:
        from racecrawl.operations.sources import source_records
        from racecrawl.store.sources import saved_directives

        records = self.store.read(source_records, self.opts.spider)
        if self.opts.json:
            print_json(records)
            return
        if records:
            _print_sources(*records)
        else:
            complain(NO_SOURCES)
        if lines := self.store.read(saved_directives, self.spider):
            print(printable("\n".join(["Scope:", *lines])))

    def _steer(self, action: str, texts: list[str]) -> None:
        from racecrawl.operations.sources import remove_source, set_paused, set_trusted

        write = self.store.write
        for text in texts:
            with self.reporting():
                if action == "remove":
                    url = write(remove_source, text, self.opts.spider)
                elif action in ("trust", "distrust"):
                    url = write(set_trusted, text, action == "trust", self.opts.spider).url
                else:
                    url = write(set_paused, text, action == "pause", self.opts.spider).url
                print(printable(f"{action.title().removesuffix('e')}ed {url}"))

    def _import(self, *names: str) -> None:
        from racecrawl.exchange.source_files import import_sources

        self._spider_class(self.spider)
        # All are read first, so that a file that cannot be read leaves the database as it was.
        entries = [entry for name in names for entry in read_seed_file(Path(name).expanduser(), complain)]
        counts, bad = import_sources(self.store, entries, self.spider)
        self.fail(*bad)
        summary = f"Sources: {counts['added']} added, {counts['changed']} changed, {counts['unchanged']} already saved."
        extras = {"Lines with + or -": counts["directives"], "Rows left out": len(bad)}
        print(summary, *(f"{label}: {count}." for label, count in extras.items() if count))

    def _export(self, name: str = "-") -> None:
        from racecrawl.exchange.source_files import export_csv, export_seed_file

        suffix = Path(name).suffix.lower()
        if suffix in (".xlsx", ".xls", ".et", ".tsv"):
            raise InputError(f"Sources are not exported as {suffix}. Name a .csv file, which Excel opens.")
        is_csv = self.opts.format == "csv" if self.opts.format else suffix == ".csv"
        self.store.read(export_csv if is_csv else export_seed_file, text := io.StringIO(newline=""), self.spider)
        (sys.stdout.buffer.write if name == "-" else Path(name).expanduser().write_bytes)(text.getvalue().encode())


def _remarks(record: dict[str, Any]) -> str:
    return "\n".join(filter(None, ["" if record["tried_live"] else "Not tried live.", record["note"].get("en")]))


def _learnt_lines(learnt: dict[str, Any]) -> list[str]:
    call = learnt.get("call", {})
    shown = {
        "render": learnt.get("render"),
        "call": call.get("url"),
        **{name: call.get(name) for name in ("post", "json_fields")},
    }
    return [f"learnt {name}: {rule_text(value)}" for name, value in shown.items() if value]


def _print_sources(*records: dict[str, Any]) -> None:
    def row(each: dict[str, Any]) -> list[object]:
        rules = [f"{name}: {line}" for name, value in each["rules"].items() for line in rule_text(value).split("\n")]
        rules += _learnt_lines(each.get("learnt", {})) + ["trusted"] * each["trusted"]
        return [each["id"], each["spider"], each["source"], each["name"], rule_text(each["paused"]), "\n".join(rules)]

    print_table(["No.", "Spider", "Source", "Name", "Paused", "Rules"], map(row, records))
