"""Takes the second reader's questions from stored notices, and stores its answers. It touches no reviewed contest."""

from dataclasses import dataclass

from sqlalchemy import Connection

from racecrawl.catalog.ingest import list_contests
from racecrawl.extract.lexicon import Lexicon
from racecrawl.extract.question import question_about, read_reply
from racecrawl.extract.second import is_spiders_word, is_unsure, with_answer
from racecrawl.items import Notice
from racecrawl.store.contests import lock_catalog
from racecrawl.store.notices import Saved, load_version, rewrite_notice
from racecrawl.store.questions import unreviewed_row
from racecrawl.store.sql import key_of


@dataclass
class Question:
    notice_id: int
    text: str

    @property
    def name(self) -> str:
        return key_of(f"{self.notice_id} {self.text}")


def next_question(connection: Connection, ids: list[int]) -> Question | None:
    """About the first of these notices that is worth one."""
    for notice_id in ids:
        if unreviewed_row(connection, notice_id) and (text := _text_for(load_version(connection, notice_id))):
            return Question(notice_id, text)
    return None


def save_reply(connection: Connection, question: Question, reader: str, reply: str, lexicon: Lexicon) -> str | None:
    """Its outcome, or None if a crawl or an editor came first. The source has not changed, so there is no revision."""
    lock_catalog(connection)
    if not (row := unreviewed_row(connection, question.notice_id, lock=True)):
        return None
    if _text_for(notice := load_version(connection, row.id)) != question.text:
        return None
    notice = with_answer(notice, reader, *read_reply(reply))
    rewrite_notice(connection, row.id, notice)
    if row.race_id:
        list_contests(connection, [Saved(notice, row.id, row.race_id, "unchanged")], lexicon=lexicon)
    return notice.second_reading.outcome if notice.second_reading else None


def _text_for(notice: Notice) -> str | None:
    """Without `given`, nothing tells whether its spider gave the deadline."""
    is_open = notice.given and not is_spiders_word(notice) and not notice.second_reading
    return question_about(notice) if is_open and is_unsure(notice) else None
