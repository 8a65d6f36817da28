"""Later notices whose contest is unclear. The editor says which it is."""

from dataclasses import dataclass

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext as _
from flask_login import current_user
from sqlalchemy import Connection

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.editing import review
from racecrawl.catalog.later.attaching import candidates_for
from racecrawl.catalog.matching.later import later_kind, opening_of
from racecrawl.items import Contest, Notice
from racecrawl.store.browse import find_contests
from racecrawl.store.contests import load_notices, membership, source_names
from racecrawl.store.matches import asked_notices, count_asked
from racecrawl.web.context import site
from racecrawl.web.desk import excel, excel_lists, steps

PAGE_SIZE = 10
_FOUND = 10

pages = steps.blueprint("later")


@dataclass
class Question:
    id: int
    notice: Notice
    kind: str | None
    opening: str
    candidates: list[Contest]


@pages.app_template_global()
def later_count() -> int:
    return site().database.read(count_asked)


@pages.app_template_test()
def later_notice(notice: Notice) -> bool:
    return bool(later_kind(notice, site().lexicon))


def _question(connection: Connection, notice_id: int, notice: Notice, ids: list[int] | None = None) -> Question:
    ids = candidates_for(connection, notice, site().lexicon) if ids is None else ids
    kind = later_kind(notice, site().lexicon)
    return Question(notice_id, notice, kind, opening_of(notice).strip(), load_contests(connection, ids))


def _sources(connection: Connection, questions: list[Question]) -> dict[str, str]:
    return source_names(connection, {item.source for each in questions for item in (each.notice, *each.candidates)})


@pages.get("/later")
def index() -> ResponseReturnValue:
    if excel.is_wanted():
        return excel_lists.later()
    with site().database.reading() as connection:
        paging, offset = steps.paging(count_asked(connection), PAGE_SIZE)
        ids = asked_notices(connection, offset, PAGE_SIZE)
        notices = load_notices(connection, ids)
        questions = [_question(connection, each, notices[each]) for each in ids if each in notices]
        sources = _sources(connection, questions)
    return render_template("desk/later.html", questions=questions, sources=sources, **paging)


@pages.get("/later/<int:notice_id>")
def show(notice_id: int) -> ResponseReturnValue:
    """With a search among all contests."""
    filters = steps.read_filters()
    with site().database.reading() as connection:
        notice = load_notices(connection, [notice_id]).get(notice_id) or abort(404)
        if race_id := membership(connection, ids=[notice_id]).get(notice_id):
            return redirect(url_for("desk.contests.show", race_id=race_id), 303)
        found = find_contests(connection, filters, "best", 0, _FOUND) if filters.query else None
        question = _question(connection, notice_id, notice, found)
        sources = _sources(connection, [question])
    return render_template("desk/later_notice.html", question=question, sources=sources)


@pages.post("/later/<int:notice_id>")
def attach(notice_id: int) -> ResponseReturnValue:
    race_id = next(iter(steps.numbers(request.form.getlist("contest"))), None) or abort(400)
    step = site().database.write(review.attach, current_user.name, notice_id, race_id)
    if step.rows[race_id].status != "published":
        steps.tell(step, _("Added to its contest."))
        return steps.go_back()
    steps.tell(step, _("Added. The public sees any change once you accept it."))
    return redirect(url_for("desk.contests.show", race_id=race_id), 303)
