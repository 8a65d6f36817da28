import argparse
from typing import Any

from racecrawl.cli import PlainCommand, run_number, switch
from racecrawl.cli.terminal import print_json, print_records, print_table, printable
from racecrawl.operations.times import local_time

_LISTED = 20


class Command(PlainCommand):
    summary = "Show what a run did: by default the latest"
    usage = "[options] [RUN]"
    options = (
        switch("--list", help=f"the last {_LISTED} runs, a line each"),
        switch("--json", help="print JSON"),
    )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from racecrawl.operations.runs import report_of, run_records

        if opts.list:
            (print_json if opts.json else _print_list)(self.store.read(run_records, _LISTED))
        else:
            (print_json if opts.json else _print_report)(self.store.read(report_of, run_number(args)))


def _print_list(runs: list[dict[str, Any]]) -> None:
    rows = [
        [run["run"], local_time(run["started_at"]), run["spider"], run["shard"], run["state"]]
        + [(run["progress"] or {}).get(name) for name in ("fetched", "new", "changed")]
        for run in runs
    ]
    print_table(["Run", "Started", "Spider", "Shard", "State", "Fetched", "New", "Changed"], rows)


def _print_report(run: dict[str, Any]) -> None:
    shard = f", shard {run['shard']}" if run["shard"] else ""
    print(f"Run {run['run']} of {run['spider']}{shard}, started {local_time(run['started_at'])}: {run['state']}")
    if run["carries_on"]:
        print(f"It carries on from run {run['carries_on']}.")
    if "seeds" not in run:
        print("So far: " + (_counts(run["progress"] or {})))
        return
    for failure in run["failures"]:
        print(printable(failure))
    print(f"Requests: {run['requests']} in {run['seconds']} s. Links to pages not yet due: {run['not_due']}.")
    print(f"Notices: {run['new']} new, {run['changed']} changed, {run['unchanged']} unchanged.", end=" ")
    print(f"Pages not modified: {run['not_modified']}. New contests: {run['new_contests']}.")
    print(f"Statuses: {_counts(run['statuses'] | {'no answer': run['no_answer']})}")
    print(f"Skipped: {_counts(run['skipped'])}")
    for source in run["capped_sources"]:
        print(f"Reached the cap of pages (RACECRAWL_MAX_PAGES): {printable(source)}")
    if run["left_hosts"]:
        print(f"Left to another crawl: {printable(', '.join(run['left_hosts']))}")
    print(f"\nSeeds: {run['seed_count']}, of which {run['broken_count']} failed")
    seeds = sorted(run["seeds"], key=lambda seed: not seed["reason"])
    print_records(["source", "status", "pages", "new", "changed", "unchanged", "reason"], seeds)
    print(f"\nHosts: {len(run['hosts'])}")
    hosts = (each | {"host": host} for host, each in run["hosts"].items())
    print_records(["host", "requests", "errors", "bytes"], hosts)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.items() if count) or "none"
