"""Saves a contest's form, though crawls and other editors may have been at work while it was open."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import to_contest
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.fields import FieldError, as_typed, clean_fields
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import Contest, InputError, Picture, from_record
from racecrawl.store.contests import contest_rows, load_notices, lock_catalog
from racecrawl.store.images import kept_url

FIELDS = (
    *("title", "deadline", "deadline_time", "deadline_zone", "category", "level", "organizers", "eligibility"),
    *("fee", "prize", "place", "contact", "published", "registration_url", "url", "text"),
)
CONFLICT = "Another editor changed this while you had it open. Save again to replace their value with yours."


class FormError(InputError):
    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(", ".join(problems))
        self.problems = problems  # a fixed sentence for each field


@dataclass
class Shown:
    """A contest as one page shows it."""

    contest: Contest = field(default_factory=Contest)
    source: Contest = field(default_factory=Contest)  # without the edits
    edits: dict[str, Any] = field(default_factory=dict)
    version: str = ""

    def value(self, name: str) -> str:
        return _plain(name, getattr(self.contest, name))

    def source_value(self, name: str) -> str:
        return _plain(name, getattr(self.source, name))

    def stamp(self, name: str) -> str:
        """The form sends it back, to tell what the field showed, and which edit lay behind that."""
        return f"{review.fingerprint(self.value(name))}.{review.fingerprint(self.edits.get(name, False))}"


@dataclass
class Form:
    typed: Mapping[str, str] = field(default_factory=dict)
    stamps: Mapping[str, str] = field(default_factory=dict)
    version: str = ""
    reset: str | None = None
    # Pictures, by their hashes.
    uploaded: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    poster: str = ""
    poster_shown: str = ""

    @property
    def touched(self) -> dict[str, str]:
        return {
            name: typed
            for name, typed in self.typed.items()
            if not self.stamps.get(name, "").startswith(review.fingerprint(_plain(name, typed)))
        }

    def pictures(self, current: list[Picture]) -> list[Picture]:
        """The poster comes first."""
        added = [each for each in dict.fromkeys(self.uploaded) if all(each != one.sha256 for one in current)]
        pictures = [*current, *(Picture(kept_url(each), each) for each in added)]
        kept = [each for each in pictures if each.sha256 not in self.removed]
        return sorted(kept, key=lambda each: (each.sha256 != self.poster, each.sha256 not in added))


@dataclass
class Outcome:
    saved: review.Step | None = None
    decided: review.Step | None = None  # none if the contest was no longer as the editor saw it


def _plain(name: str, value: object) -> str:
    return as_typed(value, is_long=name == "text")


def shown_of(row: Row[Any]) -> Shown:
    """Without the crawled text."""
    return Shown(to_contest(row, row.crawled), from_record(Contest, row.crawled), row.edits, review.version_of(row))


def load_shown(connection: Connection, race_id: int) -> Shown | None:
    if not (row := contest_rows(connection, [race_id]).get(race_id)):
        return None
    shown = shown_of(row)
    for lead in load_notices(connection, [shown.source.lead_id or 0]).values():
        shown.source.text = lead.text
        shown.contest.text = row.edits.get("text", lead.text)
    return shown


def _values(form: Form, shown: Shown, lexicon: Lexicon) -> dict[str, Any]:
    values: dict[str, Any] = {}
    problems, touched = {}, form.touched
    touched.pop(form.reset or "", None)
    for name, typed in touched.items():
        try:
            value = clean_fields({name: typed}, lexicon)[name]
        except FieldError as error:
            problems[name] = error.problem
            continue
        if _plain(name, value) != shown.value(name):
            values[name] = value
    for name in [*values, *([form.reset] if form.reset in FIELDS else [])]:
        if name in form.stamps and form.stamps[name].partition(".")[2] != shown.stamp(name).partition(".")[2]:
            problems[name] = CONFLICT
    if "title" in touched and not touched["title"].strip():
        problems["title"] = "A contest needs a title."
    if problems:
        raise FormError(problems)
    # A new date drops the crawled time and zone, but the editor saw those and left them.
    for name in ("deadline_time", "deadline_zone"):
        if values.get("deadline") and name not in values and form.typed.get(name):
            values[name] = getattr(shown.contest, name)
    if form.reset != "images" and (form.uploaded or form.removed or form.poster != form.poster_shown):
        values["images"] = form.pictures(shown.contest.images)
    return values


def save_form(
    connection: Connection, user: str, race_id: int, form: Form, lexicon: Lexicon, verb: str | None = None
) -> Outcome:
    """Only the fields that the editor changed become edits. `verb` is one of `review.set_status`."""
    lock_catalog(connection)
    if not (shown := load_shown(connection, race_id)):
        raise review.ReviewError("That contest has been deleted or merged meanwhile.")
    outcome, values = Outcome(), _values(form, shown, lexicon)
    wanted = ["deadline", "deadline_time", "deadline_zone"] if form.reset == "deadline" else [form.reset or ""]
    reset = [name for name in wanted if name in shown.edits]
    if values or reset:
        outcome.saved = review.edit(connection, user, race_id, values, reset)
    if verb and form.version == shown.version:
        outcome.decided = review.set_status(connection, user, verb, [race_id], is_opened=True)
    return outcome


def add_form(connection: Connection, user: str, form: Form, lexicon: Lexicon, status: str) -> review.Step:
    if not form.typed.get("title", "").strip():
        raise FormError({"title": "A contest needs a title."})
    return review.add_by_hand(connection, user, _values(form, Shown(), lexicon), status)
