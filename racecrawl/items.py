"""The data that travels through a crawl. What is unknown is None, never a guess."""

from dataclasses import KW_ONLY, dataclass, field, fields, is_dataclass
from datetime import date, datetime
from functools import cache
from types import GenericAlias, UnionType
from typing import Any, TypeVar, cast, get_type_hints

T = TypeVar("T")
Day = date  # for classes that have a field named `date`
MOMENT = ("deadline", "deadline_time", "deadline_zone")  # the fields that say together when a contest closes


class InputError(Exception):
    """Something that the user can put right. Its message is shown without a traceback."""


@dataclass
class Picture:
    url: str
    sha256: str | None = None


@dataclass
class Image:
    """A picture's bytes."""

    sha256: str
    media_type: str
    width: int
    height: int
    data: bytes


@dataclass
class Attachment:
    name: str
    url: str


@dataclass
class Milestone:
    """One date of a contest's schedule; a period has a `start` too."""

    role: str  # registration or submission (their end), opening (their start), event or other
    date: Day
    evidence: str
    start: Day | None = None
    time: str | None = None


@dataclass
class Rules:
    """One site's rules. A spider fills them from its attributes, a saved source from its row."""

    follow: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    body_css: str | None = None
    title_css: str | None = None
    date_css: str | None = None
    rows_css: str | None = None  # the part of a list page that holds its rows
    json_fields: dict[str, str] = field(default_factory=dict)  # where a JSON list keeps each field
    strip: list[str] = field(default_factory=list)  # text whose change is no change of the notice
    render: bool = False
    delay: float | None = None
    insecure: bool = False  # its TLS certificate is not verified
    post: str | None = None  # the body, a form or JSON, of a list that is asked for by POST
    board_only: bool = False  # its rows and next pages are followed, and no other link
    months: int | None = None  # rows that are older are left
    contest_pictures: bool = False  # the pictures of other notices are not fetched

    @property
    def reading(self) -> str:
        """Those that decide what a page yields. Its hash is stored, so any other wording makes every page due."""
        names = ("follow", "notices", "body_css", "title_css", "date_css", "rows_css", "json_fields")
        given = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        later = ("post", "board_only", "months", "contest_pictures")
        given += "".join(f", {name}={value!r}" for name in later if (value := getattr(self, name)))
        return f"Rules({given}, strip=[], render={self.render!r}, delay=None, insecure=False)"


@dataclass
class Box:
    """A run of text in a picture, and where it stands, in pixels."""

    text: str
    left: int
    top: int
    right: int
    bottom: int
    size: int  # of its type: less than its height where it slants


@dataclass
class Scan:
    """What OCR found in one picture, once that was scaled and turned upright."""

    sha256: str
    width: int = 0  # 0 where the picture could not be read
    height: int = 0
    turn: int = 0  # degrees anticlockwise
    boxes: list[Box] = field(default_factory=list)
    codes: list[Box] = field(default_factory=list)  # its QR codes


@dataclass
class Document:
    """What was read from a file."""

    url: str | None
    text: str = ""
    flag: str | None = None  # why there is no text
    _: KW_ONLY
    sha256: str | None = None  # of the file, once its pictures were needed
    pictures: list[Picture] = field(default_factory=list)  # its scanned pages are among them

    def __post_init__(self) -> None:
        self.data: bytes | None = None  # the file, until it is known whether its pictures are needed


@dataclass
class Part:
    """A later page of an article."""

    url: str
    html: str
    encoding: str = "utf-8"


@dataclass
class Page:
    """What a notice is read from: the page, and what its row in a list said."""

    url: str | None
    html: str  # empty where the notice is a file, or could not be had
    encoding: str = "utf-8"  # as served: browsers write the queries of a page's links in it
    row_title: str | None = None
    row_date: date | None = None
    rules: Rules = field(default_factory=Rules)
    parts: list[Part] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)  # the file that it is, or those that it attaches
    obstacle: str | None = None  # the flag of a page that could not be had
    is_partial: bool = False  # some of it met a transient failure, so another try may bring more
    earlier_urls: list[str] = field(default_factory=list)  # those that redirected to it, in order
    _: KW_ONLY
    scans: list[Scan] = field(default_factory=list)  # of its files' pictures and its own


@dataclass
class SecondReading:
    """What the second reader said. Only an answer that counted has a deadline and a quote."""

    reader: str  # the model's name
    outcome: str  # agreed, found, replaced, none or unfounded
    deadline: date | None = None
    quote: str | None = None
    first_deadline: date | None = None  # our own


