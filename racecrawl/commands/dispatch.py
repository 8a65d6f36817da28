import argparse
import signal
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError

from racecrawl.cli import PlainCommand, complain
from racecrawl.items import InputError
from racecrawl.scope.shards import MAX_SHARDS

if TYPE_CHECKING:
    from racecrawl.cluster.dispatcher import Job

# The dispatcher sets these, or Scrapyd would take them for its own.
_RESERVED = ("shard", "leftovers", "project", "spider", "jobid", "setting", "_job")


class Command(PlainCommand):
    def short_desc(self) -> str:
        return "Run a crawl in shards on Scrapyd nodes, and wait for its outcome"

    def syntax(self) -> str:
        return "[options] NODE_URL..."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--spider", default="race", help="default race")
        parser.add_argument("--shards", type=int, metavar="N", help="default: one for each node that answers")
        parser.add_argument("--project", default="racecrawl", help="its name on the nodes; default racecrawl")
        parser.add_argument(
            "-a", dest="given", action="append", default=[], metavar="NAME=VALUE", help="a spider argument for each job"
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.cluster.dispatcher import Dispatcher
        from racecrawl.cluster.display import Display
        from racecrawl.cluster.nodes import Node
        from racecrawl.cluster.seeds import share_seeds

        if not args:
            raise UsageError("name at least one node, such as: dispatch http://node1:6800")
        if opts.shards is not None and not 1 <= opts.shards <= MAX_SHARDS:
            raise InputError(f"--shards must be from 1 to {MAX_SHARDS}.")
        nodes = {node.url: node for node in (Node(url, opts.project) for url in args)}
        arguments = _read_arguments(opts.given)
        if not (self.settings["RACECRAWL_DATABASE_URL"] and self.settings.getbool("RACECRAWL_STORE")):
            raise InputError("Set RACECRAWL_DATABASE_URL to the nodes' database: dispatch follows the jobs there.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with self.database() as database, Display() as display:
            if database.url.password and any(each.startswith("RACECRAWL_DATABASE_URL=") for each in opts.set):
                _warn("Scrapyd logs what -s gives a job, this password too. Set the URL in the environment instead.")
            if "seeds" in arguments:
                arguments["seeds"] = share_seeds(database, opts.spider, arguments["seeds"], _warn)
            dispatcher = Dispatcher(database, [*nodes.values()], opts.spider, arguments, opts.set, _warn, display.show)
            try:
                failures = dispatcher.run(opts.shards)
            except KeyboardInterrupt:
                failures = ["Interrupted, and the jobs were told to stop. Run the same command to carry on."]
            finally:
                dispatcher.cancel()
        for failure in failures:
            _warn(failure)
        print(f"{'Failed' if failures else 'Done'}: {_totals(dispatcher.jobs)}")
        self.exitcode = int(bool(failures))


def _read_arguments(given: list[str]) -> dict[str, str]:
    from scrapy import Spider

    from racecrawl.crawl.arguments import read_arguments

    if not all("=" in each for each in given):
        raise UsageError("give each -a as NAME=VALUE")
    arguments = dict(each.split("=", 1) for each in given)
    if reserved := next((name for name in _RESERVED if name in arguments), None):
        raise InputError(f"-a {reserved} cannot be given to dispatch. See: racecrawl dispatch --help")
    read_arguments(Spider(**{**arguments, "name": "any"}))  # a mistake shows here, and not on every node
    return arguments


def _warn(message: str) -> None:
    from racecrawl.cli.terminal import printable

    complain(printable(message))


def _totals(jobs: "list[Job]") -> str:
    def total(name: str) -> int:
        return sum(job.progress.get(name, 0) for job in jobs)

    broken = sum(job.summary.get("broken_count", 0) for job in jobs if job.state != "lost")
    return (
        f"{total('fetched')} fetched · notices: {total('new')} new, {total('changed')} changed"
        f" · new contests: {total('contests')} · failed sources: {broken}"
    )
