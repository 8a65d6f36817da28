"""What holds now of a contest that has later notices or several rounds. No database or clock."""

from datetime import date, datetime

from racecrawl.catalog.closing import days_left
from racecrawl.items import Amendment, Contest


def moves_to(contest: Contest, day: date, level: str | None = None) -> list[Amendment]:
    """The notices that moved a deadline, step by step, to `day`. None did if an editor has set another."""
    moves: list[Amendment] = []
    for each in reversed(contest.amendments):
        is_of_round = not (level and each.level) or each.level == level
        if is_of_round and each.new_deadline == day and each.old_deadline and each.old_deadline != day:
            moves.insert(0, each)
            day = each.old_deadline
    return moves


def cancellation_of(contest: Contest) -> Amendment | None:
    found = (each for each in reversed(contest.amendments) if each.kind == "cancellation")
    return next(found, None) if contest.is_cancelled else None


def registration_link(contest: Contest, now: datetime) -> str | None:
    """That of the round which closes next: the national form is no way into the campus round."""
    if contest.is_cancelled:
        return None
    if not contest.rounds or "registration_url" in contest.edited:
        return contest.registration_url
    for each in contest.rounds:
        if not each.deadline or days_left(each.deadline, each.deadline_time, each.deadline_zone, now) is not None:
            return each.registration_url
    return None