@dataclass
class Notice:
    """One article. A spider sets what it knows, and the pipelines fill the blanks from `page`."""

    url: str | None = None
    source: str | None = None
    kind: str | None = None  # contest, result, list or other
    kind_reason: str | None = None
    title: str | None = None
    text: str | None = None
    html: str | None = None
    published: date | None = None
    deadline: date | None = None
    deadline_time: str | None = None  # HH:MM, as the notice gives it
    deadline_evidence: str | None = None  # stands letter for letter in `text`, if it came from there
    schedule: list[Milestone] = field(default_factory=list)
    organizers: list[str] = field(default_factory=list)
    category: str | None = None
    eligibility: str | None = None  # who may enter, in the notice's words
    level: str | None = None  # campus, city, provincial, national or international
    fee: str | None = None
    prize: str | None = None  # the top one
    place: str | None = None
    registration_url: str | None = None
    flags: list[str] = field(default_factory=list)  # why a person must read it: see extract/flags.py
    images: list[Picture] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    revision: int | None = None
    updated_at: datetime | None = None
    _: KW_ONLY
    contest_probability: float | None = None
    is_sure: bool = False  # it is a contest, and its deadline can be published unread
    doubts: list[str] = field(default_factory=list)  # why it is not sure: see extract/doubts.py
    deadline_zone: str | None = None  # an IANA name, or an offset such as -12:00, where the notice names one
    contact: str | None = None
    second_reading: SecondReading | None = None

    def __post_init__(self) -> None:
        # Not fields, so that Scrapy's feeds and logs leave them out.
        self.page: Page | None = None
        self.file: bytes | None = None  # the response, where it is no page, until it has been read
        self.is_one_page = False  # known to have no later pages, which saves looking for them
        self.lacks_pictures = False  # through a transient failure
        self.given: dict[str, Any] | None = None  # the fields that the spider set, as a record
        self.read_ahead: Notice | None = None  # from its page's survey; it serves if `given` and `page` are the same


@dataclass
class Link:
    """One of a contest's notices."""

    title: str | None
    url: str
    published: Day | None = None


@dataclass
class LevelDeadline:
    level: str | None
    date: Day
    time: str | None = None
    url: str | None = None  # of the notice that gives it
    zone: str | None = field(default=None, kw_only=True)


@dataclass
class Round:
    """A stage that has a deadline and a way to enter of its own, such as the campus round."""

    level: str | None = None
    deadline: Day | None = None
    deadline_time: str | None = None
    deadline_zone: str | None = None
    registration_url: str | None = None
    how_to_enter: str | None = None  # in its notice's words
    contact: str | None = None
    attachments: list[Attachment] = field(default_factory=list)
    url: str | None = None  # of its notice


@dataclass
class Amendment:
    """A later notice that alters a contest."""

    kind: str  # extension, change, supplement or cancellation
    title: str | None
    url: str
    published: Day | None = None
    level: str | None = None  # of the round that it concerns, where there are two
    old_deadline: Day | None = None  # both are None unless it moved the deadline
    new_deadline: Day | None = None


@dataclass
class Contest(Notice):
    """Described as its lead notice is, apart from what other notices and the editor have changed."""

    id: int = 0
    status: str = "new"  # then published, rejected, deleted or merged
    is_changed: bool = False  # at its source, since it was published
    merged_into: int | None = None
    lead_id: int | None = None
    urls: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    results: list[Link] = field(default_factory=list)
    deadlines: list[LevelDeadline] = field(default_factory=list)  # only where its levels differ
    edited: list[str] = field(default_factory=list)
    closes_on: date | None = None  # the last day on which it counts as open
    created_at: datetime | None = None
    published_at: datetime | None = None  # on our site
    _: KW_ONLY
    name: str | None = None  # its title without 关于举办…的通知
    series: str | None = None
    series_id: int | None = None
    grade: str | None = None  # the office's own, from its series
    is_cancelled: bool = False
    amendments: list[Amendment] = field(default_factory=list)  # oldest first
    rounds: list[Round] = field(default_factory=list)  # only where it has several, the earliest first


def to_record(value: Any) -> Any:
    """`value` as JSON's own types, with dates in ISO 8601 and times in UTC."""
    if value is None or isinstance(value, (str, int)):
        return value
    if is_dataclass(value):
        return {name: to_record(getattr(value, name)) for name in _field_types(cast(Any, type(value)))}
    if isinstance(value, dict):
        return {key: to_record(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [to_record(each) for each in value]
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, date):
        return value.isoformat()
    return value


def from_record(kind: type[T], record: Any) -> T:
    """The reverse of `to_record`. Values that already have their type pass through, and unknown keys are left out."""
    return cast(T, _convert(kind, record))


def _convert(kind: Any, value: Any) -> Any:
    if isinstance(value, str):
        return kind.fromisoformat(value.removesuffix("Z")) if kind is date or kind is datetime else value
    if isinstance(value, dict) and is_dataclass(kind):
        types = _field_types(cast(Any, kind))
        return cast(type, kind)(**{name: _convert(types[name], each) for name, each in value.items() if name in types})
    if value is not None and isinstance(kind, GenericAlias) and kind.__origin__ is list:
        return [_convert(kind.__args__[0], each) for each in value]
    return value


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    """Without their `| None`."""
    hints = get_type_hints(kind)
    types = {each.name: hints[each.name] for each in fields(kind)}
    return {name: each.__args__[0] if isinstance(each, UnionType) else each for name, each in types.items()}
