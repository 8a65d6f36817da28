"""The deployed egg on real Scrapyd nodes, over a real MariaDB."""

import json
import os
import signal
import socket
import threading
from datetime import UTC, datetime

import pytest

from racecrawl.extract.lexicon import load_lexicon
from racecrawl.operations.timer.routines import MORNING, claim, last_turn
from racecrawl.operations.timer.schedule import daily
from racecrawl.store.database import Database
from racecrawl.web import create_app
from racecrawl.web.context import Site
from racecrawl.web.server.morning import timer_of
from tests.cluster.hosts import entangle, fetched_twice, results, results_alone, sites_of
from tests.cluster.nodes import LOGIN
from tests.crawl.test_rendering import built, chromium, shell  # noqa: F401
from tests.support.cli import IMPATIENT
from tests.support.documents import pdf
from tests.support.pages import add_board, article, board, contest_title
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


class Gate:
    """Holds a page back, so that a job is surely in mid-crawl however fast or slow the machine is."""

    def __init__(self, site, path):
        self.reached, self.opened = threading.Event(), threading.Event()
        self._reply = site.replies[path]
        site.add(path, self)

    def __call__(self, hit):
        self.reached.set()
        self.opened.wait(240)
        return self._reply


def states(racecrawl):
    return [run["state"] for run in reversed(json.loads(racecrawl.ok("report", "--list", "--json").stdout))]


@pytest.fixture
def node(racecrawl, mysql_url, make_node, egg):
    racecrawl.use_database(mysql_url)
    node = make_node()
    node.upload(egg)
    return node


def test_a_node_dies_in_mid_crawl_and_nothing_is_lost(
    racecrawl, make_site, make_node, mysql_server, mysql_url, project, deploy, tmp_path
):
    sites = [*sites_of(make_site, 1, 2, 2), *sites_of(make_site, 2, 2, 2)]
    lines = [add_board(site, 25, first=1 + 20 * index) for index, site in enumerate(sites[:3])]
    seeds = tmp_path / "seeds.txt"
    seeds.write_text("\n".join([*lines, *entangle(sites[0], sites[3])]))
    expected = results_alone(tmp_path / "alone", seeds, sites)
    assert len(expected[0]) == 84

    mysql_server.execute("CREATE USER IF NOT EXISTS nodes@localhost IDENTIFIED BY 'db-secret'")
    mysql_server.execute("GRANT ALL ON *.* TO nodes@localhost")
    racecrawl.use_database(mysql_url.replace("root@", "nodes:db-secret@"))
    nodes = [make_node(), make_node()]
    with (project / "scrapy.cfg").open("a") as config:
        for number, node in enumerate(nodes):
            config.write(f"\n[deploy:test{number}]\nurl = {node.address}/\nproject = racecrawl\n")
            config.write(f"username = {LOGIN[0]}\npassword = {LOGIN[1]}\n")
    for number in range(2):
        assert json.loads(deploy(f"test{number}", env=racecrawl.env))["status"] == "ok"

    gate = Gate(sites[1], "/info/25.htm")
    dispatch = racecrawl.start("dispatch", *(node.url for node in nodes), "-a", "seeds=seeds.txt", *IMPATIENT)
    assert gate.reached.wait(240)
    nodes[0].kill()
    gate.opened.set()
    output, log = dispatch.communicate(timeout=240)
    assert dispatch.returncode == 0, log
    assert f"Shard 1/2 is lost on {nodes[0].address}: its node does not answer" in log
    assert f"Shard 1/2 on {nodes[1].address}: ok" in log
    assert results(racecrawl) == expected
    assert states(racecrawl).count("killed") == 1
    assert not fetched_twice(sites[2:])
    assert "-secret" not in output + log + nodes[0].all_logs() + nodes[1].all_logs()


@pytest.mark.usefixtures("chromium")
def test_the_egg_migrates_renders_and_reads_files_in_workers(racecrawl, site, node):
    site.add("/info/1.htm", shell(built(article(contest_title(1)))))
    site.add(
        "/f/2.pdf", pdf(["学校决定举办本次比赛。", "报名截止时间：2031年6月18日。"]), content_type="application/pdf"
    )
    site.add("/info/3.htm", article(contest_title(3), "2031年7月1日"))
    paths = ["/info/1.htm", "/f/2.pdf", "/info/3.htm"]
    seed = site.add("/notices/", board([(path, contest_title(n)) for n, path in enumerate(paths, 1)]))
    job = {
        "project": "racecrawl",
        "spider": "race",
        "seeds": seed,
        "render": "1",
        "setting": ["DOWNLOAD_DELAY=0", "RACECRAWL_WORKERS=2"],
    }
    node.call("POST", "schedule", data=job)
    wait_for(lambda: node.call("GET", "listjobs")["finished"], 240)
    assert f"Running from {node.folder}/eggs/racecrawl/1.egg" in node.job_logs()
    assert "racecrawl/workers/calls" in node.job_logs()
    notices = racecrawl.notices()
    assert [notices[site.url(path)]["deadline"] for path in paths] == ["2031-05-20", "2031-06-18", "2031-07-01"]


