import argparse
from pathlib import Path

from scrapy.exceptions import UsageError

from racecrawl.cli import COMMAND_LINE, PlainCommand, complain, switch
from racecrawl.cli.terminal import print_json, print_table

_HELP = """\
  list [--json]    every series, with its editions and when the next is expected
  import FILE...   the office's own list, from CSV or XLSX with columns such as 竞赛名称 and 等级"""


class Command(PlainCommand):
    summary = "List the contests that come again, or import the office's graded list"
    usage = f"ACTION\n\n{_HELP}"
    options = (switch("--json", help="list: print every field as JSON"),)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        match args:
            case ["list"]:
                self._list(opts.json)
            case ["import", *paths] if paths and not opts.json:
                for path in paths:
                    with self.reporting():
                        self._import(Path(path).expanduser())
            case _:
                raise UsageError("give `list`, `list --json` or `import FILE`")

    def _list(self, as_json: bool) -> None:
        from racecrawl.catalog.series.listing import histories
        from racecrawl.extract.dates.instants import now_in

        today = now_in(self.office.zone).date()
        found = self.store.read(histories)
        if as_json:
            print_json([each.to_record(today) for each in found])
            return
        rows = []
        for each in found:
            is_late = each.expected and each.expected.is_overdue(today)
            expected = each.expected and f"{each.expected.day:%Y-%m}{', overdue' if is_late else ''}"
            name = each.series.name + (" (muted)" if each.series.is_muted else "")
            rows.append([each.series.id, each.series.grade, len(each.editions), expected, name])
        print_table(["Id", "Grade", "Editions", "Next (estimate)", "Name"], rows)

    def _import(self, path: Path) -> None:
        from racecrawl.exchange.series_files import import_series
        from racecrawl.scope.text_files import read_file
        from racecrawl.sheets import MAX_BYTES

        done = import_series(self.store, read_file(path, MAX_BYTES), str(path), COMMAND_LINE)
        for warning in done.warnings:
            complain(warning)
        self.fail(*done.refused)
        print(
            f"Series: {done.added} added, {done.changed} changed, {done.unchanged} unchanged, "
            f"{len(done.refused)} refused."
        )
