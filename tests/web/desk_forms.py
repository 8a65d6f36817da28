"""Crawling a notice, and sending the desk's forms as a browser would."""

from datetime import timedelta
from io import BytesIO

import PIL.Image

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.ingest import ingest
from racecrawl.extract.markup import parse
from racecrawl.items import Notice
from tests.support.days import today


def in_days(days):
    return today() + timedelta(days)


def crawl(database, title, days=10, **fields):
    evidence = f"报名截止：{in_days(days)}"
    usual = {"url": f"https://example.edu/{title}", "kind": "contest", "title": title, "deadline": in_days(days)}
    usual |= {"text": f"{title}现已开始报名。\n{evidence}", "deadline_evidence": evidence}
    return database.write(ingest, [Notice(**usual | fields)])[0]


def contest(database, race_id):
    return database.read(load_contests, [race_id], with_text=True)[0]


def png(colour):
    data = BytesIO()
    PIL.Image.new("RGB", (300, 420), colour).save(data, "PNG")
    return data.getvalue()


def values_of(response, selector="#contest"):
    """What the form would send if nobody touched it."""
    values = {}
    for node in parse(response.text).css_first(selector).css("input[name], textarea, select"):
        given = node.attributes
        if node.tag == "textarea":
            values[given["name"]] = node.text().replace("\n", "\r\n")
        elif node.tag == "select":
            values[given["name"]] = "".join(each.attributes["value"] for each in node.css("[selected]"))
        elif given.get("type") not in ("checkbox", "radio", "file") or "checked" in given:
            values[given["name"]] = given.get("value") or ""
    return values


def opened(client, path, selector="#contest", action=None):
    """Opens a page now. The function that it returns sends its form, with some changes."""
    values = values_of(client.get(path), selector)
    return lambda **changes: client.post(action or path, data=values | changes, follow_redirects=True)


def undo(client, response):
    batch = parse(response.text).css_first(".offer button").attributes["value"]
    return client.post("/admin/undo", data=values_of(response, ".offer") | {"batch": batch}, follow_redirects=True)


def texts(response, selector):
    return [" ".join(node.text().split()) for node in parse(response.text).css(selector)]
