import argparse
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import Request, Spider
from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.http import Response
from scrapy.settings import Settings
from scrapy.utils.conf import closest_scrapy_cfg
from scrapy.utils.url import strip_url

from racecrawl.cli import complain
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.dryruns.fixtures import Fixture


class Command(ScrapyCommand):
    settings: Settings

    def short_desc(self) -> str:
        return "Save a page, and what a spider makes of it, as a test"

    def syntax(self) -> str:
        return "[options] <spider> <url> | --update [spider]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-a", dest="arguments", action="append", default=[], metavar="NAME=VALUE", help="set a spider argument"
        )
        parser.add_argument("-c", "--callback", default="parse", help="the method that reads the page (default: parse)")
        parser.add_argument("--update", action="store_true", help="rewrite the expected JSON from the saved pages")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        self.settings.set("RACECRAWL_STORE", False, priority="cmdline")
        self.settings.set("LOG_LEVEL", "ERROR", priority="project")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) not in ((0, 1) if opts.update else (2,)):
            raise UsageError("name a spider and a URL, or pass --update")
        if not all("=" in each for each in opts.arguments):
            raise UsageError("write a spider argument as -a NAME=VALUE", print_help=False)
        folder = Path(closest_scrapy_cfg()).parent / "tests" / "fixtures"
        try:
            if opts.update:
                self._update(folder, *args)
            else:
                self._add(folder, args[0], args[1], opts)
        except (InputError, OSError) as error:
            complain(error)
            self.exitcode = 1

    def _add(self, folder: Path, name: str, typed_url: str, opts: argparse.Namespace) -> None:
        from racecrawl.dryruns.fixtures import Fixture, build_spider
        from racecrawl.scope.seeds import Seed, parse_line
        from racecrawl.scope.urls import host_of

        seed = parse_line(typed_url)
        if not isinstance(seed, Seed):
            raise InputError("The page's address must be an http or https URL.")
        url = strip_url(seed.url)
        fixture = Fixture(name, url, arguments=dict(each.split("=", 1) for each in opts.arguments))
        fixture.callback = opts.callback
        spider = build_spider(fixture, self.settings)
        # As in a crawl, a page other than a start URL is taken for a row of its site's list.
        starts = [strip_url(each) for each in spider.start_urls if host_of(each) == host_of(url)]
        is_start = url in starts or not starts
        fixture.meta = {"source": url, "role": "seed"} if is_start else {"source": starts[0], "role": "row"}
        response = self._download(type(spider), seed.url, fixture.arguments)
        fixture.url = strip_url(response.url)
        fixture.content_type = (response.headers.get("Content-Type") or b"").decode("latin-1")
        self._record(fixture, response.body, fixture.path_in(folder))

    def _update(self, folder: Path, name: str = "*") -> None:
        from racecrawl.dryruns.fixtures import Fixture, page_path

        paths = sorted(path for path in folder.glob("*/*.json") if name in ("*", path.parent.name))
        if not paths:
            raise InputError(f"There are no fixtures in {folder / name}.")
        for path in paths:
            try:
                self._record(Fixture.load(path), page_path(path).read_bytes(), path)
            except (InputError, OSError) as error:
                complain(error)
                self.exitcode = 1

    def _record(self, fixture: "Fixture", body: bytes, path: Path) -> None:
        from racecrawl.dryruns.fixtures import page_path, replay

        fixture.expected = replay(fixture, body, self.settings)
        path.parent.mkdir(parents=True, exist_ok=True)
        page_path(path).write_bytes(body)
        fixture.save(path)
        print(f"{path}: " + ", ".join(f"{name} {len(found)}" for name, found in fixture.expected.items()))

    def _download(self, spider_class: type[Spider], url: str, arguments: dict[str, str]) -> Response:
        """A crawl of one page, so that robots.txt, the limits and the spider's own settings all hold."""
        from racecrawl.extensions.outcome import outcome_of

        responses: list[Response] = []

        class OnePage(spider_class):  # type: ignore[valid-type,misc]
            async def start(self) -> AsyncIterator[Any]:
                yield Request(url, self.keep_response, errback=self.leave_to_outcome)

            def keep_response(self, response: Response) -> None:
                responses.append(response)

            def leave_to_outcome(self, failure: object) -> None:
                """The run's outcome has the reason in plain words."""

        process = self.crawler_process
        assert process
        crawler = process.create_crawler(OnePage)
        process.crawl(crawler, **arguments)
        process.start()
        if not responses:
            reasons = [trouble.reason for trouble in outcome_of(crawler).broken.values()]
            raise InputError(f"Cannot save {strip_url(url)}: {reasons[0] if reasons else 'no page came back'}.")
        return responses[0]
