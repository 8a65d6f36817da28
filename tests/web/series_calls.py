"""Editions of a few series, on a site whose day is fixed."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from racecrawl.catalog.editing import review
from racecrawl.catalog.ingest import ingest
from racecrawl.catalog.matching.series import shipped_series
from racecrawl.catalog.series.editing import edit_series
from racecrawl.items import Notice

TODAY = date(2031, 1, 10)
BOARD = "https://example.edu/notices/"
CUP_NAME, MODELLING_NAME = "蓝桥杯全国软件和信息技术专业人才大赛", "全国大学生数学建模竞赛"
CUP, MODELLING = (shipped_series().match(name).id for name in (CUP_NAME, MODELLING_NAME))


def fix_day(app, day=TODAY):
    app.extensions["racecrawl"].clock = lambda zone: datetime(day.year, day.month, day.day, tzinfo=ZoneInfo(zone))


def call(database, name, year, month=3, *, publish=True, **fields):
    """Returns its contest's id."""
    day, title = date(year, month, 15), f"关于举办{year}年{name}的通知"
    usual = {"url": f"{BOARD}{title}", "source": BOARD, "kind": "contest", "title": title, "text": f"{title}。"}
    usual |= {"published": day, "deadline": day + timedelta(30)}
    race_id = database.write(ingest, [Notice(**usual | fields)])[0].race_id
    if publish:
        database.write(review.set_status, "editor", "publish", [race_id])
    return race_id


def change(database, series_id, **values):
    database.write(edit_series, "editor", series_id, values)
