"""The second reader, against a server on loopback that speaks OpenAI's chat completions."""

import asyncio
import gzip
import json

import pytest

from racecrawl.downloads.chat import MAX_REPLY, Chat, ChatError
from racecrawl.items import InputError
from tests.support.pages import article, board, contest_title
from tests.support.sites import Reply

KEY = "sk-made-up-4711"
PATH = "/v1/chat/completions"
SENTENCE = "6月9日那天办公室有人值班。"


def completion(content):
    return Reply(json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}))


def ask(server, seconds=5):
    return asyncio.run(Chat(server.url("/v1/"), "m", seconds).ask("text"))


def test_a_crawl_outlives_a_failure_keeps_the_cap_asks_once_and_shows_no_key(racecrawl, site, make_site):
    server = make_site()
    rows = [(f"/info/{number}.htm", contest_title(number)) for number in (1, 2, 3)]
    for path, title in rows:
        site.add(path, article(title, "另行通知", f"<p>{SENTENCE}</p>"))
    seed = site.add("/notices/", board(rows))
    settings = {"URL": server.url("/v1"), "MODEL": "small", "KEY": KEY, "DAILY_CAP": "3"}
    racecrawl.env |= {f"RACECRAWL_SECOND_READER_{name}": value for name, value in settings.items()}

    def crawl(*more):
        log = racecrawl.crawl(seed, "-L", "DEBUG", "-s", "RACECRAWL_WARC_DIR=warc", *more).stderr
        assert KEY not in log
        assert "read in part" not in log
        return log

    server.add(PATH, f"Wrong key: {KEY}", status=401)
    assert crawl().count("failed: it answered HTTP 401") == 1
    assert [hit.headers["Authorization"] for hit in server.hits] == [f"Bearer {KEY}"]
    assert server.hits[0].time > site.hits[-1].time

    answer = json.dumps({"quote": SENTENCE, "deadline": "2031-06-09", "key": KEY})
    server.add(PATH, lambda hit: completion(f"```json\n{answer}\n```"))
    assert "today's cap of 3" in crawl()
    assert len(server.hits) == 3
    crawl("-s", "RACECRAWL_SECOND_READER_DAILY_CAP=9", "-a", "revisit=all")
    assert len(server.hits) == 4
    found = [(each["deadline"], each["revision"], each["second_reading"]["reader"]) for each in racecrawl.contests()]
    assert found == [("2031-06-09", 1, "small")] * 3

    assert racecrawl.ok("settings", "--get", "RACECRAWL_SECOND_READER_KEY").stdout.strip() == "None"
    refusal = racecrawl.refused("crawl", "race", "-s", f"RACECRAWL_SECOND_READER_KEY={KEY}")
    assert "in the environment" in refusal
    assert KEY not in refusal
    files = {path: path.read_bytes() for path in racecrawl.folder.rglob("*") if path.is_file()}
    assert {".db", ".gz"} <= {path.suffix for path in files}
    for path, data in files.items():
        assert KEY.encode() not in (gzip.decompress(data) if path.suffix == ".gz" else data)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Reply("<html>"), "no chat completion"),
        (Reply('{"choices": []}'), "no chat completion"),
        (completion(None), "empty"),
        (completion("x" * MAX_REPLY), "over 256 KiB"),
        (Reply(status=429), "HTTP 429"),
        (Reply(status=307, headers={"Location": "/elsewhere"}), "HTTP 307"),
    ],
)
def test_a_bad_reply_is_named(site, reply, why):
    site.add(PATH, lambda hit: reply)
    with pytest.raises(ChatError, match=why):
        ask(site)
    assert site.log == [PATH]


def test_a_slow_server_and_a_dead_one_are_named(site):
    site.add(PATH, delay=2)
    with pytest.raises(ChatError, match=r"no answer in 0\.1 s"):
        ask(site, 0.1)
    site.close()
    with pytest.raises(ChatError, match="cannot be reached"):
        ask(site)


def test_a_server_that_refuses_an_option_is_asked_without(site):
    parts = [{"type": "text", "text": "yes"}]
    site.add(PATH, lambda hit: Reply(status=400) if "temperature" in json.loads(hit.body) else completion(parts))
    assert ask(site) == "yes"


@pytest.mark.parametrize(
    ("url", "model", "key"),
    [
        ("localhost:8080", "m", ""),
        ("http://localhost:x/", "m", ""),
        (f"http://me:{KEY}@localhost/v1", "m", ""),
        ("http://localhost/v1", None, ""),
        ("http://localhost/v1", "m", f"{KEY}\nx"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(monkeypatch, url, model, key):
    monkeypatch.setenv("RACECRAWL_SECOND_READER_KEY", key)
    with pytest.raises(InputError, match="RACECRAWL_SECOND_READER_") as error:
        Chat(url, model, 1)
    assert KEY not in str(error.value)
