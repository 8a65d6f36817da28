"""The public site: published contests only."""

from flask import Flask

from racecrawl.web.public import api, feeds, pages, query, series, sharing, trail


def install(app: Flask) -> None:
    app.jinja_env.globals |= {
        "filtered_url": query.filtered_url,
        "grade_choices": query.grade_choices,
        "contest_url": trail.contest_url,
        "way_back": trail.way_back,
    }
    for part in (pages, feeds, api, series, sharing):
        app.register_blueprint(part.blueprint)
