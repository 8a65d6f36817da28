"""Saves a contest's form, though crawls and other editors may have been at work while it was open."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Row

from racecrawl.catalog.contests import to_contest
from racecrawl.catalog.editing import review
from racecrawl.catalog.editing.fields import FieldError, as_typed, clean_form_field
from racecrawl.catalog.editing.timetable import Timetable, field_of, is_of_part, part_of
from racecrawl.catalog.editing.timing import Revision
from racecrawl.catalog.matching.editions import clean_name
from racecrawl.catalog.overlay import TIMING
from racecrawl.catalog.series.choosing import choice_of, edit_for
from racecrawl.extract.lexicon import Lexicon
from racecrawl.items import MOMENT, Contest, InputError, Picture, from_record
from racecrawl.store.contests import contest_rows, load_notices, lock_catalog
from racecrawl.store.images import kept_url

FIELDS = (
    *("title", "deadline", "deadline_time", "deadline_zone", "category", "level", "organizers", "eligibility"),
    *("fee", "prize", "place", "contact", "published", "registration_url", "url", "text", "name", "is_cancelled"),
)
CONFLICT = "Another editor changed this while you had it open. Save again to replace their value with yours."
PICTURES_CONFLICT = (
    "Another editor changed the pictures while you had it open. Save again to add your changes to theirs."
)
GONE = "This was moved or taken out while you had it open. Save again to add it as it stands here, or tick Remove."
CONFLICTS = (CONFLICT, PICTURES_CONFLICT, GONE)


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
    _: KW_ONLY
    crawled: dict[str, Any] = field(default_factory=dict)
    is_regrouped: bool = False  # what waits for Accept began with a merge or a split

    @cached_property
    def timetable(self) -> Timetable:
        return Timetable(self.crawled, self.edits)

    def value(self, name: str) -> str:
        if name == "name" and name not in self.edits:
            return self.source_value(name)
        return _plain(name, self.timetable.value(name) if _is_timing(name) else getattr(self.contest, name))

    def source_value(self, name: str) -> str:
        if name == "name":
            return _plain(name, clean_name(self.contest.title))
        return _plain(
            name, self.timetable.value(name, at_source=True) if _is_timing(name) else getattr(self.source, name)
        )

    def is_edited(self, name: str) -> bool:
        return self.timetable.is_edited(name) if _is_timing(name) else name in self.edits

    def stamp(self, name: str) -> str:
        """The form sends it back, to tell what the field showed, and which edit lay behind that."""
        edit = self.timetable.edit_behind(name) if _is_timing(name) else self.edits.get(name, False)
        return f"{review.fingerprint('' if name == 'images' else self.value(name))}.{review.fingerprint(edit)}"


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
    _: KW_ONLY
    first_round: str = ""  # the one to which `deadline` belonged
    problems: Mapping[str, str] = field(default_factory=dict)  # those found in reading it
    series: str = ""  # see `series.choosing`
    series_shown: str = ""

    @property
    def touched(self) -> dict[str, str]:
        return {
            name: typed
            for name, typed in self.typed.items()
            if not self.stamps.get(name, "").startswith(review.fingerprint(_plain(name, typed)))
        }

    @property
    def has_pictures(self) -> bool:
        """Whether the editor changed them."""
        return bool(self.uploaded or self.removed or self.poster != self.poster_shown)

    def aligned(self, shown: Shown) -> "Form":
        """Another round may be the first by now, and what was typed stays with the round for which it was meant."""
        table, was = shown.timetable, f"round.{self.first_round}"
        if not self.first_round or (was not in table.parts and f"{was}.level" not in self.typed):
            return self

        def renamed(name: str) -> str:
            return table.name(part_of(name) or was, field_of(name)) if field_of(name) in MOMENT else name

        typed, stamps = ({renamed(name): text for name, text in each.items()} for each in (self.typed, self.stamps))
        return replace(
            self, typed=typed, stamps=stamps, reset=renamed(self.reset or ""), first_round=table.timing.first
        )

    def new_parts(self, shown: Shown) -> list[str]:
        """The rounds and rows that were typed into, and that the contest lacks."""
        parts = (part_of(name) for name, typed in self.touched.items() if typed.strip() or name in self.stamps)
        lacking = [part for part in dict.fromkeys(parts) if part and part not in shown.timetable.parts]
        return [part for part in lacking if not self.typed.get(f"{part}.removed")]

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


def _is_timing(name: str) -> bool:
    return name in MOMENT or name.startswith(("round.", "row."))


def is_field(name: str) -> bool:
    return name in FIELDS or is_of_part(name)


def _plain(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if field_of(name) == "attachments" and isinstance(value, list):
        value = "\n".join(f"{as_typed(each.name)} {each.url}" for each in value)
    return as_typed(value, is_long=field_of(name) in ("text", "how_to_enter", "attachments"))


def shown_of(row: Row[Any]) -> Shown:
    """Without the crawled text."""
    contest, source = to_contest(row, row.crawled), from_record(Contest, row.crawled)
    is_regrouped = "edits" in (row.reviewed or ())
    return Shown(contest, source, row.edits, review.version_of(row), crawled=row.crawled, is_regrouped=is_regrouped)


def load_shown(connection: Connection, race_id: int) -> Shown | None:
    if not (row := contest_rows(connection, [race_id]).get(race_id)):
        return None
    shown = shown_of(row)
    for lead in load_notices(connection, [shown.source.lead_id or 0]).values():
        shown.source.text = lead.text
        shown.contest.text = row.edits.get("text", lead.text)
    return shown


def _typed_values(form: Form, shown: Shown, lexicon: Lexicon, problems: dict[str, str]) -> dict[str, Any]:
    """Those that differ from what the contest has, and all of a round or row that it lacks."""
    new, values = form.new_parts(shown), {}
    for name, typed in (
        {name: typed for name, typed in form.typed.items() if part_of(name) in new} | form.touched
    ).items():
        part = part_of(name)
        if form.reset in (name, part or name) or (part and part not in (*new, *shown.timetable.parts)):
            continue
        if form.typed.get(f"{part}.removed") and field_of(name) != "removed":
            continue
        if part in new and name in form.stamps:
            problems[part] = GONE
        try:
            value = clean_form_field(field_of(name), typed, lexicon)
        except FieldError as error:
            problems[name] = error.problem
            continue
        if part in new or _plain(name, value) != shown.value(name):
            values[name] = value
    return values


def _changes(form: Form, shown: Shown, lexicon: Lexicon) -> tuple[dict[str, Any], list[str]]:
    """The edits to set and those to drop. A FormError names every fault of the form."""
    form, problems = form.aligned(shown), dict(form.problems)
    values, reset = _typed_values(form, shown, lexicon, problems), form.reset or ""
    if reset != "images" and form.has_pictures:
        values["images"] = form.pictures(shown.contest.images)
    for name in [*values, reset if is_field(reset) or reset == "images" else f"{reset}.removed"]:
        if name in form.stamps and part_of(name) not in problems and _is_overtaken(name, form, shown):
            problems[name] = PICTURES_CONFLICT if name == "images" else CONFLICT
    if (
        ("title" in values or not (shown.contest.id or shown.contest.title))
        and not values.get("title")
        and "title" not in problems
    ):
        problems["title"] = "A contest needs a title."
    dropped = [] if _is_timing(reset) or reset in TIMING else [reset]
    # Were "not cancelled" kept as an edit, a cancellation at the source could never arrive.
    unedited = {"is_cancelled": shown.source.is_cancelled, "name": clean_name(values.get("title", shown.contest.title))}
    for name, value in unedited.items():
        if name in values and values[name] in (value, None):
            dropped.append(name)
            del values[name]
    timing = {name: values.pop(name) for name in list(values) if _is_timing(name)}
    if timing or _is_timing(reset):
        revision = Revision(shown.crawled, shown.edits | {name: values[name] for name in values.keys() & {"level"}})
        revision.follow_source(reset)
        revision.change(timing)
        problems, edits = revision.problems | problems, revision.edits()
        values |= {
            name: edits[name] for name in TIMING if name in edits and edits[name] != shown.edits.get(name, False)
        }
        dropped += [name for name in TIMING if name not in edits]
    if problems:
        raise FormError(problems)
    return values, [name for name in dropped if name in shown.edits]


def _with_series(
    connection: Connection, form: Form, shown: Shown, lexicon: Lexicon
) -> tuple[dict[str, Any], list[str]]:
    """`_changes`, and the choice of a series."""
    current = choice_of(shown.edits, shown.contest.series_id)
    if form.series in (form.series_shown, current):
        return _changes(form, shown, lexicon)
    chosen, problems = {}, {"series": CONFLICT} if form.series_shown != current else {}
    try:
        chosen = edit_for(connection, form.series)
    except FieldError as error:
        problems["series"] = error.problem
    values, reset = _changes(replace(form, problems={**form.problems, **problems}), shown, lexicon)
    return values | chosen, reset if chosen else [*reset, "series_id"]


def _is_overtaken(name: str, form: Form, shown: Shown) -> bool:
    return form.stamps[name].partition(".")[2] != shown.stamp(name).partition(".")[2]


def save_form(
    connection: Connection, user: str, race_id: int, form: Form, lexicon: Lexicon, verb: str | None = None
) -> Outcome:
    """Only the fields that the editor changed become edits. `verb` is one of `review.set_status`."""
    lock_catalog(connection)
    if not (shown := load_shown(connection, race_id)):
        raise review.ReviewError("That contest has been deleted or merged meanwhile.")
    outcome, (values, reset) = Outcome(), _with_series(connection, form, shown, lexicon)
    decision = verb if form.version == shown.version else None
    if decision == "requeue" and shown.contest.status == "deleted":  # it takes no edits until it is back
        outcome.decided = review.set_status(connection, user, decision, [race_id], is_opened=True)
    if values or reset:
        outcome.saved = review.edit(connection, user, race_id, values, reset)
    if decision and not outcome.decided:
        outcome.decided = review.set_status(connection, user, decision, [race_id], is_opened=True)
    return outcome


def form_edits(form: Form, shown: Shown, lexicon: Lexicon) -> dict[str, Any]:
    """For a contest that is not stored yet."""
    return _changes(form, shown, lexicon)[0]


def add_form(connection: Connection, user: str, form: Form, lexicon: Lexicon, status: str) -> review.Step:
    return review.add_by_hand(connection, user, form_edits(form, Shown(), lexicon), status)
