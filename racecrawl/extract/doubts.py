"""Why a reading is not sure. A notice's `doubts` holds the keys, the weightiest first."""

from racecrawl.extract.facts import Facts
from racecrawl.extract.facts.deadline import DeadlineReading
from racecrawl.items import Notice

DOUBTS = {
    "kind": "It may be no call for entries.",
    "no_deadline": "No deadline was found.",
    "second_reader": "The deadline was chosen by the second reader, a language model.",
    "weak_deadline": "The words around the date do not clearly make it the deadline.",
    "rival_deadline": "Another date may be the deadline.",
    "year": "The deadline's year is a guess.",
    "picture": "It was read from a picture.",
    "unread": "A part of the notice could not be read.",
}
# Chosen on institutions that were left out of training, so that at most one sure notice in fifty is wrong.
_SURE_KIND, _SURE_DEADLINE = 0.9, 0.85
MAYBE = 0.1  # from this probability up, the editor is shown a notice that was set aside


def weigh(notice: Notice, facts: Facts, *, is_kind_read: bool, is_deadline_read: bool) -> None:
    """Says how sure a notice is, once its other fields are filled. What was given, and not read, is certain."""
    if notice.contest_probability is None:
        probability = facts.kind.scores["contest"] if is_kind_read else float(notice.kind == "contest")
        notice.contest_probability = round(probability, 3)
    if notice.is_sure or (notice.kind != "contest" and notice.contest_probability < MAYBE):
        return
    found = set(notice.doubts) | (_deadline_doubts(facts.deadline) if is_deadline_read else set())
    if notice.kind != "contest" or notice.contest_probability < _SURE_KIND:
        found.add("kind")
    if notice.flags:
        found.add("unread")
    notice.doubts = [each for each in dict.fromkeys([*DOUBTS, *notice.doubts]) if each in found]
    notice.is_sure = not found


def _deadline_doubts(reading: DeadlineReading) -> set[str]:
    if not (winner := reading.winner):
        return {"no_deadline"}
    found = {"year"} if winner.is_year_guessed else set()
    if winner.probability < _SURE_DEADLINE:
        is_rivalled = reading.rival and reading.rival.probability > reading.none_probability
        found.add("rival_deadline" if is_rivalled else "weak_deadline")
    return found
