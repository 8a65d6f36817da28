import argparse
import json
from pathlib import Path
from typing import Any

from scrapy.exceptions import UsageError
from scrapy.utils.conf import closest_scrapy_cfg

from racecrawl.cli import ProjectCommand, option, switch


def _object(text: str) -> dict[str, Any]:
    if not isinstance(value := json.loads(text), dict):
        raise ValueError
    return value


_object.__name__ = "JSON object"  # argparse names the type in its complaint


class Command(ProjectCommand):
    summary = "Save a page, and what a spider makes of it, as a test"
    usage = "[options] <spider> <url> | --update [spider]"
    options = (
        option("-a", dest="arguments", action="append", default=[], metavar="NAME=VALUE", help="set a spider argument"),
        option("-c", "--callback", default="parse", help="the method that reads the page (default: the request's)"),
        option("-d", "--data", metavar="BODY", help="the body of a POST: a form or JSON"),
        option("--cbkwargs", type=_object, default={}, metavar="JSON", help="add to the callback's arguments"),
        option("-m", "--meta", type=_object, default={}, metavar="JSON", help="add to the request's meta"),
        switch("--update", help="rewrite the expected JSON from the saved pages"),
    )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        self.settings.set("RACECRAWL_STORE", False, priority="cmdline")
        self.settings.set("LOG_LEVEL", "ERROR", priority="project")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.dryruns import fixtures

        if len(args) not in ((0, 1) if opts.update else (2,)):
            raise UsageError("name a spider and a URL, or pass --update")
        if not all("=" in each for each in opts.arguments):
            raise UsageError("write a spider argument as -a NAME=VALUE", print_help=False)
        folder = Path(closest_scrapy_cfg()).parent / "tests" / "fixtures"
        if opts.update:
            for path in fixtures.saved_paths(folder, *args):
                with self.reporting():
                    fixture, body = fixtures.Fixture.load(path), fixtures.page_path(path).read_bytes()
                    print(fixtures.record(fixture, body, path, self.settings))
        else:
            arguments = dict(each.split("=", 1) for each in opts.arguments)
            fixture = fixtures.Fixture(args[0], args[1], arguments=arguments, callback=opts.callback)
            fixture.meta, fixture.cb_kwargs, headers = opts.meta, opts.cbkwargs, None
            if opts.data is not None:
                fixture.method, fixture.body = "POST", opts.data
                is_json = opts.data.lstrip().startswith(("{", "["))
                headers = {"Content-Type": "application/json" if is_json else "application/x-www-form-urlencoded"}
            assert self.crawler_process
            saved = [path for path in sorted(folder.glob("*/*.json")) if path.parent.name == fixture.spider]
            body = fixtures.fetch(fixture, self.crawler_process, saved, headers)
            print(fixtures.record(fixture, body, fixture.path_in(folder), self.settings))
