import argparse
import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from racecrawl.cli import complain
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.archive.collection import Archive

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


class Command(ScrapyCommand):
    def short_desc(self) -> str:
        return "Read sheets of contests, mirror folders, WARC files or the old system's news/, offline"

    def syntax(self) -> str:
        return "[options] PATH..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--url", metavar="BASE", help="the address of a folder that has no host level")
        parser.add_argument("--publish", action="store_true", help="publish a sheet's contests without review")
        parser.add_argument(
            "--date-order", type=str.lower, choices=("dmy", "mdy", "ymd"), help="how a sheet means 03/04/26"
        )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        self.settings.setdict({"LOG_LEVEL": "WARNING", "LOG_FORMAT": "%(levelname)s: %(message)s"}, priority="project")
        super().process_options(args, opts)
        extensions = {
            name: order
            for name, order in self.settings.getdict("EXTENSIONS").items()
            if not str(name).startswith("racecrawl.extensions.") or str(name).endswith(_KEPT_EXTENSIONS)
        }
        self.settings.setdict({**_OFFLINE, "EXTENSIONS": extensions}, priority="cmdline")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            raise UsageError("name a folder or a file")
        paths = [Path(each).expanduser() for each in args]
        try:
            sheets = [path for path in paths if _is_sheet(path)]
            archives = [path for path in paths if path not in sheets]
            if not sheets and (opts.publish or opts.date_order):
                raise InputError("--publish and --date-order are for a sheet. An archive obeys RACECRAWL_AUTO_PUBLISH.")
            if archives:  # first, so that a row finds the notice that it links to
                self._import_archives(archives, opts.url and _base_url(opts.url))
            for path in sheets:
                self._import_sheet(path, opts)
        except (InputError, OSError) as error:
            self._fail(error)
        except KeyboardInterrupt:
            self._fail(_INTERRUPTED)

    def _fail(self, problem: object) -> None:
        complain(problem)
        self.exitcode = 1

    def _import_sheet(self, path: Path, opts: argparse.Namespace) -> None:
        from racecrawl.exchange.contest_files import SheetImport
        from racecrawl.exchange.contest_rows import RowReader
        from racecrawl.extract.lexicon import load_lexicon
        from racecrawl.store.database import Database

        assert self.settings
        lexicon = load_lexicon(self.settings["RACECRAWL_WORDS_DIR"])
        reader = RowReader(lexicon, opts.date_order, complain, self._fail)
        try:
            rows = reader.read(path)
        except InputError as error:
            self._fail(error)
            return
        with Database(self.settings["RACECRAWL_DATABASE_URL"]) as database:
            job = SheetImport(database, path.parent, lexicon, "published" if opts.publish else "new", complain)
            counts = job.run(rows)
        pictures = f" Pictures: {counts['pictures']} stored." if counts["pictures"] else ""
        print(
            f"Contests: {counts['added']} added, {counts['known']} known already, {reader.refused} refused.{pictures}"
        )

    def _import_archives(self, paths: list[Path], base: str | None) -> None:
        """All in one, since a revisit record or a picture may lie in another file than its page."""
        from racecrawl.archive.collection import Archive

        with Archive(complain) as archive:
            for path in paths:
                try:
                    archive.add(path, base)
                except InputError as error:
                    self._fail(error)
                except OSError as error:
                    self._fail(f"Cannot read {error.filename or path}: {error.strerror}.")
            if archive.counts["captures"]:
                _print_summary(archive, self._crawl(archive))
                if not (archive.counts["pages"] or archive.counts["texts"]):
                    self._fail("The archive holds no page that can be read.")

    def _crawl(self, archive: "Archive") -> dict[str, Any]:
        from racecrawl.archive.plan import plan
        from racecrawl.crawl.rows import leads_home
        from racecrawl.extensions.outcome import outcome_of
        from racecrawl.spiders.archive import ArchiveSpider

        process = self.crawler_process
        assert process
        crawler = process.create_crawler(ArchiveSpider)
        task = process.crawl(crawler, name="import", archive=archive, captures=plan(archive, leads_home))
        process.start()
        if isinstance(task, asyncio.Task):
            if not task.done() or task.cancelled():
                raise InputError(_INTERRUPTED)
            task.result()
        for failure in outcome_of(crawler).failures:
            self._fail(failure)
        if errors := crawler.stats.get_value("spider_exceptions/count"):
            self._fail(f"Pages that could not be read: {errors}. The log says why.")
        return dict(crawler.stats.get_stats())


def _is_sheet(path: Path) -> bool:
    """Excel saves "Unicode text" as .txt, so a text file is a sheet if it has a header."""
    from racecrawl.exchange.contest_rows import has_header
    from racecrawl.sheets import SUFFIXES

    suffix = path.suffix.lower()
    return not path.is_dir() and (suffix in SUFFIXES or (suffix == ".txt" and has_header(path)))


def _base_url(text: str) -> str:
    from racecrawl.scope.seeds import Seed, parse_line

    seed = parse_line(text)
    if not isinstance(seed, Seed) or "?" in seed.url:
        raise InputError("--url takes the address of the folder, such as https://example.edu/news/")
    return f"{seed.url.removesuffix('/')}/"


def _print_summary(archive: "Archive", stats: dict[str, Any]) -> None:
    def count(name: str) -> int:
        return int(stats.get(f"racecrawl/{name}", 0))

    counts = archive.counts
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
