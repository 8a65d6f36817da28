"""Scores the matching of titles to the series that ship.

    python benchmarks/series.py LABELS.jsonl [--errors]

Each line is {"title": …, "series": its name or null}. It may give the notice's "text", and say "aside": true if no rule
was written with it in view.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from racecrawl.catalog.matching.series import shipped_series


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--errors", action="store_true", help="print the mistakes, except of titles set aside")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = {"all": Counter(), "set aside": Counter()}
    for line in options.labels.read_text(encoding="utf-8").splitlines():
        label = json.loads(line)
        series = shipped_series().match(label["title"], label.get("text"))
        found, wanted = series and series.name, label["series"]
        tally = {"titles": 1, "listed": bool(wanted), "matched": bool(wanted) and found == wanted}
        tally["wrong"] = bool(found) and found != wanted
        for group in ("all", "set aside") if label.get("aside") else ("all",):
            counts[group].update({name: int(value) for name, value in tally.items()})
        if options.errors and found != wanted and not label.get("aside"):
            print(f"{label['title']}\n    wanted {wanted}, found {found}")
    for group, count in counts.items():
        print(
            f"{group}: {count['matched']} of {count['listed']} titles of a series matched;"
            f" {count['wrong']} of all {count['titles']} matched wrongly"
        )


if __name__ == "__main__":
    main()
