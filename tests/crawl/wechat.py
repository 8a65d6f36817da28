"""A downloader middleware that answers in WeChat's place, so that no request leaves the machine."""

from scrapy.http import HtmlResponse

from racecrawl.scope.filters import is_wechat

ROBOTS = "User-agent: *\nDisallow: /s/closed\n"
ARTICLE = """<html><head><meta property="og:title" content="第二届校园歌手大赛报名开始"></head><body>
<div id="js_content"><p>校园歌手大赛现面向全体同学开放报名。</p>
<p>报名截止时间：2031年6月2日。</p></div></body></html>"""
CHECK = "<html><body><h2>环境异常</h2><p>完成验证后即可继续访问。</p></body></html>"


class StandIn:
    def process_request(self, request):
        if not is_wechat(request.url):
            return None
        body = {"robots.txt": ROBOTS, "checked": CHECK}.get(request.url.rpartition("/")[2], ARTICLE)
        return HtmlResponse(request.url, body=body, encoding="utf-8")
