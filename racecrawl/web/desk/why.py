"""The page "Why is it missing?", and the way there from the desk's searches."""

from contextlib import suppress

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from racecrawl.items import InputError
from racecrawl.operations.missing import answer, read_question
from racecrawl.scope.filters import DEFAULT_DROPPED_SUFFIXES
from racecrawl.scope.urls import origin_of
from racecrawl.web.context import now, site
from racecrawl.web.desk import steps
from racecrawl.web.wording import reason

_SEARCHING = ("desk.queue", "desk.notices")

pages = steps.blueprint("why")


@pages.before_app_request
def lead_links_here() -> ResponseReturnValue | None:
    if request.method == "GET" and request.blueprint in _SEARCHING and (words := request.args.get("q")):
        with suppress(InputError):
            if read_question(words).url:
                return redirect(url_for("desk.why.ask", q=words), 303)
    return None


@pages.get("/why")
def ask() -> ResponseReturnValue:
    if not (words := request.args.get("q", "").strip()):
        return render_template("desk/why.html")
    try:
        question = read_question(words)
    except InputError as error:
        return render_template("desk/why.html", problem=reason(error)), 400
    answers = site().database.read(answer, question, now(), site().lexicon, DEFAULT_DROPPED_SUFFIXES)
    return render_template("desk/why.html", answers=answers, origin_of=origin_of)
