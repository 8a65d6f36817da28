"""What else changes when the editor has set a field. No database or clock."""

from typing import Any

from racecrawl.catalog.certainty import beside_the_deadline
from racecrawl.items import Contest


def follow_edits(contest: Contest, crawled: dict[str, Any], edits: dict[str, Any]) -> None:
    """`contest` already has the edits' values in place of the crawled ones."""
    contest.edited = sorted(edits)
    if "deadline" in edits:  # these explain the crawled deadline, which no longer holds
        contest.deadline_evidence = None
        contest.deadline_time = edits.get("deadline_time")
        contest.deadline_zone = edits.get("deadline_zone")
        contest.deadlines = []
        contest.is_sure, contest.doubts = False, beside_the_deadline(contest.doubts)
        replaced = crawled.get("deadline")
        contest.schedule = [each for each in contest.schedule if each.date.isoformat() != replaced]
    if "text" in edits:
        contest.html = edits.get("html")
