"""The public site and the review desk. It never imports Scrapy."""

from flask import Flask
from flask.json.provider import DefaultJSONProvider

from racecrawl.catalog.series.upkeep import catch_up
from racecrawl.web import desk, errors, languages, public, security, wording
from racecrawl.web.context import Site


def create_app(site: Site) -> Flask:
    catch_up(site.database)
    app = Flask(__name__)
    app.extensions["racecrawl"] = site
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.json = DefaultJSONProvider(app)
    app.json.ensure_ascii = app.json.sort_keys = False
    for part in (security, languages, wording, errors, public, desk):
        part.install(app)
    return app
