"""Puts the unsure notices to the second reader, one at a time, once the crawl has no page left to fetch."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from scrapy.crawler import Crawler

from racecrawl.catalog.second import Question, next_question, save_reply
from racecrawl.crawl.internals import wake
from racecrawl.downloads.chat import Chat, ChatError, QuestionError
from racecrawl.extensions.outcome import outcome_of
from racecrawl.extract.lexicon import Lexicon
from racecrawl.store.database import StoreError
from racecrawl.store.questions import count_question, give_back, unanswered_ids
from racecrawl.store.sql import utc_now
from racecrawl.store.writer import Writer

logger = logging.getLogger(__name__)

_FAILURES_IN_A_ROW = 3
_LOOKED_AT_ONCE = 50


class SecondReader:
    def __init__(self, crawler: Crawler, writer: Writer, lexicon: Lexicon) -> None:
        settings = crawler.settings
        url, model = settings["RACECRAWL_SECOND_READER_URL"], settings["RACECRAWL_SECOND_READER_MODEL"]
        self._chat = Chat(url, model, settings.getfloat("RACECRAWL_SECOND_READER_TIMEOUT"))
        self._cap = settings.getint("RACECRAWL_SECOND_READER_DAILY_CAP")
        self._seconds_left = settings.getfloat("RACECRAWL_SECOND_READER_WAIT")
        self._crawler, self._writer, self._lexicon = crawler, writer, lexicon
        self._task: asyncio.Task[None] | None = None
        self._has_stopped = self._has_complained = False
        self._failures = 0
        self.has_work = True  # earlier runs may have left some

    def carry_on(self) -> bool:
        """Whether it is still at work."""
        if self._task and not self._task.done():
            return True
        if self._has_stopped or not self.has_work:
            return False
        self.has_work = False
        self._task = asyncio.create_task(self._ask_all())
        return True

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _ask_all(self) -> None:
        with suppress(StoreError):  # already logged, and it fails the run
            async for question in self._questions():
                if self._seconds_left <= 0:
                    self._stop("has used this run's time (RACECRAWL_SECOND_READER_WAIT)")
                elif is_ours := await self._writer.call(count_question, question.name, utc_now().date(), self._cap):
                    await self._ask(question)
                elif is_ours is None:
                    self._stop(f"has reached today's cap of {self._cap} (RACECRAWL_SECOND_READER_DAILY_CAP)")
                if self._has_stopped:
                    break
        wake(self._crawler)

    async def _questions(self) -> AsyncIterator[Question]:
        ids = await self._writer.call(unanswered_ids, utc_now().date())
        while ids:
            question = await self._writer.call(next_question, ids[:_LOOKED_AT_ONCE])
            del ids[: ids.index(question.notice_id) + 1 if question else _LOOKED_AT_ONCE]
            if question:
                yield question

    async def _ask(self, question: Question) -> None:
        began, count = time.monotonic(), self._crawler.stats.inc_value
        try:
            reply = await self._chat.ask(question.text)
        except ChatError as error:
            count("racecrawl/second_reader/failed")
            self._failures += 1
            self._has_stopped = not isinstance(error, QuestionError) or self._failures >= _FAILURES_IN_A_ROW
            if not self._has_complained:
                self._has_complained = True
                self._say(f"failed: {error}")
            await self._writer.call(give_back, question.name, utc_now().date())
        else:
            self._failures = 0
            outcome = await self._writer.call(save_reply, question, self._chat.model, reply, self._lexicon)
            count(f"racecrawl/second_reader/{outcome or 'late'}")
        self._seconds_left -= time.monotonic() - began

    def _stop(self, why: str) -> None:
        self._has_stopped = True
        self._say(why)

    def _say(self, what: str) -> None:
        message = f"The second reader at {self._chat.host} {what}. Unanswered notices wait for a later run."
        outcome_of(self._crawler).advice.append(message)
        logger.warning("%s", message)
