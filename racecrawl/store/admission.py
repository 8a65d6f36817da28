"""Decides, in the writer's transaction, which offered requests are fetched, and records those as pending."""

import json
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from sqlalchemy import Connection

from racecrawl.extract.versions.standins import overlap
from racecrawl.scope.revisits import ROW, Plan, Visit
from racecrawl.store.runs import claim_hosts
from racecrawl.store.twins import find_twins, only_defeats_caches
from racecrawl.store.visits import (
    HANDED_OVER,
    find_visits,
    forget_visits,
    reopen_visits,
    save_visits,
    visits_of_sources,
)

_NEVER = datetime(9999, 1, 1)


@dataclass(slots=True)
class Offer:
    visit: Visit  # as it would be if nothing were known of it
    host: str
    is_ours: bool  # its host is in this shard
    is_claimed: bool  # by this run, already
    is_forced: bool = False
    is_recalled: bool = False
    is_redirect: bool = False
    row_date: str | None = None
    is_next_page: bool = False
    listed: list[str] | None = None  # the keys of the rows beside a link to another list page
    is_exploring: bool = False
    since: date | None = None  # what an earlier run was given for its source


@dataclass(slots=True)
class Verdict:
    word: str  # fetch, or why not: resting, finished, old, twin, last page, held or elsewhere
    visit: Visit
    holder: int | None = None
    recalled: list[Visit] = field(default_factory=list)