def test_jobs_that_are_refused_or_use_another_database_fail_the_dispatch(
    racecrawl, site, make_node, mysql_url, egg, project, tmp_path
):
    racecrawl.use_database(mysql_url)
    nodes = [
        make_node(RACECRAWL_DATABASE_URL=None),
        make_node(RACECRAWL_DATABASE_URL="sqlite:///relative.db"),
        make_node(PYTHONPATH=str(project)),
        make_node(RACECRAWL_DATABASE_URL=f"sqlite:///{tmp_path}/other.db"),
    ]
    for node in nodes:
        node.upload(egg)
    log = racecrawl.refused("dispatch", *(node.url for node in nodes), "-a", f"seeds={add_board(site, 30)}")
    told = {part.split(": ")[0]: part for part in log.split("Skipping ")}
    words = ["needs RACECRAWL_DATABASE_URL"] * 2 + ["in place of the deployed egg", "uses another database"]
    for node, expected in zip(nodes, words, strict=True):
        assert expected in told[node.address], log
    assert "is not finished" in log
    assert not [*tmp_path.glob("node*/relative.db"), *tmp_path.glob("node*/data")]
    wait_for(lambda: not nodes[3].running())


def test_leftovers_are_finished_and_only_all_sources_failing_fails(racecrawl, make_site, node, tmp_path):
    [ours], [theirs], [broken] = (sites_of(make_site, number, 4) for number in (1, 2, 3))
    lines = entangle(ours, theirs)
    seeds = ",".join([*lines, broken.url("/gone/")])
    expected = results_alone(tmp_path / "alone", seeds, [ours, theirs])
    gate = Gate(ours, "/old/")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        silent = f"http://127.0.0.1:{unused.getsockname()[1]}"
        dispatch = racecrawl.start("dispatch", silent, node.url, "--shards", 4, "-a", f"seeds={seeds}", *IMPATIENT)
        wait_for(lambda: len(node.call("GET", "listjobs")["finished"]) == 3, 240)
    gate.opened.set()
    output, log = dispatch.communicate(timeout=240)
    assert dispatch.returncode == 0, log
    assert f"Skipping {silent}: it does not answer" in log
    assert f"Shard 2/4 (leftovers) on {node.address}: ok" in log
    assert "9 new" in output
    assert "failed sources: 2" in output  # one is gone, and one has moved
    assert results(racecrawl) == expected
    assert not fetched_twice([ours, theirs])
    failing = ("--shards", 2, "-a", f"seeds={broken.url('/gone/')}", *IMPATIENT)
    assert "Every source failed" in racecrawl.refused("dispatch", node.url, *failing)


def test_a_job_that_outlives_its_node_is_not_moved(racecrawl, site, node):
    seed = add_board(site, 3)
    gate = Gate(site, "/info/2.htm")
    dispatch = racecrawl.start("dispatch", node.url, "-a", f"seeds={seed}", *IMPATIENT)
    assert gate.reached.wait(240)
    node.process.kill()
    threading.Timer(7, gate.opened.set).start()  # longer than the dispatcher's patience
    log = dispatch.communicate(timeout=240)[1]
    assert dispatch.returncode == 0, log
    assert (states(racecrawl), len(racecrawl.notices())) == (["ok"], 3)


def test_a_killed_job_is_tried_three_times_and_ctrl_c_cancels(racecrawl, site, node):
    command = ("dispatch", node.url, "-a", f"seeds={add_board(site, 200)}")
    gate = Gate(site, "/notices/")
    dispatch = racecrawl.start(*command, *IMPATIENT)
    for _ in range(3):
        assert gate.reached.wait(240)
        gate.reached.clear()
        os.kill(node.running()[0]["pid"], signal.SIGKILL)
    assert "it was lost 3 times" in dispatch.communicate(timeout=240)[1]
    assert dispatch.returncode == 1

    gate.opened.set()
    dispatch = racecrawl.start(*command)
    assert gate.reached.wait(240)
    dispatch.send_signal(signal.SIGINT)
    assert "Interrupted" in dispatch.communicate(timeout=240)[1]
    assert dispatch.returncode == 1
    wait_for(lambda: not node.running())
    assert states(racecrawl) == ["killed"] * 3 + ["interrupted"]


def test_mistakes_are_named_before_any_job_starts(racecrawl, node, site, tmp_path):
    (tmp_path / "many.txt").write_text("\n".join(site.url(f"/{number}/") for number in range(6000)))
    for arguments, words in [
        ([node.url.replace(LOGIN[1], "wrong-secret")], "another user name or password"),
        (["http://a:wrong-secret@127.0.0.1:port"], "Give each node as a URL"),
        ([node.url, "--spider", "none"], "no spider named 'none'"),
        ([node.url, "--project", "none"], "project 'none' not found"),
        ([node.url, "-a", "shard=1/2"], "-a shard cannot be given"),
        ([node.url, "-a", "since=soon"], "is not a date"),
        ([node.url, "-a", "seeds=many.txt"], "racecrawl sources import"),
    ]:
        message = racecrawl.refused("dispatch", *arguments)
        assert words in message
        assert "-secret" not in message
    assert not node.job_logs()


def test_the_timer_dispatches_to_the_nodes_and_waits_for_them(racecrawl, site, node, mysql_url, monkeypatch):
    monkeypatch.setattr("os.environ", racecrawl.env)
    racecrawl.ok("sources", "add", add_board(site, 2))
    now = datetime(2031, 5, 1, tzinfo=UTC)
    environment = {"RACECRAWL_NODES": f"{node.url}, {node.url}/", "RACECRAWL_SCHEDULE": "07:00"}
    with Database(mysql_url) as database:
        timer = timer_of(create_app(Site(database, load_lexicon(), environment=environment, clock=lambda _: now)))
        database.write(claim, MORNING, daily("07:00", "Asia/Shanghai"), now.replace(month=4))
        timer.tick()
        timer.wait()
        assert [step.state for step in database.read(last_turn, MORNING).steps] == ["done", "skipped", "skipped"]
    assert (len(racecrawl.notices()), node.job_logs().count("Spider opened")) == (2, 1)
