import argparse
import signal

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, complain, option
from racecrawl.items import InputError
from racecrawl.scope.shards import MAX_SHARDS


class Command(PlainCommand):
    summary = "Run a crawl in shards on Scrapyd nodes, and wait for its outcome"
    usage = "[options] NODE_URL..."
    options = (
        option("--spider", default="race", help="default race"),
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

        if not args:
            raise UsageError("name at least one node, such as: dispatch http://node1:6800")
        if opts.shards is not None and not 1 <= opts.shards <= MAX_SHARDS:
            raise InputError(f"--shards must be from 1 to {MAX_SHARDS}.")
        nodes = list({node.url: node for node in (Node(url, opts.project) for url in args)}.values())
        if not all("=" in each for each in opts.given):
            raise UsageError("give each -a as NAME=VALUE")
        check_arguments(arguments := dict(each.split("=", 1) for each in opts.given))
        if not (self.settings["RACECRAWL_DATABASE_URL"] and self.settings.getbool("RACECRAWL_STORE")):
            raise InputError("Set RACECRAWL_DATABASE_URL to the nodes' database: dispatch follows the jobs there.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if self.store.url.password and any(each.startswith("RACECRAWL_DATABASE_URL=") for each in opts.set):
            complain("Scrapyd logs what -s gives a job, this password too. Set the URL in the environment instead.")
        if "seeds" in arguments:
            arguments["seeds"] = share_seeds(self.store, opts.spider, arguments["seeds"], complain)
        with Display() as display:
            dispatcher = Dispatcher(self.store, nodes, opts.spider, arguments, opts.set, complain, display.show)
            try:
                failures = dispatcher.run(opts.shards)
            except KeyboardInterrupt:
                failures = ["Interrupted, and the jobs were told to stop. Run the same command to carry on."]
            finally:
                dispatcher.cancel()
        self.fail(*failures)
        print(f"{'Failed' if failures else 'Done'}: {totals(dispatcher.jobs)}")
