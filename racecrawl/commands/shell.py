import argparse

from scrapy.commands import shell

from racecrawl.dryruns import inspection


class Command(inspection.Inspecting, shell.Command):
    """Scrapy's own, without the database."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings
        self.settings.set("SCHEDULER", "scrapy.core.scheduler.Scheduler", priority="cmdline")
        self.settings["DOWNLOADER_MIDDLEWARES"]["racecrawl.dryruns.inspection.TypedUrlMiddleware"] = 1
