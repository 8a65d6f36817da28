"""The way from a list to a contest's page and back, with the list's filters in the address."""

from flask import request

from racecrawl.web.public.query import filtered_url


def _place() -> dict[str, str | None]:
    return {name: request.args.get(name) for name in ("order", "page")}


def contest_url(contest_id: int, month: str | None = None) -> str:
    return filtered_url("public.contest", contest_id=contest_id, month=month, **_place())


def way_back(contest_id: int) -> str:
    if month := request.args.get("month"):
        return filtered_url("public.calendar", month=month)
    return filtered_url("public.index", **_place(), _anchor=f"contest-{contest_id}")
