"""Reads what an editor has brought as one notice: a text, files and pictures together."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from racecrawl.extract import add_scans, complete
from racecrawl.extract.doubts import DOUBTS
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Notice, Scan, from_record, to_record
from racecrawl.reasons import pack, unpack

_YEAR = 366


@dataclass
class Reading:
    notice: Notice
    scans: list[Scan] = field(default_factory=list)  # where its deadline was read from them
    remarks: list[str] = field(default_factory=list)  # on what could not be read

    def to_record(self) -> dict[str, Any]:
        """Its remarks keep their codes, so that the desk can translate them."""
        return {**to_record(self), "remarks": pack(self.remarks)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Reading":
        return from_record(cls, record | {"remarks": unpack(record["remarks"])})


def read_brought(
    blank: Notice,
    today: date,
    lexicon: Lexicon,
    scans: list[Scan] | None,
    is_later: Callable[[Notice, Lexicon], object],
) -> Reading:
    """It is read as a call for entries, since the editor takes it for one, unless `is_later` says otherwise.

    A message seldom names the year, and is brought while it is news. So `today` stands in for the day of writing.
    """

    def read(**given: object) -> Notice:
        notice = deepcopy(blank)
        vars(notice).update(given)
        complete(notice, lexicon)
        if scans:
            add_scans(notice, scans, lexicon)
        return notice

    notice, given = read(), {}
    if not (notice.published or _states_year(notice)):
        dated = read(published=today)
        if dated.deadline and abs(dated.deadline - (notice.deadline or dated.deadline)).days <= _YEAR:
            notice, given = dated, {"published": today}
    doubts = set(notice.doubts)
    if notice.kind != "contest" and not is_later(notice, lexicon):
        notice = read(kind="contest", **given)
        doubts = {"kind", *notice.doubts}
    if given:
        notice.published = None
        doubts |= set() if _states_year(notice) else {"year"}
    notice.doubts = [each for each in DOUBTS if each in doubts]
    notice.is_sure = notice.is_sure and not doubts
    return Reading(notice, list(scans or ()) if notice.deadline and "picture" in doubts else [])


def _states_year(notice: Notice) -> bool:
    return bool(notice.deadline and str(notice.deadline.year) in "".join(str(notice.deadline_evidence).split()))
