import argparse
from functools import partial
from typing import TYPE_CHECKING

from scrapy.spiderloader import get_spider_loader

from racecrawl.cli import PlainCommand, complain, option, refuse_arguments, switch
from racecrawl.items import InputError

if TYPE_CHECKING:
    from racecrawl.operations.office import Office


def _ports(text: str) -> range:
    ends = text.split("-", 1)
    if not all(end.isdecimal() and len(end) < 6 and int(end) < 2**16 for end in ends) or int(ends[0]) > int(ends[-1]):
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535, or a range such as 8000-8009")
    return range(int(ends[0]), int(ends[-1]) + 1)


def _check_addresses(office: "Office") -> None:
    """The site is served all the same."""
    from racecrawl.operations.office import SETTINGS

    for name in sorted(office.given & {"digest_to", "roundup_to"}):
        from racecrawl.exchange.delivery import recipients

        try:
            recipients(getattr(office, name))
        except InputError as error:
            complain(f"{SETTINGS[name]}: {error}")


class Command(PlainCommand):
    summary = "Serve the public site and the review desk at /admin, and crawl on a timer"
    usage = "[--port N] [--host H] [--open]"
    options = (
        option("--port", type=_ports, default="8000", metavar="N", help="default 8000; 0 or N-M picks a free one"),
        option("--host", default="127.0.0.1", metavar="H", help="default 127.0.0.1: this machine only"),
        switch("--open", help="open the desk in a browser; if the server is running already, do only that"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.daily import spider_classes
        from racecrawl.operations.office import office_of
        from racecrawl.store.backups import backups_of
        from racecrawl.web.context import Site
        from racecrawl.web.server import environment, listen, public_url, reopen, serve
        from racecrawl.web.server.opening import running_port

        refuse_arguments(args)
        given, url = office_of(self.settings), public_url(self.settings["RACECRAWL_SITE_URL"])
        backups_of(self.store, self.settings)  # a mistake shows now, and not tomorrow morning
        _check_addresses(given)
        host, running = opts.host.strip("[]"), running_port(self.store, opts.port)
        if running and opts.open:
            return reopen(self.store, url, host, running, partial(print, flush=True))
        with listen(host, *([running] if running else opts.port)) as listener:
            site = Site(
                self.store, self.lexicon, given.name, url, environment(self.settings, self.store), zone=given.zone
            )
            return serve(
                site,
                listener,
                partial(print, flush=True),
                opens=opts.open,
                spiders=lambda: spider_classes(get_spider_loader(self.settings)),
            )
