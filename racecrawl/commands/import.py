import argparse
from collections import Counter
from pathlib import Path
from typing import Any

from scrapy.exceptions import UsageError

from racecrawl.cli import ProjectCommand, choice, complain, option, switch
from racecrawl.crawl.running import run_crawl
from racecrawl.items import InputError
from racecrawl.memory import collect_less

# An import shares a crawl's pipelines, and nothing that fetches, schedules or watches sources.
_OFFLINE: dict[str, Any] = {
    "RACECRAWL_FRONTIER": False,
    "SCHEDULER": "scrapy.core.scheduler.Scheduler",
    "JOBDIR": None,
    "DOWNLOAD_HANDLERS_BASE": {},
    "DOWNLOAD_HANDLERS": {},
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES": {"racecrawl.middlewares.replay.ReplayMiddleware": 100},
    "SPIDER_MIDDLEWARES": {
        "racecrawl.middlewares.replay.NewerOnlyMiddleware": 900,
        "racecrawl.middlewares.pages.PageMiddleware": 950,
    },
    "CONCURRENT_REQUESTS": 16,
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 1024 * 1024,
}
_KEPT_EXTENSIONS = ("Outcome", "Storage", "Journal", "Workers")
_INTERRUPTED = "The import was interrupted. Run the same command to carry on."


class Command(ProjectCommand):
    summary = "Read sheets of contests, mirror folders, WARC files or the old system's news/, offline"
    usage = "[options] PATH..."
    options = (
        option("--url", metavar="BASE", help="the address of a folder that has no host level"),
        switch("--publish", help="publish a sheet's contests without review"),
        choice("--date-order", choices=("dmy", "mdy", "ymd"), help="how a sheet means 03/04/26"),
    )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        self.settings.setdict({"LOG_LEVEL": "WARNING", "LOG_FORMAT": "%(levelname)s: %(message)s"}, priority="project")
        super().process_options(args, opts)
        extensions = {
            name: order
            for name, order in self.settings.getdict("EXTENSIONS").items()
            if not str(name).startswith("racecrawl.extensions.") or str(name).endswith(_KEPT_EXTENSIONS)
        }
        self.settings.setdict({**_OFFLINE, "EXTENSIONS": extensions}, priority="cmdline")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.exchange.contest_rows import holds_contests

        if not args:
            raise UsageError("name a folder or a file")
        paths = [Path(each).expanduser() for each in args]
        try:
            sheets = list(filter(holds_contests, paths))
            if not sheets and (opts.publish or opts.date_order):
                raise InputError("--publish and --date-order are for a sheet. An archive obeys RACECRAWL_AUTO_PUBLISH.")
            # Archives first, so that a row finds the notice that it links to.
            if archives := [path for path in paths if path not in sheets]:
                self._import_archives(archives, opts.url)
            for path in sheets:
                self._import_sheet(path, opts)
        except KeyboardInterrupt:
            self.fail(_INTERRUPTED)

    def _import_sheet(self, path: Path, opts: argparse.Namespace) -> None:
        from racecrawl.exchange.contest_files import SheetImport
        from racecrawl.exchange.contest_rows import RowReader

        collect_less()
        reader = RowReader(self.lexicon, opts.date_order, complain, self.fail)
        try:
            rows = reader.read(path)
        except InputError as error:
            self.fail(error)
            return
        status = "published" if opts.publish else "new"
        counts = SheetImport(self.store, path.parent, self.lexicon, status, complain).run(rows)
        line = f"Contests: {counts['added']} added, {counts['known']} known already, {reader.refused} refused."
        print(line + (f" Pictures: {counts['pictures']} stored." if counts["pictures"] else ""))

    def _import_archives(self, paths: list[Path], url: str | None) -> None:
        from racecrawl.archive.collection import Archive, base_url
        from racecrawl.archive.plan import plan
        from racecrawl.crawl.rows import leads_home
        from racecrawl.extensions.outcome import outcome_of
        from racecrawl.spiders.archive import ArchiveSpider

        with Archive(complain) as archive:
            archive.add_all(paths, url and base_url(url), self.fail)
            if not archive.counts["captures"]:
                return
            assert self.crawler_process
            crawler = self.crawler_process.create_crawler(ArchiveSpider)
            arguments = {"name": "import", "archive": archive, "captures": plan(archive, leads_home)}
            run_crawl(self.crawler_process, crawler, arguments, _INTERRUPTED)
        self.fail(*outcome_of(crawler).failures)
        if errors := crawler.stats.get_value("spider_exceptions/count"):
            self.fail(f"Pages that could not be read: {errors}. The log says why.")
        _print_summary(archive.counts, crawler.stats.get_stats())
        if not (archive.counts["pages"] or archive.counts["texts"]):
            self.fail("The archive holds no page that can be read.")


def _print_summary(counts: Counter[str], stats: dict[str, Any]) -> None:
    def count(name: str) -> int:
        return int(stats.get(f"racecrawl/{name}", 0))

    print(f"Read: {counts['pages']} pages ({counts['lists']} of them lists), {counts['texts']} text files.")
    print(
        f"Notices: {count('notices/new')} new, {count('notices/changed')} changed, "
        f"{count('notices/unchanged') + count('import/not_newer')} left as they were."
    )
    print(f"Contests: {count('contests/new')} new.")
    print(
        f"Pictures: {count('pictures/stored')} stored, {count('pictures/failed')} missing from the archive or broken."
    )
    if counts["unresolved"]:
        print(f"Revisit records whose original is in a file that was not given: {counts['unresolved']}.")
    if counts["problems"]:
        print(f"Skipped, and named above: {counts['problems']}.")
