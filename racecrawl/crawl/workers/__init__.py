"""Work done in child processes, so that it uses other cores, and a page that hangs or crashes costs only itself."""

import gc
import sys

# The child gets our path, which may hold the zipped egg that we run from. Unlike `multiprocessing`, this does not
# import the main program, and with it Scrapy.
_START = (
    # Ctrl-C and a service's stop reach the children too, whose work under way the crawl still needs.
    "import sys, signal as s; s.signal(s.SIGINT, s.SIG_IGN); s.signal(s.SIGTERM, s.SIG_IGN); "
    "sys.path[:] = sys.argv[2:]; from racecrawl.crawl.workers.{} import serve; serve(int(sys.argv[1]))"
)


def child_command(module: str, argument: int) -> list[str]:
    """Runs `serve(argument)` of a module of this package."""
    return [sys.executable, "-c", _START.format(module), str(argument), *map(str, sys.path)]


def collect_less() -> None:
    """By default, the garbage collector runs many times for each page, and at times walks every imported module."""
    gc.freeze()
    gc.set_threshold(20_000)
