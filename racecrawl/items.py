"""The data that travels through a crawl. What is unknown is None, never a guess."""

from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date, datetime
from typing import Any


class InputError(Exception):
    """Something that the user can put right. Its message is shown without a traceback."""


@dataclass
class Picture:
    url: str
    sha256: str | None = None


@dataclass
class Attachment:
    name: str
    url: str


@dataclass
class Milestone:
    """One date of a contest's schedule; a period has a `start` too."""

    role: str  # registration, submission, event or other
    date: date
    evidence: str
    start: date | None = None
    time: str | None = None


@dataclass
class Rules:
    """One site's rules. A spider fills them from its attributes, a saved source from its row."""

    follow: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    body_css: str | None = None
    title_css: str | None = None
    date_css: str | None = None


@dataclass
class Page:
    """What a notice is read from: the page, and what its row in a list said."""

    url: str | None
    html: str
    encoding: str = "utf-8"  # as served: browsers write the queries of a page's links in it
    row_title: str | None = None
    row_date: date | None = None
    rules: Rules = field(default_factory=Rules)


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
    images: list[Picture] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    revision: int | None = None
    updated_at: datetime | None = None

    def __post_init__(self) -> None:
        # Not a field, so that Scrapy's feeds and logs leave the raw page out.
        self.page: Page | None = None


def to_record(value: Any) -> Any:
    """`value` as JSON's own types, with dates in ISO 8601 and times in UTC."""
    if is_dataclass(value):
        return {each.name: to_record(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, dict):
        return {key: to_record(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [to_record(each) for each in value]
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, date):
        return value.isoformat()
    return value
