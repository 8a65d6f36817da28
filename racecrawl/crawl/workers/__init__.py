"""Work done in child processes, so that it uses other cores, and a page that hangs or crashes costs only itself."""

import sys

from racecrawl.memory import collect_less as collect_less  # released as `workers.collect_less`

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


def limit_resources(memory: int, cpu_seconds: int | None = None) -> None:
    """On Linux. These limits hold even if the parent is killed."""
    if sys.platform == "linux":
        import resource

        limits = {resource.RLIMIT_CPU: cpu_seconds, resource.RLIMIT_AS: memory, resource.RLIMIT_CORE: 0}
        for limit, most in limits.items():
            ceiling = resource.getrlimit(limit)[1]
            if most is not None:
                resource.setrlimit(limit, (most if ceiling == resource.RLIM_INFINITY else min(most, ceiling),) * 2)
