import argparse
import re
import signal

from scrapy.exceptions import UsageError
from scrapy.spiderloader import get_spider_loader

from racecrawl.cli import PlainCommand, complain, option, switch
from racecrawl.items import InputError
from racecrawl.scope.shards import MAX_SHARDS


class Command(PlainCommand):
    summary = "Run a crawl in shards on Scrapyd nodes, and wait for its outcome"
    usage = "[options] [NODE_URL...]"
    options = (
        option("--spider", default="race", help="default race"),
        switch("--all", help="the daily run: each spider that has saved sources or start_urls, in turn"),
        option("--shards", type=int, metavar="N", help="default: one for each node that answers"),
        option("--project", default="racecrawl", help="its name on the nodes; default racecrawl"),
        option(
            "-a", dest="given", action="append", default=[], metavar="NAME=VALUE", help="a spider argument for each job"
        ),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.cluster.dispatcher import Dispatcher, check_arguments
        from racecrawl.cluster.display import Display, totals
        from racecrawl.cluster.nodes import Node
        from racecrawl.cluster.seeds import share_seeds
        from racecrawl.operations.daily import daily_spiders, spider_classes

        urls = args or re.findall(r"[^\s,，]+", ",".join(self.settings.getlist("RACECRAWL_NODES")))
        if not urls:
            raise UsageError("name at least one node, such as: dispatch http://node1:6800. Or set RACECRAWL_NODES")
        if opts.shards is not None and not 1 <= opts.shards <= MAX_SHARDS:
            raise InputError(f"--shards must be from 1 to {MAX_SHARDS}.")
        nodes = list({node.url: node for node in (Node(url, opts.project) for url in urls)}.values())
        if not all("=" in each for each in opts.given):
            raise UsageError("give each -a as NAME=VALUE")
        check_arguments(arguments := dict(each.split("=", 1) for each in opts.given))
        if opts.all and "seeds" in arguments:
            raise UsageError("seeds= is for one spider, such as: dispatch --spider race -a seeds=URL", print_help=False)
        if not (self.settings["RACECRAWL_DATABASE_URL"] and self.settings.getbool("RACECRAWL_STORE")):
            raise InputError("Set RACECRAWL_DATABASE_URL to the nodes' database: dispatch follows the jobs there.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if self.store.url.password and any(each.startswith("RACECRAWL_DATABASE_URL=") for each in opts.set):
            complain("Scrapyd logs what -s gives a job, this password too. Set the URL in the environment instead.")
        if "seeds" in arguments:
            arguments["seeds"] = share_seeds(self.store, opts.spider, arguments["seeds"], complain)
        spiders = [opts.spider]
        if opts.all:
            spiders = self.store.read(daily_spiders, spider_classes(get_spider_loader(self.settings)))
        for spider in spiders:
            is_interrupted = False
            with self.reporting():  # one spider's failure does not keep the others from running
                with Display() as display:
                    dispatcher = Dispatcher(self.store, [*nodes], spider, arguments, opts.set, complain, display.show)
                    try:
                        failures = dispatcher.run(opts.shards)
                    except KeyboardInterrupt:
                        is_interrupted = True
                        failures = ["Interrupted, and the jobs were told to stop. Run the same command to carry on."]
                    finally:
                        dispatcher.cancel()
                self.fail(*failures)
                print(f"{'Failed' if failures else 'Done'}: {totals(dispatcher.jobs)}")
            if is_interrupted:
                break
