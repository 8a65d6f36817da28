"""Made-up feeds with the faults that real ones have. Each holds the same two rows."""

import gzip

SITE = "http://news.example"
TITLE = "风筝比赛 通知"
LINKS = [f"{SITE}/a/show.php?catid=3&id=12", f"{SITE}/a/show.php?catid=3&id=13"]
_ESCAPED = [link.replace("&", "&amp;") for link in LINKS]
_DAY = "Tue, 04 Mar 2025 08:00:00 +0800"


def rss(title=TITLE, extra="", day=_DAY, encoding="utf-8", links=_ESCAPED):
    items = (f"<item><title>{title}</title>{extra}<link>{link}</link><pubDate>{day}</pubDate></item>" for link in links)
    head = f'<?xml version="1.0" encoding="{encoding}"?><rss version="2.0"><channel><title>新闻</title>'
    return f"{head}{''.join(items)}</channel></rss>"


def atom(title=f"<title>{TITLE}</title>", extra="", day="<published>2025-03-04T08:00:00+08:00</published>"):
    entries = (
        f'<entry xml:base="a/">{extra}{title}<link href="show.php?catid=3&amp;id={number}"/>{day}</entry>'
        for number in (12, 13)
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{SITE}/">{"".join(entries)}</feed>'


# Text is served as UTF-8. A pair has the Content-Type too.
FEEDS = {
    "sound": rss(),
    "nbsp": rss("风筝比赛&nbsp;通知"),
    "unknown entity": rss(extra="<author>&who;</author>"),
    "escaped twice": rss("风筝比赛&amp;nbsp;通知"),
    "entity in CDATA": rss("<![CDATA[风筝比赛&nbsp;通知]]>"),
    "bare ampersand": rss(links=LINKS),
    "link in CDATA": rss(links=[f"\n<![CDATA[{link}]]>\n" for link in LINKS]),
    "control character": rss(f"\x08{TITLE}&#11;", extra="<author>\x00&#1;</author>"),
    "markup in title": rss(f"<font color=red>{TITLE}</font>"),
    "escaped markup in title": rss(f"&lt;b&gt;{TITLE}&lt;/b&gt;"),
    "raw HTML": rss(extra="<description><p>一<br>二 < 三<img src=a.png></description>"),
    "stray end tag": rss(extra="<description>一</div></p></description>"),
    "empty description": rss(extra="<description />"),
    "stray bracket": rss(extra="<author>甲 <乙></author>"),
    "undeclared prefix": rss().replace("pubDate", "dc:date").replace(_DAY, "2025-03-04"),
    "upper case": rss().replace("item>", "ITEM>").replace("link>", "Link>").replace("pubDate", "pubdate"),
    "no end": rss().removesuffix("</item></channel></rss>"),
    "junk after": rss() + "<script>count()</script>",
    "blank lines first": "\r\n\r\n" + rss(),
    "two BOMs": "\ufeff\n\ufeff" + rss(),
    "PHP warning": "<br />\n<b>Warning</b>: date(): in <b>rss.php</b><br />\n" + rss(),
    "stylesheet": rss().replace("?>", '?><?xml-stylesheet href="a.xsl"?><!-- <html> -->'),
    "UTF-16": rss(encoding="utf-16").encode("utf-16"),
    "GBK": rss(encoding="gbk").encode("gbk"),
    "GBK called GB2312": rss(extra="<author>王堃</author>", encoding="gb2312").encode("gbk"),
    "GBK called UTF-8": rss().encode("gbk"),
    "UTF-8 called GBK": rss(encoding="gbk"),
    "GBK under a wrong header": (rss(encoding="gbk").encode("gbk"), "text/html; charset=iso-8859-1"),
    "GBK by its header": (rss().partition("?>")[2].encode("gbk"), "text/xml; charset=gbk"),
    "half a character": rss(extra="<description>~</description>").encode().replace(b"~", "赛".encode()[:2]),
    "gzip": gzip.compress(rss().encode()),
    "16:00 GMT": rss(day="Mon, 03 Mar 2025 16:00:00 GMT"),
    "15:59 GMT": rss(day="Tue, 04 Mar 2025 15:59:59 +0000"),
    "China's CST": rss(day="Tue, 04 Mar 2025 20:00:00 CST"),
    "Java's date": rss(day="Tue Mar 04 20:00:00 CST 2025"),
    "two-digit year": rss(day="Tue, 04 Mar 25 08:00:00 +0800"),
    "no zone": rss(day="2025-3-4 20:00:00"),
    "Chinese date": rss(day="2025年3月4日"),
    "Baidu": rss().replace('<rss version="2.0"><channel>', "<document><webSite>a</webSite>"),
    "xml:base": atom(),
    "updated": atom(day="<updated>2025-03-03T16:00:00.000Z</updated>"),
    "updated later": atom(extra="<updated>2025-05-01T00:00:00Z</updated>"),
    "XHTML title": atom(f'<title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{TITLE}</div></title>'),
    "titled source": atom(extra="<source><title>别处</title></source>"),
    "PDF first": atom(extra='<link type="application/pdf" href="a.pdf"/>'),
}


def served(name):
    body, content_type = FEEDS[name] if isinstance(FEEDS[name], tuple) else (FEEDS[name], "text/html")
    return body.encode() if isinstance(body, str) else body, content_type
