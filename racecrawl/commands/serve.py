import argparse
from functools import partial

from racecrawl.cli import PlainCommand, option, refuse_arguments


def _port(text: str) -> int:
    if not (text.isdecimal() and len(text) < 6 and int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


class Command(PlainCommand):
    summary = "Serve the public site, and the review desk at /admin"
    usage = "[--port N] [--host H]"
    options = (
        option("--port", type=_port, default=8000, metavar="N", help="default 8000; 0 picks a free one"),
        option("--host", default="127.0.0.1", metavar="H", help="default 127.0.0.1: this machine only"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.extract.dates.instants import zone_setting
        from racecrawl.web.context import Site
        from racecrawl.web.server import environment, listen, public_url, serve

        refuse_arguments(args)
        name, url = self.settings["RACECRAWL_SITE_NAME"], public_url(self.settings["RACECRAWL_SITE_URL"])
        zone = zone_setting(self.settings["RACECRAWL_TIMEZONE"])
        with listen(opts.host.strip("[]"), opts.port) as listener:
            site = Site(self.store, self.lexicon, name, url, environment(self.settings, self.store), zone=zone)
            serve(site, listener, partial(print, flush=True))
