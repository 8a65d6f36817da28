"""A seed file lies on the dispatcher's machine, so its names and rules are saved, and the jobs get its URLs."""

from collections.abc import Callable

from racecrawl.items import InputError
from racecrawl.scope.seeds import BadLine, Seed, read_seeds
from racecrawl.store.database import Database
from racecrawl.store.sources import save_sources

# Linux refuses to start a process with an argument of 128 KiB.
_MAX_BYTES = 100_000


def share_seeds(database: Database, spider: str, argument: str, warn: Callable[[str], None]) -> str:
    """What to give the jobs as `seeds`."""
    refusal = InputError(
        "These seeds do not fit in a job's argument. Save them (racecrawl sources import FILE), "
        "and dispatch without -a seeds."
    )
    seeds, lines, size = [], [], 0
    for entry in read_seeds(argument):
        if isinstance(entry, BadLine):
            warn(f"Skipped {entry}")
            continue
        if isinstance(entry, Seed):
            seeds.append(entry)
        lines.append(entry.url if isinstance(entry, Seed) else entry.text)
        if (size := size + len(lines[-1].encode()) + 1) > _MAX_BYTES:
            raise refusal
    if not seeds:
        raise InputError("None of the seeds is a URL that can be crawled.")
    text = ",".join(lines)
    if [each.url if isinstance(each, Seed) else each.text for each in read_seeds(text)] != lines:
        raise refusal  # a URL holds a comma that would part it
    database.write(save_sources, spider, seeds)
    return text
