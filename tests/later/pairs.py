"""Invented, model-written pairs of a call and a later notice, read as pages. `python -m tests.later.pairs` counts them.

A pair's `beside` are look-alike calls that are there too, and `apart` marks a later notice that is about another thing.
"""

import json
from collections import Counter
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory

from racecrawl.catalog.contests import load_contests
from racecrawl.catalog.ingest import ingest
from racecrawl.extract import read
from racecrawl.store import tables
from racecrawl.store.contests import membership
from racecrawl.store.database import Database

HOST = "qinghe.edu.cn"
CHINESE = """各学院：为丰富校园文化生活，提高学生的实践能力，现将比赛有关事项通知如下。
</p><p>一、参赛对象：全体在校学生。
</p><p>二、报名方式：填写报名表并提交作品，报名截止时间为{year}年4月{day}日。</p><p>三、比赛时间：{year}年5月8日。
</p><p>四、奖项设置：设一等奖、二等奖和三等奖，颁发证书。欢迎踊跃报名参赛。"""
ENGLISH = """The competition is open to all students, and entry is free. Winners receive a prize of $500.</p><p>
To enter, submit the entry form. The deadline for entries is {day} April {year}.
</p><p>The final takes place on 8 May {year}."""


def load(name):
    return [json.loads(line) for line in Path(__file__).with_name(f"{name}.jsonl").read_text("utf-8").splitlines()]


def page(title, text, published="2031-04-02", host=HOST, path=None):
    head = f'<meta charset="utf-8"><title>{title}</title><meta name="PubDate" content="{published}">'
    html = f"<html><head>{head}</head><body><article><h1>{title}</h1><p>{text}</p></article></body></html>"
    notice = read(html.encode(), f"https://{host}/info/{path or f'{published}/{title}'}.htm", ocr=False)
    notice.source = f"https://{host}/"
    return notice


def call(title, published="2031-03-01", host=HOST, path=None):
    """Another school sets its own deadline: with the same words and dates, its call would be a repost."""
    text = (ENGLISH if title.isascii() else CHINESE).format(year=published[:4], day=10 if host.endswith(HOST) else 12)
    return page(title, text, published, host, path)


def notices_of(pair):
    """The look-alikes, the call and the later notice."""
    meant = call(pair["call"], path="1001")
    later = page(pair["later"], pair["text"].replace("CALL", meant.url), host=pair.get("host", HOST))
    return [*(call(**each) for each in pair.get("beside", ())), meant, later]


def clear(connection):
    for name in ("notices", "pages", "race", "race_words", "race_pairs", "match_keys", "match_profiles"):
        connection.execute(tables.metadata.tables[name].delete())


def outcome(database, pair, notices, step):
    """`step` is 1 for the oldest first and -1 for the newest first."""
    database.write(clear)
    ids = [database.write(ingest, [copy(each)])[0].id for each in notices[::step]][::step]
    homes = database.read(lambda connection: membership(connection, ids=ids))
    *others, meant, later = (homes[each] for each in ids)
    if later and (later in others or (later == meant and pair.get("apart"))):
        return "wrong"
    if later and later != meant:
        return "own contest"
    if not later:
        return "apart" if pair.get("apart") else "missed"
    [contest] = database.read(load_contests, [meant])
    found = [each.kind for each in contest.amendments], str(contest.deadline), contest.is_cancelled
    wanted = [pair["kind"]], pair.get("deadline", "2031-04-10"), pair["kind"] == "cancellation"
    return "right" if found == wanted else "matched but misread"


def main():
    with TemporaryDirectory() as folder, Database(f"sqlite:///{folder}/pairs.db") as database:
        for name in ("pairs", "more_pairs"):
            pairs = [(each, notices_of(each)) for each in load(name)]
            for step, order in ((1, "oldest first"), (-1, "newest first")):
                counts = Counter(
                    ("look-alike " if pair.get("apart") else "") + outcome(database, pair, notices, step)
                    for pair, notices in pairs
                )
                print(f"{name}, {order}: {dict(sorted(counts.items()))}")


if __name__ == "__main__":
    main()
