"""How labelled notices merge, in several orders of arrival.

python benchmarks/merging.py FOLDER_WITH_LABELS_JSONL
"""

import argparse
import json
import random
import sys
from collections import Counter
from copy import copy
from datetime import date
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.suggestions import suggestions_for
from racecrawl.exchange.notice_files import page_from_bytes
from racecrawl.extract import complete
from racecrawl.items import Notice
from racecrawl.store.contests import membership
from racecrawl.store.database import Database


def read(label: dict[str, Any], folder: Path) -> Notice:
    # Labels may share a URL, and would then be one notice.
    address = label.get("url") or f"http://{label['site']}.test/"
    notice = Notice(url=f"{address.partition('#')[0]}{'&' if '?' in address else '?'}label={label['id']}")
    if "file" in label:
        notice.page = page_from_bytes((folder / label["file"]).read_bytes(), notice.url)
    else:
        notice.title, notice.text = label["title"], label["text"]
        notice.published = date.fromisoformat(label["published"]) if label.get("published") else None
    complete(notice)
    return notice


def arrive(notices: list[Notice], order: list[int]) -> dict[tuple[int, int], str]:
    """The pairs that end up merged or suggested."""
    with TemporaryDirectory() as folder, Database(f"sqlite:///{folder}/merging.db") as database:
        ids = {index: database.write(ingest, [copy(notices[index])])[0].id for index in order}
        with database.reading() as connection:
            by_id = membership(connection, ids=list(ids.values()))
            homes = {index: by_id[ids[index]] for index in sorted(order) if by_id[ids[index]]}
            suggested = suggestions_for(connection, set(homes.values()))
    pairs = {}
    for one, other in combinations(homes, 2):
        if homes[one] == homes[other]:
            pairs[one, other] = "merged"
        elif any(each.other_id == homes[other] for each in suggested[homes[one]]):
            pairs[one, other] = "suggested"
    return pairs


def relation(one: dict[str, Any], other: dict[str, Any]) -> str:
    for key in ("same_as", "edition_of"):
        if one.get(key) and one[key] == other.get(key):
            return key
    return "unlabelled"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shuffles", type=int, default=3, help="orders besides oldest first and newest first")
    args = parser.parse_args()
    if not (path := args.folder / "labels.jsonl").is_file():
        parser.error(f"there is no {path}")
    labels = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    notices = [read(label, args.folder) for label in labels]
    oldest = sorted(range(len(labels)), key=lambda index: notices[index].published or date.min)
    orders = [oldest, oldest[::-1], *(random.Random(seed).sample(oldest, len(oldest)) for seed in range(args.shuffles))]
    relations = {(one, other): relation(labels[one], labels[other]) for one, other in combinations(sorted(oldest), 2)}
    notable, wrong = set(), 0
    for order in orders:
        pairs = arrive(notices, order)
        fates = {pair: (kind, pairs.get(pair, "apart")) for pair, kind in relations.items()}
        counts = Counter(fate for fate in fates.values() if fate != ("unlabelled", "apart"))
        print("; ".join(f"{kind} {fate} {count}" for (kind, fate), count in sorted(counts.items())))
        wrong += counts["edition_of", "merged"]
        notable |= {(fate, pair) for pair, fate in fates.items() if fate[1] != "apart" or fate[0] == "same_as"}
    for fate, pair in sorted(notable):
        print(*fate, *(f"\n    {labels[index]['id']}: {notices[index].title}" for index in pair))
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
