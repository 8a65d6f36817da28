"""Feeds and sitemaps as sources."""

import gzip

from tests.discover.feeds import rss
from tests.support.pages import article, contest_title


def test_packed_and_text_sitemaps_and_a_sloppy_feed(racecrawl, site):
    def page(path):
        return site.add(path, article(contest_title(len(site.replies))).replace("发布时间：2031-04-01", ""))

    def packed(path, *pages):
        urls = "".join(f"<url><loc>{url}</loc></url>" for url in pages)
        return site.add(path, gzip.compress(f"<urlset>{urls}</urlset>".encode()), content_type="application/x-gzip")

    pages = [page(f"/info/{number}.htm") for number in range(8)]
    maps = [packed(f"/maps/{number}.xml.gz", pages[number]) for number in range(5)]
    maps.append(site.add("/maps/5.txt", f"{pages[5]}\n", content_type="text/plain"))
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in maps)
    index = site.add("/maps/index.xml", f"<sitemapindex>{entries}</sitemapindex>", content_type="text/xml")
    row = page("/show.php?catid=3&id=13")
    sloppy = rss("风筝&nbsp;比赛", day="Tue, 01 Apr 2031 16:00:00 GMT", links=[row.replace("&", "&amp;")])
    feed = site.add("/feed/rss.php", ("<b>Notice</b>: undefined index" + sloppy).encode("gbk"))
    racecrawl.crawl(",".join([index, packed("/other/all.xml.gz", pages[6]), feed]))
    notices = racecrawl.notices()
    assert notices.keys() == {*pages[:7], row}
    assert notices[row]["published"] == "2031-04-02"
    racecrawl.ok("status")

    packed("/maps/4.xml.gz", pages[4], pages[7])
    racecrawl.crawl()
    assert pages[7] in racecrawl.notices()
