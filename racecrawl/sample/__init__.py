"""A small invented notice board that ships in the package, so that the first crawl needs no network."""

from datetime import date

HOST = "sample.racecrawl.invalid"
SEED = f"http://{HOST}/notices/"


def respond(path: str, today: date) -> tuple[int, str, bytes]:
    """The status, content type and body that the site answers `path` with."""
    deadline = date(today.year + 1, today.month, 1)
    pages = {
        "/notices/": '<ul><li><a href="/notices/1.html">关于举办大学生程序设计竞赛的通知</a></li></ul>',
        "/notices/1.html": f"<h1>关于举办大学生程序设计竞赛的通知</h1><p>报名截止时间：{deadline}。</p>",
    }
    return 200 if path in pages else 404, "text/html; charset=utf-8", pages.get(path, "").encode()
