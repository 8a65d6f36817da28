"""The students' round-up: the published contests that are new or closing, as the public has them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from racecrawl.catalog.closing import upcoming_deadline
from racecrawl.catalog.contests import iter_contests
from racecrawl.catalog.editing.fields import LEVEL_LABELS
from racecrawl.catalog.later.standing import registration_link
from racecrawl.catalog.series.finding import grade_rank
from racecrawl.extract.facts.category import category_labels
from racecrawl.extract.facts.entering import read_how_to_enter
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Contest, LevelDeadline
from racecrawl.store.browse import Filters, find_contests
from racecrawl.store.exchange import published_between

GROUPINGS = ("category", "grade", "level")
NEW_FOR = timedelta(days=7)
MAX_CONTESTS = 200

Label = tuple[str, str]  # in Chinese and in English


@dataclass
class Item:
    contest: Contest
    is_new: bool
    is_closing: bool
    due: LevelDeadline | None  # the next
    registration_url: str | None  # of the round that closes next
    how_to_enter: str | None


@dataclass
class Roundup:
    now: datetime  # in the site's zone
    by: str
    groups: list[tuple[Label | None, list[Item]]]  # in each the nearest deadline first; those in no group last
    left_out: int  # beyond MAX_CONTESTS: those that close last

    @property
    def items(self) -> list[Item]:
        return [item for _, items in self.groups for item in items]


def make_roundup(
    connection: Connection, since: datetime, until: datetime, now: datetime, lexicon: Lexicon, by: str = "category"
) -> Roundup:
    """New are the open contests that were published between `since` and `until`, which are in UTC."""
    still_open, soon = (Filters.at(now, state=state, statuses=("published",)) for state in ("open", "closing"))
    new, closing = set(published_between(connection, since, until)), set(find_contests(connection, soon))
    ids = [each for each in find_contests(connection, still_open) if each in new or each in closing]
    grouped = defaultdict(list)
    labels = {"category": category_labels(lexicon), "level": dict(reversed(LEVEL_LABELS.items()))}.get(by)
    for contest in iter_contests(connection, ids[:MAX_CONTESTS]):
        if contest.status != "published":  # withdrawn between the two queries
            continue
        due, key = upcoming_deadline(contest, now), getattr(contest, by)
        way_in = registration_link(contest, now), _how_to_enter(contest, due, lexicon)
        is_known = key and (labels is None or key in labels) and (by, key) != ("category", "other")
        grouped[key if is_known else None].append(Item(contest, contest.id in new, contest.id in closing, due, *way_in))
    labels = labels or {each: (each, each) for each in sorted(filter(None, grouped), key=grade_rank)}
    groups = [(label, grouped[key]) for key, label in [*labels.items(), (None, None)] if key in grouped]
    return Roundup(now, by, groups, len(ids[MAX_CONTESTS:]))


def _how_to_enter(contest: Contest, due: LevelDeadline | None, lexicon: Lexicon) -> str | None:
    if not contest.rounds:
        if contest.amendments or {"deadline", "registration_url"} & {*contest.edited}:
            return None  # its text may give a date or an address that no longer holds
        return read_how_to_enter(contest.text or "", lexicon)
    return next((each.how_to_enter for each in contest.rounds if due and each.deadline == due.date), None)
