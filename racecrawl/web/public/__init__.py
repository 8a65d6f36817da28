"""The public site: published contests only."""

from flask import Flask

from racecrawl.web.public import api, feeds, pages, query


def install(app: Flask) -> None:
    app.jinja_env.globals["filtered_url"] = query.filtered_url
    for part in (pages, feeds, api):
        app.register_blueprint(part.blueprint)