@dataclass(frozen=True)
class Admission:
    """It keeps no state, since a transaction may be run again, and in another process."""

    spider: str
    run_id: int
    plan: Plan
    is_shard: bool
    only_leftovers: bool

    def decide(self, connection: Connection, offers: list[Offer]) -> list[Verdict]:
        # Rows first, so that the pages after them see which were new.
        verdicts: dict[int, Verdict] = {}
        for is_paging in (False, True):
            if group := [offer for offer in offers if (offer.listed is not None) == is_paging]:
                verdicts |= dict(zip(map(id, group), self._admit(connection, group), strict=True))
        in_order = [verdicts[id(offer)] for offer in offers]
        if not self.only_leftovers:
            self._recall(connection, in_order)
        return in_order

    def _admit(self, connection: Connection, offers: list[Offer]) -> list[Verdict]:
        keys = {key for offer in offers for key in (offer.visit.url_key, *(offer.listed or ()))}
        known = find_visits(connection, self.spider, keys)
        unknown = [offer.visit for offer in offers if offer.visit.url_key not in known and not offer.is_forced]
        twins = find_twins(connection, self.spider, unknown) if self.plan.revisit in ("due", "new") else {}
        verdicts = [
            self._as_twin(offer, twins.get(offer.visit.url_key)) or self._judge(offer, known) for offer in offers
        ]
        wanted = [pair for pair in zip(offers, verdicts, strict=True) if pair[1].word == "fetch"]
        unclaimed = {offer.host for offer, _ in wanted if offer.is_ours and not offer.is_claimed}
        holders = claim_hosts(connection, self.run_id, unclaimed)
        for offer, verdict in wanted:
            if not offer.is_ours or offer.host in holders:
                verdict.word, verdict.holder = "held" if offer.is_ours else "elsewhere", holders.get(offer.host)
            if self.only_leftovers or (self.is_shard and verdict.word != "fetch"):
                verdict.visit = replace(verdict.visit, reason=HANDED_OVER)
        # What is left for another run must not overwrite that run's own record.
        left = [
            verdict.visit
            for offer, verdict in wanted
            if verdict.word != "fetch" and not offer.is_recalled and (offer.is_redirect or not offer.visit.is_seed)
        ]
        save_visits(connection, self.spider, left, overwrite=False)
        if self.is_shard:  # a page known from earlier rounds, such as where a seed redirects to, is wanted again
            reopen_visits(connection, self.spider, [each for each in left if each.url_key in known])
        save_visits(connection, self.spider, [each.visit for each in verdicts if each.word in ("fetch", "old", "twin")])
        return verdicts

    def _as_twin(self, offer: Offer, twin: Visit | None) -> Verdict | None:
        """A known row under a new link is no new row. The twin is watched in its place, while its own link works."""
        if not twin or twin.rules_key != offer.visit.rules_key:
            return None
        visit = replace(offer.visit, first_round=twin.first_round, visited_at=twin.visited_at)
        is_watched = twin.round_id == self.plan.round_id or self.plan.is_due(twin)
        if twin.failures or (is_watched and not only_defeats_caches(twin.url, visit.url)):
            return Verdict("fetch", visit)
        return Verdict("twin", replace(visit, state="twin", due_at=_NEVER))

    def _judge(self, offer: Offer, known: dict[str, Visit]) -> Verdict:
        plan, fresh = self.plan, offer.visit
        if offer.since and not plan.since:
            plan = replace(plan, since=offer.since)
        old = known.get(fresh.url_key)
        has_other_rules = old is not None and old.source == fresh.source and old.rules_key != fresh.rules_key
        if old is None or has_other_rules:
            visit = fresh
        else:
            kept = {name: getattr(fresh, name) for name in ("url", "source", "via", "request", "rules_key", "is_seed")}
            visit = replace(old, **kept, round_id=plan.round_id, state="pending", due_at=None)
        if fresh.is_seed:
            visit.since = plan.since or (old.since if old and plan.revisit != "all" else None)
        is_start = fresh.is_seed and not (offer.is_redirect or offer.is_recalled)
        if self.only_leftovers and (is_start or (old and plan.is_finished(old))):
            word = "finished"
        elif offer.is_forced:
            word = "fetch"
            if offer.is_redirect and not fresh.is_seed:  # only with the page can the store tell that it has moved
                visit.validators = None
        elif old and not has_other_rules and plan.is_finished(old):
            word = "finished"
        elif plan.is_too_old(offer.row_date) and (old is None or old.state == "old"):
            word, visit = "old", replace(visit, state="old", due_at=_NEVER)
        elif offer.listed is not None and plan.turns_page(
            [known[key] for key in offer.listed if key in known], offer.is_exploring
        ):
            word = "fetch"
        elif offer.is_next_page and (old is None or plan.since):
            word = "last page"
        elif old is None or has_other_rules or plan.is_due(old):
            word = "fetch"
        elif old.state == "done" and not offer.is_recalled and row_differs(old, fresh):
            word, visit.validators = "fetch", None
        else:
            word = "resting"
        return Verdict(word, visit)

    def _recall(self, connection: Connection, verdicts: list[Verdict]) -> None:
        """An unchanged list yields no links, so a seed brings the pages of its source that are due."""
        plan = self.plan
        seeds = {each.visit.source: each for each in verdicts if each.visit.is_seed and each.visit.source}
        due = None if plan.revisit == "all" else plan.now
        for visit in visits_of_sources(connection, self.spider, seeds, due):
            seed = seeds.get(visit.source or "")
            is_wanted = plan.is_due(visit) if plan.revisit else visit.round_id == plan.round_id and plan.is_due(visit)
            if not seed or not is_wanted:
                continue
            if visit.rules_key == seed.visit.rules_key:
                seed.recalled.append(visit)
            elif visit.found == "notice":  # the new rules find the other pages afresh, but it may have left its list
                afresh = replace(visit, state="pending", round_id=plan.round_id, validators=None, due_at=None)
                seed.recalled.append(replace(afresh, rules_key=seed.visit.rules_key))


def row_differs(old: Visit, fresh: Visit) -> bool:
    """Editors add a word such as 延期 to the row of a notice that they have changed."""
    if old.source != fresh.source or old.request == fresh.request:
        return False
    before, now = (json.loads(each.request).get("meta", {}) for each in (old, fresh))
    if old.via != fresh.via:  # two lists may word one row differently, but a renumbered site gives it another article
        titles = [each.get("row_title") or "" for each in (before, now)]
        return min(map(len, titles)) > 5 and overlap(titles[0], titles[1], 2) < (1 if old.failures else 0.7)
    return any(before.get(name) != now.get(name) for name in ROW if name in before and name in now)


def save_ended(spider: str, connection: Connection, visits: list[Visit]) -> None:
    save_visits(connection, spider, visits)


def forget_ended(spider: str, connection: Connection, visits: list[Visit]) -> None:
    forget_visits(connection, spider, [each.url_key for each in visits])
