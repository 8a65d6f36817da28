"""`racecrawl serve`, and the site in a real browser."""

import json
import socket
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import expect


def test_mistakes_get_a_plain_message(racecrawl):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on 127.0.0.1, port {port}" in racecrawl.refused("serve", "--port", port)
    assert "0 to 65535" in racecrawl.refused("serve", "--port", 70000)
    assert "no path" in racecrawl.refused("serve", "--port", 0, "-s", "RACECRAWL_SITE_URL=https://example.edu/contests")


def test_a_visitor_finds_a_contest_by_keyboard_on_a_phone(racecrawl, serve, page):
    racecrawl.crawl(env={"RACECRAWL_AUTO_PUBLISH": "1"})
    served = serve("-s", "RACECRAWL_SITE_NAME=青岚赛事", "-s", "RACECRAWL_ROUNDUP_NOTIFY=group")
    assert "RACECRAWL_ROUNDUP_NOTIFY: Address 1 is no Apprise URL" in served.log.read_text()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(served.url)
    expect(page).to_have_title("青岚赛事")
    page.get_by_role("searchbox").fill("摄影")
    page.keyboard.press("Enter")
    expect(page.locator(".entry")).to_have_count(1)
    page.locator(".entry a").press("Enter")
    expect(page.locator("h1")).to_contain_text("摄影大赛")
    expect(page.locator("#deadline-sentence")).to_be_visible()
    page.locator(".prose img").scroll_into_view_if_needed()
    expect(page.locator(".prose img")).not_to_have_js_property("naturalWidth", 0)
    for url in (page.url, served.url, f"{served.url}/calendar", f"{served.url}/nowhere"):
        for language in ("zh", "en"):
            page.goto(f"{url}?lang={language}")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url
    assert "Traceback" not in served.log.read_text()

    proxied = serve(env={"RACECRAWL_SITE_URL": "https://Contests.example.edu/"})
    assert proxied.setup_link.startswith("https://contests.example.edu/admin/")
    with build_opener(ProxyHandler({})).open(f"{proxied.url}/api/contests?q=hackathon") as response:
        (found,) = json.load(response)["items"]
    assert found["page_url"] == f"https://contests.example.edu/contests/{found['id']}"
